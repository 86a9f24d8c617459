"""Best threshold, through Processing."""

import json
from pathlib import Path

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsGradientColorRamp, QgsRasterLayer, QgsSingleBandPseudoColorRenderer
from qgis.core import QgsProcessingModelChildParameterSource as Wire

from scripts.models import add_step, new_model
from support.files import patchy, raster
from support.questions import asked
from support.running import MEMORY, rows

OUTCOMES = ("TP", "FP", "FN", "TN")


def test_the_suitability_of_the_toc_package(run, data):
    """AUC and average precision are scikit-learn's."""
    maps = {
        "REFERENCE": data / "suitability/change.tif",
        "PREDICTED": data / "suitability/index.tif",
    }
    results = run("thresholds", **maps, CURVE=MEMORY, REPORT=MEMORY, JSON=MEMORY, TITLE="<Growth>")
    assert (results["CELLS_PREDICTED"], results["TP"] + results["FN"]) == (79_104, 21_156)
    assert [results[name] for name in ("AUC", "AVERAGE_PRECISION", "IOU", "THRESHOLD")] == (
        pytest.approx([0.892186, 0.747588, 0.536987, 24_107], abs=1e-6)
    )
    assert [row["threshold"] for row in rows(results["CURVE"]) if row["best"]] == [24_107]
    assert json.loads(Path(results["JSON"]).read_text())["scores"]["auc"] == results["AUC"]
    page = Path(results["REPORT"]).read_text(encoding="utf-8")
    assert "<h1>&lt;Growth&gt;</h1>" in page and "flatters" in page


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    ("dtype", "size", "scale"),
    [
        ("float32", 1, 1),
        ("float32", 1e-7, 1),
        ("float64", 1e9, 1),
        ("int16", 900, 1),
        ("int16", 900, 0.001),
    ],
)
def test_the_class_table_gives_the_same_cells_in_another_tool(run, dtype, size, scale, lower):
    rng = np.random.default_rng(0)
    reference = rng.integers(0, 3, (30, 30))
    values = size * rng.normal((reference > 0) != lower, 1)
    maps = {
        "REFERENCE": raster("r.tif", reference, "uint8"),
        "PREDICTED": raster("v.tif", values, dtype, edit=lambda band: band.SetScale(scale)),
        "PRESENT": "1,2",
    }
    best = run("thresholds", **maps, LOWER_IS_PRESENT=lower, OUTPUT_CLASSES=Path("t.csv").resolve())
    cut = run("confusionsurface", **maps, PREDICTED_CLASSES=best["OUTPUT_CLASSES"])
    assert [cut[name] for name in OUTCOMES] == [best[name] for name in OUTCOMES]


@pytest.mark.parametrize("grid", [1, 2])
def test_a_map_in_another_crs_is_read_as_other_tools_read_it(run, grid):
    rng = np.random.default_rng(0)
    reference = patchy(rng, (90, 90), [0, 1], 9)
    raster("v.tif", rng.normal(reference, 1)[:60], "float32")
    gdal.Warp("turned.tif", "v.tif", dstSRS="EPSG:3035", xRes=7, yRes=7, dstNodata=-99)
    maps = {
        "REFERENCE": raster("r.tif", reference, "uint8"),
        "PREDICTED": Path("turned.tif").resolve(),
        "PREDICTED_EMPTY": "0",
        "GRID": grid,
    }
    best = run("thresholds", **maps, OUTPUT_CLASSES=Path("t.csv").resolve())
    cut = run("confusionsurface", **maps, PREDICTED_CLASSES=best["OUTPUT_CLASSES"])
    assert [cut[name] for name in OUTCOMES] == [best[name] for name in OUTCOMES]


def test_a_layer_that_is_styled_by_a_colour_ramp(run):
    layer = QgsRasterLayer(raster("v.tif", [[2, 1, 0.5, 0]], "float32"))
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(2)
    renderer.createShader(QgsGradientColorRamp())
    layer.setRenderer(renderer)
    reference = raster("r.tif", [[1, 1, 0, 0]], "uint8")
    assert run("thresholds", REFERENCE=reference, PREDICTED=layer)["THRESHOLD"] == 1


def test_either_answer_about_empty_cells_settles_it(run):
    maps = {
        "REFERENCE": raster("r.tif", [[1, 1, 0, 0, 0]], "uint8"),
        "PREDICTED": raster("v.tif", [[2, 1, 0.5, -1, -1]], "float32", -1),
    }
    answers = asked("thresholds", "dry land", **maps)
    assert [run("thresholds", **maps, **answer)["TN"] for answer in answers] == [3, 1]


def test_a_model_tests_the_threshold_in_another_area(run):
    def area(name, reference, values):
        return {
            "REFERENCE": raster(f"{name}_r.tif", [reference], "uint8"),
            "PREDICTED": raster(f"{name}_v.tif", [values], "float32"),
        }

    model, _ = new_model("test", "", [])
    add_step(model, "fit", "thresholds", (0, 0), area("a", [1, 1, 0], [0.9, 0.7, 0.2]))
    table = {"PREDICTED_CLASSES": Wire.fromChildOutput("fit", "OUTPUT_CLASSES")}
    other = area("b", [1, 1, 0, 0], [0.7, 0.6, 0.8, 0.1])
    add_step(model, "test", "confusionsurface", (0, 0), {**other, **table})
    steps = processing.run(model, {})["CHILD_RESULTS"]
    assert (steps["fit"]["IOU"], steps["test"]["IOU"]) == (1, 1 / 3)
