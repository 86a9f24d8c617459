"""Rank maps, through Processing."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import processing
import pytest
from osgeo import gdal, ogr
from qgis.core import Qgis, QgsApplication, QgsProcessingException, QgsRasterLayer, QgsRenderContext
from qgis.core import QgsProcessingModelChildParameterSource as Wire

from scripts.models import add_step, new_model
from scripts.package import install
from support.files import CORNER, box, patchy, raster, vector
from support.running import MEMORY, legend, load_results, rows

OUTPUTS = dict.fromkeys(
    [
        "RANKING",
        "PAIRS",
        "CLASSES",
        "OUTPUT_POINTS",
        "OUTPUT",
        "OUTPUT_CONSENSUS",
        "REPORT",
        "JSON",
        "SUMMARY",
    ],
    MEMORY,
)


@pytest.fixture
def maps(run):
    """Candidates that are wrong in every fourth, tenth and second row."""
    truth = patchy(np.random.default_rng(0), (80, 80), [0, 1], 8)
    wrong = {"fair": 4, "good": 10, "poor": 2}
    candidates = [
        raster(f"{name}.tif", truth ^ (np.arange(80)[:, None] % step == 0), "uint8")
        for name, step in wrong.items()
    ]
    return {"CANDIDATES": candidates, "REFERENCE": raster("truth.tif", truth, "uint8")}


@pytest.fixture
def points(maps):
    truth = gdal.Open(maps["REFERENCE"]).ReadAsArray()
    spots = [f"POINT({CORNER[0] + 10 * at + 5} {CORNER[3] - 10 * at - 5})" for at in range(80)]
    return vector("points.gpkg", spots, kind=ogr.wkbPoint, seen=truth.diagonal().tolist())


def page_of(results):
    page = re.sub(r'base64,[^"]*', "", Path(results["REPORT"]).read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|None(?! is right)|inf|null)\b", page)
    return page


def test_a_ranking_with_every_output(run, maps):
    results = run("rankmaps", **maps, **OUTPUTS, TITLE="Three runs")
    assert (results["BEST"], results["DIFFERENCE"]) == ("good.tif", pytest.approx(0.15))
    assert [(row["rank"], row["name"], row["match"]) for row in rows(results["RANKING"])] == [
        (1, "good.tif", 0.9),
        (2, "fair.tif", 0.75),
        (3, "poor.tif", 0.5),
    ]
    assert list(legend(results["OUTPUT"]))[::-1] == [
        "All are right · 50.0%",
        "2 of 3 right · 20.0%",
        "1 of 3 right · 25.0%",
        "None is right · 5.0%",
    ]
    assert "“good.tif” is best (Match: 0.900), and its lead of 0.150 ±" in page_of(results)
    assert page_of(results).count(">yes<") == 2
    assert json.loads(Path(results["JSON"]).read_text())["ranking"] == rows(results["RANKING"])
    assert "poor.tif" in rows(results["SUMMARY"])[0].values()


def test_an_intercomparison_with_every_output(run, maps):
    results = run("rankmaps", CANDIDATES=maps["CANDIDATES"], **OUTPUTS)
    assert (results["BEST"], results["SHARE_UNANIMOUS"]) == (None, pytest.approx(0.55))
    assert sorted(row["match"] for row in rows(results["PAIRS"])) == pytest.approx(
        [0.6, 0.75, 0.75]
    )
    assert "same class in 55.0%" in page_of(results)
    again = run("matchscore", REFERENCE=maps["REFERENCE"], PREDICTED=results["OUTPUT_CONSENSUS"])
    assert again["MATCH"] == 0.7


def test_a_ranking_by_points_with_every_output(run, maps, points):
    inputs = {"CANDIDATES": maps["CANDIDATES"], "POINTS": points, "FIELD": "seen"}
    inputs["STRATA"] = raster("strata.tif", np.ones((80, 80)))
    results = run("rankmaps", **inputs, **OUTPUTS)
    assert (results["BEST"], results["DIFFERENCE"]) == ("good.tif", pytest.approx(0.15))
    assert "the same 80 points" in page_of(results)
    (layer,) = load_results("rankmaps", **inputs, OUTPUT_POINTS=MEMORY).values()
    renderer, context = layer.renderer(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    colors = set()
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        colors.add((feature["n_right"], renderer.symbolForFeature(feature, context).color().name()))
    renderer.stopRender(context)
    assert len(colors) == len({color for _, color in colors}) == 4


def test_counts_that_share_a_row_of_the_legend_are_drawn_in_its_colour(run):
    """Cell i is right in i of 13 maps."""
    stack = raster("stack.tif", [[1 + (np.arange(14) <= band)] for band in range(13)], "uint8")
    inputs = {"CANDIDATES": [stack], "EACH_BAND": True, "REFERENCE": raster("r.tif", [[1] * 14])}
    (layer,) = load_results("rankmaps", **inputs, OUTPUT=MEMORY).values()
    drawn = layer.renderer().block(1, layer.extent(), 14, 1)
    rows_of_legend = [color.rgba() for color in legend(layer).values()]
    found = [rows_of_legend.index(drawn.color(0, col)) for col in range(14)]
    assert found == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7]


@pytest.mark.parametrize("has_reference", [True, False])
def test_the_outputs_that_a_dialog_makes_are_loaded(run, maps, has_reference):
    tool = QgsApplication.processingRegistry().algorithmById("mapagreement:rankmaps")
    made = {d.name(): MEMORY for d in tool.destinationParameterDefinitions() if d.createByDefault()}
    inputs = maps if has_reference else {"CANDIDATES": maps["CANDIDATES"]}
    layers = load_results("rankmaps", **inputs, **made)
    assert len(layers) == 3 and all(each.isValid() for each in layers.values())


def test_a_map_and_points_together_are_refused(run, maps, points):
    with pytest.raises(QgsProcessingException, match="Leave out one of them"):
        run("rankmaps", **maps, POINTS=points, FIELD="seen")


def test_polygons_and_rasters_compete(run):
    drawn = vector("drawn.gpkg", [box(0, 0, 2, 1), box(2, 0, 4, 1)], cover=[1, 2])
    maps = {"CANDIDATES": [raster("a.tif", [[1, 1, 1, 2]]), drawn], "PREDICTED_FIELD": "cover"}
    results = run("rankmaps", **maps, REFERENCE=raster("truth.tif", [[1, 1, 2, 2]]))
    assert (results["BEST"], results["DIFFERENCE"]) == ("drawn.gpkg", 0.25)


def test_a_candidate_in_another_crs(run, maps):
    gdal.Warp("turned.tif", maps["CANDIDATES"][1], dstSRS="EPSG:3035", xRes=2, yRes=2, dstNodata=9)
    turned = QgsRasterLayer(str(Path("turned.tif").resolve()), "<b>turned")
    results = run(
        "rankmaps", **{**maps, "CANDIDATES": [maps["CANDIDATES"][0], turned]}, GRID=1, REPORT=MEMORY
    )
    assert (results["BEST"], results["BEST_SCORE"]) == ("<b>turned", 0.9)
    assert "<b>turned" not in page_of(results)


def test_a_model_ranks_a_consensus_among_its_makers(run, maps):
    model, _ = new_model("test", "", [])
    add_step(model, "vote", "rankmaps", (0, 0), {"CANDIDATES": maps["CANDIDATES"]})
    add_step(model, "rank", "rankmaps", (0, 0), maps)
    wires = [
        Wire.fromChildOutput("vote", "OUTPUT_CONSENSUS"),
        Wire.fromStaticValue(maps["CANDIDATES"][0]),
    ]
    model.childAlgorithm("rank").addParameterSources("CANDIDATES", wires)
    ranked = processing.run(model, {})["CHILD_RESULTS"]["rank"]
    assert (ranked["BEST"], ranked["DIFFERENCE"]) == ("fair.tif", pytest.approx(0.05))


@pytest.mark.skipif(Qgis.QGIS_VERSION_INT < 32400, reason="Debian 12's qgis_process does not start")
def test_both_ways_to_choose_run_from_the_command_line(maps, tmp_path, monkeypatch):
    def qgis_process(*words):
        done = subprocess.run(["qgis_process", *words], capture_output=True, text=True, check=True)
        return done.stdout

    def results(tool, *words):
        printed = qgis_process("--json", "run", f"mapagreement:{tool}", "--", *words)
        return json.loads(printed[printed.index("{") :])["results"]

    install(tmp_path / "profiles" / "default")
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path))
    qgis_process("plugins", "enable", "map_agreement")
    ranked = results(
        "rankmaps", "CANDIDATES=fair.tif", "CANDIDATES=good.tif", "REFERENCE=truth.tif"
    )
    assert (ranked["BEST"], ranked["DIFFERENCE"]) == ("good.tif", pytest.approx(0.15))
    raster("depth.tif", 0.25 + gdal.Open("truth.tif").ReadAsArray(), "float32")
    assert results("thresholds", "REFERENCE=truth.tif", "PREDICTED=depth.tif")["THRESHOLD"] == 1.25
