"""Each way to install, outside the checkout and in a new profile, up to a comparison."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.headless import ROOT
from scripts.package import build_zip, install
from support.files import raster

# As QGIS starts a plugin, which may be in a folder of any name.
IN_QGIS = """
import sys
from qgis import core, utils
application = core.QgsApplication([], False)
application.initQgis()
sys.path += [application.pkgDataPath() + "/python/plugins", sys.argv[1]]
utils.plugin_paths = [sys.argv[1]]
utils.updateAvailablePlugins()
(name,) = utils.available_plugins
assert utils.loadPlugin(name) and utils.startProcessingPlugin(name)
import processing
maps = {"REFERENCE": "r.tif", "PREDICTED": "p.tif", "REPORT": "report.html"}
print(processing.run("mapagreement:compare", maps)["MATCH"], flush=True)
assert utils.unloadPlugin(name)
application.exitQgis()
"""
WITHOUT_QGIS = """
import sys
sys.modules["qgis"] = None
sys.path.insert(0, "site")
from map_agreement.algorithms import Pair, Raster, compare
print(compare(Pair(Raster("r.tif"), Raster("p.tif")), report="report.html").scores["match"])
"""


@pytest.fixture(autouse=True)
def maps(in_own_folder, monkeypatch, tmp_path):
    raster("r.tif", [[1, 2, 2, 2]])
    raster("p.tif", [[1, 1, 2, 2]])
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path / "config"))


@pytest.fixture
def clone(tmp_path):
    """A repository with the files of this checkout."""
    folder = tmp_path / "map-agreement"
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "dist", "__pycache__")
    )
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        output("git", "-C", folder, *step)
    return folder


def output(*command):
    done = subprocess.run([*map(os.fspath, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_zip(tmp_path):
    with zipfile.ZipFile(build_zip(tmp_path)) as archive:
        names = archive.namelist()
        archive.extractall("plugins")
    assert {name.partition("/")[0] for name in names} == {"map_agreement"}
    assert {"map_agreement/LICENSE", "map_agreement/models/wetlands.model3"} <= set(names)
    assert not [name for name in names if "/tests/" in name or "__pycache__" in name]
    assert output(sys.executable, "-c", IN_QGIS, tmp_path / "plugins") == "0.75\n"


def test_make_install(tmp_path):
    assert output(sys.executable, "-c", IN_QGIS, install(tmp_path / "profile").parent) == "0.75\n"


def test_a_clone_in_the_plugins_folder(clone, tmp_path):
    output("git", "clone", clone, "plugins/map-agreement")
    assert output(sys.executable, "-c", IN_QGIS, tmp_path / "plugins") == "0.75\n"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip(clone, way):
    if way == "wheel":
        output(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", clone)
    source = next(Path("dist").glob("*.whl")) if way == "wheel" else f"git+{clone.as_uri()}"
    output(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", source)
    assert output(sys.executable, "-c", WITHOUT_QGIS) == "0.75\n"
