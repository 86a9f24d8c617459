"""Maps that are tiny, flat, unplaced or at the ends of the Earth."""

import re
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from qgis.core import QgsApplication

from support.files import CORNER, box, raster, read, vector
from support.running import MEMORY, rows

PAIR_TOOLS = [
    "compare",
    "matchscore",
    "balancedmatch",
    "statusmap",
    "confusionsurface",
    "errorsources",
    "focalpyramid",
    "hotspots",
]


def with_every_output(run, tool, **inputs):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"mapagreement:{tool}")
    results = run(
        tool,
        **inputs,
        **{each.name(): MEMORY for each in algorithm.destinationParameterDefinitions()},
    )
    if "REPORT" in results:
        page = re.sub(r'base64,[^"]*', "", Path(results["REPORT"]).read_text(encoding="utf-8"))
        assert not re.search(r"\b(nan|None|inf)\b", page)
    assert not [name for name, value in results.items() if value != value]
    return results


@pytest.mark.parametrize(
    "values", [[[0]], [[3]], [[0, 1, 1]], [[1], [2]], np.zeros((9, 9))], ids=str
)
@pytest.mark.parametrize("crs", [None, "EPSG:32633"])
@pytest.mark.parametrize("tool", PAIR_TOOLS)
def test_equal_maps_of_any_size(run, tool, crs, values):
    maps = {
        "REFERENCE": raster("r.tif", values, crs=crs),
        "PREDICTED": raster("p.tif", values, crs=crs),
    }
    results = with_every_output(run, tool, **maps, METRICS=[0, 1, 2, 3, 4])
    perfect = {
        "MATCH": 1,
        "CBM2": 1,
        "SHARE_PREDICTED": 1,
        "CELLS_UNPREDICTED": 0,
        "COUNT": 0,
        "EQUILIBRIUM": results.get("EQUILIBRIUM"),
    }
    assert {name: results[name] for name in perfect if name in results}.items() <= perfect.items()
    if tool == "focalpyramid":
        assert {row["mean"] for row in rows(results["LEVELS"])} <= {1, None}


@pytest.mark.parametrize("tool", PAIR_TOOLS)
def test_every_tool_takes_text_polygons_on_both_sides(run, tool):
    reference = vector("r.gpkg", [box(0, 0, 6, 9), box(6, 0, 9, 9)], cover=["Bog", "Dry"])
    predicted = vector("p.gpkg", [box(0, 0, 3, 9), box(3, 0, 9, 9)], cover=["bog", "dry"])
    maps = {
        "REFERENCE": reference,
        "PREDICTED": predicted,
        "REFERENCE_FIELD": "cover",
        "PREDICTED_FIELD": "cover",
    }
    results = with_every_output(
        run, tool, **maps, CELL_SIZE=10, PRESENT="bog", WINDOW=1, PER_CLASS=True
    )
    expected = {"MATCH": 2 / 3, "NCBM": 0.75, "RECALL": 0.5, "CELLS_PREDICTED": 81, "COUNT": 1}
    assert {name: results[name] for name in expected if name in results}.items() <= expected.items()
    if tool == "focalpyramid":
        assert [
            (row["class"], row["mean"]) for row in rows(results["LEVELS"]) if not row["window"]
        ] == [("Bog", 1), ("Bog", 0.5), ("Bog", 2 / 3), ("Bog", 0.8)]


def test_a_flat_image(run):
    image = raster("flat.tif", np.full((20, 20), 0.1), "float32")
    ids = with_every_output(run, "supercells", INPUT=image, ADAPTIVE=True)["OUTPUT"]
    assert (read(ids) == np.kron([[1, 2], [3, 4]], np.ones((10, 10)))).all()
    results = with_every_output(
        run, "supercelldiagnostics", INPUT=image, SEGMENTS=ids, ADAPTIVE=True
    )
    assert (results["VALUE"], results["BALANCE"], results["COMPACTNESS"]) == (0, None, None)
    results = with_every_output(
        run, "uncertainty", INPUT=image, REFERENCE=raster("r.tif", np.zeros((20, 20)))
    )
    assert (results["MQS"], results["SLOPE"], results["R2"]) == (pytest.approx(0.18), None, None)


@pytest.mark.parametrize(("unsampled_cells", "accuracy"), [(1, 0.5), (9, None)])
def test_a_class_without_points_is_only_overlooked_if_it_is_tiny(run, unsampled_cells, accuracy):
    the_map = vector(
        "map.gpkg",
        [box(0, 0, 200, 1), box(0, 0, unsampled_cells, 1)],
        crs=None,
        cover=["Bog", "Fen"],
    )
    spots = [f"POINT({CORNER[0] + east} {CORNER[3] - 5})" for east in (1000, 1100)]
    points = vector("points.shp", spots, crs=None, kind=ogr.wkbPoint, seen=["bog", "Fen"])
    results = with_every_output(
        run,
        "pointaccuracy",
        PREDICTED=the_map,
        PREDICTED_FIELD="cover",
        POINTS=points,
        FIELD="seen",
    )
    assert (results["ACCURACY"], results["ACCURACY_CI"], results["ACCURACY_UNWEIGHTED"]) == (
        accuracy,
        None,
        0.5,
    )


@pytest.mark.parametrize(
    ("crs", "left", "top"), [("EPSG:32760", 700_000, 8_200_000), ("EPSG:3413", -200_000, 200_000)]
)
@pytest.mark.parametrize("grid", [1, 2])
def test_maps_across_the_antimeridian_and_over_the_pole(run, crs, left, top, grid):
    local = raster(
        "local.tif", np.ones((40, 40)), transform=(left, 10_000, 0, top, 0, -10_000), crs=crs
    )
    world = raster(
        "world.tif",
        np.ones((1800, 3600)),
        "uint8",
        transform=(-180, 0.1, 0, 90, 0, -0.1),
        crs="EPSG:4326",
    )
    for inputs in (
        {"REFERENCE": local, "PREDICTED": world},
        {"REFERENCE": world, "PREDICTED": local, "GRID": 1},
    ):
        results = run("balancedmatch", **{"GRID": grid, **inputs}, MATRIX=MEMORY)
        hectares = next(row["hectares"] for row in rows(results["MATRIX"]) if row["predicted"] == 1)
        # Polar stereographic cells at the pole are 6% larger than they look.
        assert hectares == pytest.approx(16e6 * (1.063 if crs == "EPSG:3413" else 1), rel=0.02)


def test_a_map_that_is_saved_as_one_strip(run):
    values = np.random.default_rng(0).integers(0, 3, (1500, 3000))
    both = raster("strip.tif", values, "int16", options=["COMPRESS=DEFLATE", "BLOCKYSIZE=1500"])
    before = gdal.GetCacheUsed()
    assert [
        row["count"] for row in rows(run("classtable", INPUT=both, OUTPUT=MEMORY)["OUTPUT"])
    ] == np.bincount(values.ravel()).tolist()
    assert gdal.GetCacheUsed() <= before
