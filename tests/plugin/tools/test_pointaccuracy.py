"""Sample points against a map."""

import pytest
from qgis.core import QgsProcessingException

from support.files import CORNER, box, raster, vector
from support.running import MEMORY, memory_layer, rows


def test_points_that_cannot_be_scored_are_counted_and_thin_classes_have_no_interval(run):
    the_map = raster("map.tif", [[1, 1, 1, 2, 9]] * 2, nodata=9)
    visits = [(0, "1"), (1, "1"), (2, "2"), (3, "2"), (4, "1"), (7, "1"), (0, None)]
    points = memory_layer(
        [f"POINT({CORNER[0] + 10 * col + 5} {CORNER[3] - 5})" for col, _ in visits],
        [cls for _, cls in visits],
        "Point",
    )
    results = run(
        "pointaccuracy",
        PREDICTED=the_map,
        POINTS=points,
        FIELD="Cover",
        CLASSES=MEMORY,
        REPORT=MEMORY,
    )
    assert [
        results[f"POINTS_{name}"] for name in ("USED", "OFF_MAP", "ON_NODATA", "WITHOUT_CLASS")
    ] == [4, 1, 1, 1]
    assert (results["ACCURACY"], results["ACCURACY_CI"]) == (
        pytest.approx(0.75 * 2 / 3 + 0.25),
        None,
    )
    assert [row["precision_ci"] for row in rows(results["CLASSES"])] == [
        pytest.approx(1.96 / 3),
        None,
    ]
    assert "intervals that depend on them are undefined: 2." in results["log"]


def test_a_point_beside_an_edge_is_in_its_own_polygon(run):
    the_map = vector("map.gpkg", [box(0, 0, 100.001, 100), box(100.001, 0, 200, 100)], code=[1, 2])
    spots = [f"POINT({CORNER[0] + 1000.01 + step} {CORNER[3] - 500})" for step in (-0.005, 0.005)]
    points = vector("points.gpkg", spots, code=[1, 2])
    results = run(
        "pointaccuracy", PREDICTED=the_map, PREDICTED_FIELD="code", POINTS=points, FIELD="code"
    )
    assert (results["POINTS_USED"], results["ACCURACY"]) == (2, 1)


def test_points_beyond_bare_polygons_need_the_study_area(run):
    spots = [f"POINT({CORNER[0] + east} {CORNER[3] - 5})" for east in (2, 8, 25, 35)]
    inputs = {
        "PREDICTED": vector("wet.gpkg", [box(0, 0, 1, 1)]),
        "POINTS": vector("points.gpkg", spots, wet=[1, 1, 0, 1]),
        "FIELD": "wet",
    }
    with pytest.raises(QgsProcessingException, match=r"wet.gpkg.*Give the study area"):
        run("pointaccuracy", **inputs)
    results = run("pointaccuracy", **inputs, AREA=vector("area.gpkg", [box(0, 0, 4, 1)]))
    assert results["ACCURACY"] == pytest.approx(0.25 * 1 + 0.75 * 0.5)
