"""Rules that the source keeps."""

import ast
import configparser
import re

import pytest

from scripts.headless import ROOT

# Each package of the engine imports only those before it.
PACKAGES = [
    "core",
    "geometry",
    "classes",
    "measures",
    "metrics",
    "meaning",
    "io",
    "output",
    "reproject",
    "align",
    "pipeline",
    "focal",
    "offsets",
    "sampling",
    "ranking",
    "thresholds",
    "segmentation",
    "uncertainty",
    "report",
    "jobs",
]
WITHOUT_GDAL = {"core", "classes", "measures", "metrics", "meaning"}
MOST_MODULES = 17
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


def imports_of(path):
    """The project's modules, as tuples of names, and the libraries."""
    parts, modules, libraries = path.relative_to(ROOT).parts, set(), set()
    tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            modules.add((*parts[: -node.level], *filter(None, (node.module or "").split("."))))
        elif isinstance(node, ast.ImportFrom):
            libraries.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Import):
            libraries.update(name.name.partition(".")[0] for name in node.names)
    return modules, libraries & OUTSIDE


@pytest.mark.parametrize(
    "package", sorted(path.parent.name for path in ROOT.glob("algorithms/*/__init__.py"))
)
def test_the_engine_imports_one_way(package):
    allowed = {("algorithms", name) for name in PACKAGES[: PACKAGES.index(package) + 1]}
    paths = list(ROOT.glob(f"algorithms/{package}/*.py"))
    for path in paths:
        modules, libraries = imports_of(path)
        assert {module[:2] for module in modules} <= allowed, path
        assert libraries <= {"numpy"} | ({"osgeo"} if package not in WITHOUT_GDAL else set()) | (
            {"jinja2"} if package == "report" else set()
        ), path
    assert len(paths) <= MOST_MODULES or package == "jobs"


def test_the_plugin_uses_only_the_public_api():
    for path in ROOT.glob("plugin/**/*.py"):
        modules, libraries = imports_of(path)
        engine = {module for module in modules if module[:1] == ("algorithms",)}
        assert engine <= {("algorithms",), ("algorithms", "frontend")}, path
        assert libraries <= {"numpy", "osgeo", "qgis", "processing"}, path


def test_every_package_is_installed():
    listed = (ROOT / "pyproject.toml").read_text()
    for path in (*ROOT.glob("algorithms/**/__init__.py"), *ROOT.glob("plugin/**/__init__.py")):
        assert f'"map_agreement.{".".join(path.parent.relative_to(ROOT).parts)}"' in listed


def test_one_version_everywhere():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt")
    version = metadata["general"]["version"]
    assert f'version = "{version}"' in (ROOT / "pyproject.toml").read_text()
    assert (
        re.search(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"))[1]
        == version
    )


def test_the_developers_table_has_every_package_in_order_and_only_real_files():
    page = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)\| `([\w/]+)/` \| (.*) \|$", page)
    assert [folder for folder, _ in rows][: len(PACKAGES)] == [f"algorithms/{p}" for p in PACKAGES]
    files = [ROOT / folder / name for folder, names in rows for name in names.split("`")[1::2]]
    assert [file for file in files if not file.exists()] == []
