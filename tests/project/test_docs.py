"""The manual's examples run as they are written, and give the right numbers."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import Qgis

from map_agreement import algorithms
from scripts.demo import sample_pair
from scripts.headless import ROOT
from scripts.package import install
from scripts.reference import reference
from support.files import box, raster, vector
from support.running import pairs

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language, section=""):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    text = text.partition(f"## {section}")[2].partition("\n## ")[0] if section else text
    for name, rows in re.findall(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(rows, encoding="utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def run_examples(page, section=""):
    names = {"__name__": "example"}
    exec("import processing\n" + "\n".join(blocks(page, "python", section)), names)
    return names


def presence_counts(results):
    return [results[name] for name in ("TP", "FP", "FN", "TN")]


def test_the_wetland_recipe(run):
    shapes = [box(0, 0, 2, 2), box(2, 0, 3, 2), box(5, 0, 6, 2), box(7, 0, 8, 2)]
    vector("inventory.gpkg", shapes, ATTRIBUTE=["PFO1A", "PEM1C", "PSS1B", "L1UBH"])
    vector("open_water.gpkg", [box(7, 0, 8, 2)])
    raster("modelled.tif", [[1, 1, 1, 2, 0, 0, 0, 1]] * 2)
    results = run_examples("recipes.md", "Wetland")["results"]
    assert presence_counts(results) == [6, 2, 2, 4]
    assert pairs(results["MATRIX"]) == {(1, 1): 4, (2, 1): 2, (0, 2): 2, (0, 0): 4, (3, 0): 2}


def test_the_flood_recipe(run):
    raster("depth.tif", [[2.5, 0.4, 0.1, -9999, 0.3, 0.02, -9999]], "float32", -9999)
    vector("observed.gpkg", [box(0, 0, 4, 1)])
    assert presence_counts(run_examples("recipes.md", "Flood")["results"]) == [2, 1, 2, 2]


def test_the_land_cover_recipe(run):
    raster("national.tif", np.repeat([[41, 42, 82, 11]], 100, axis=1).repeat(50, axis=0), "uint8")
    # The same strips in another legend and CRS, at 20 m. The second is now cropland.
    wide = raster(
        "wide.tif", np.repeat([[10, 40, 40, 80]], 100, axis=1).repeat(50, axis=0), "uint8", 0
    )
    gdal.Warp("global.tif", wide, dstSRS="EPSG:3035", xRes=20, yRes=20)
    results = run_examples("recipes.md", "Two land-cover")["results"]
    assert results["MATCH"] == pytest.approx(0.75, abs=0.01)
    assert results["NCBM"] == pytest.approx((0.5 + 1 + 1) / 3, abs=0.01)
    assert 'class="warning"' not in Path("report.html").read_text(encoding="utf-8")


def test_the_scripting_examples_agree_with_each_other(run, tmp_path):
    sample_pair(tmp_path)
    vector("districts.gpkg", [box(-4500, -20_000, -4200, -19_580)], district=["west"])
    names = run_examples("scripting.md")
    assert (
        names["result"].scores["match"]
        == names["results"]["MATCH"]
        == names["shared"].scores["match"]
    )
    assert names["by_district"][0]["cells_predicted"] > 0
    assert names["labels"]


@pytest.mark.skipif(Qgis.QGIS_VERSION_INT < 32400, reason="Debian 12's qgis_process does not start")
def test_the_command_line_example(run, tmp_path, monkeypatch):
    maps = sample_pair(tmp_path)
    install(tmp_path / "profiles" / "default")
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path))
    (script,) = blocks("scripting.md", "sh", "`qgis_process`")
    printed = subprocess.run(
        ["bash", "-ec", script], capture_output=True, text=True, check=True
    ).stdout
    results = json.loads(printed[printed.index("{") :])["results"]
    expected = run("compare", **maps)
    assert [results[name] for name in ("MATCH", "CELLS_PREDICTED", "TP")] == [
        pytest.approx(expected["MATCH"]),
        expected["CELLS_PREDICTED"],
        None,
    ]
    assert Path("report.html").is_file()


def test_the_tool_reference_is_current(plugin):
    assert (ROOT / "docs" / "tools.md").read_text(encoding="utf-8") == reference(plugin.provider), (
        "run make docs"
    )


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")
    assert [name for name in algorithms.__all__ if f"`{name}" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
