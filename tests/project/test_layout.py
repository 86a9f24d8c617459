"""Rules that the source keeps."""

import ast
import configparser
import re

import pytest

from scripts.headless import ROOT

SOURCES = sorted([*ROOT.glob("algorithms/**/*.py"), *ROOT.glob("plugin/**/*.py")])
LIBRARIES = {
    "core": {"numpy"},
    "raster": {"numpy", "osgeo"},
    "report": {"numpy", "osgeo", "jinja2"},
    "jobs": {"numpy", "osgeo"},
    "plugin": {"numpy", "osgeo", "qgis"},
}
BELOW = {
    "core": set(),
    "raster": {"core"},
    "report": {"core"},
    "jobs": {"core", "raster", "report"},
    "plugin": {"core", "raster", "jobs"},
}
OUTSIDE = {
    "numpy",
    "osgeo",
    "jinja2",
    "qgis",
    "processing",
    "scipy",
    "matplotlib",
    "numba",
    "PyQt5",
    "PyQt6",
    "map_agreement",
}


def layer_of(parts):
    return (
        "plugin"
        if parts[0] == "plugin"
        else next((name for name in parts[1:2] if name in BELOW), "jobs")
    )


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_imports_run_one_way(path):
    parts = path.relative_to(ROOT).parts
    own, layers, libraries = layer_of(parts), set(), set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))):
        if isinstance(node, ast.ImportFrom) and node.level:
            layers.add(layer_of((*parts[: -node.level], *(node.module or "").split("."))))
        elif isinstance(node, ast.ImportFrom):
            libraries.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Import):
            libraries.update(name.name.partition(".")[0] for name in node.names)
    assert layers <= BELOW[own] | {own}
    assert libraries & OUTSIDE <= LIBRARIES[own]


def test_one_version_everywhere():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt")
    version = metadata["general"]["version"]
    assert f'version = "{version}"' in (ROOT / "pyproject.toml").read_text()
    assert (
        re.search(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))[1]
        == version
    )
