"""Drawing a sample, through Processing."""

import math
from collections import Counter

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from support.files import CORNER, box, cells_of, named, patchy, raster, text_file, vector
from support.questions import asked
from support.running import MEMORY, as_layer, rows


def cells_of_points(layer):
    places = [feature.geometry().asPoint() for feature in as_layer(layer).getFeatures()]
    return [((CORNER[3] - p.y()) / 10 - 0.5, (p.x() - CORNER[0]) / 10 - 0.5) for p in places]


@pytest.fixture
def the_map():
    return named("map.tif", np.repeat([1, 2, 3], [70, 28, 2])[:, None].repeat(10, 1), ["", *"ABC"])


@pytest.mark.parametrize(
    ("settings", "points"),
    [
        ({"MINIMUM": 0}, [13, 10, 205, 413]),
        ({"MINIMUM": 100}, [100, 100, 146, 295]),
        ({"MINIMUM": 0, "ALLOCATION": 2}, [23, 19, 243, 356]),
        ({"ALLOCATION": 1}, [161, 160, 160, 160]),
    ],
)
def test_the_design_of_olofsson(run, settings, points):
    mapped = np.repeat(np.uint8([1, 2, 3, 4]), [200, 150, 3200, 6450])
    the_map = raster("m.tif", mapped[:, None].repeat(1000, 1), transform=cells_of(30))
    results = run(
        "sampledesign",
        PREDICTED=the_map,
        EXPECTED_ACCURACY="0.7,0.6,0.9,0.95",
        **settings,
        OUTPUT=MEMORY,
        STRATA=MEMORY,
    )
    strata = rows(results["STRATA"])
    assert (results["COUNT"], [row["points"] for row in strata]) == (641, points)
    assert Counter(row["stratum"] for row in rows(results["OUTPUT"])) == dict(enumerate(points, 1))
    assert [row["hectares"] for row in strata] == [18_000, 13_500, 288_000, 580_500]
    errors = [math.sqrt(u * (1 - u) / (n - 1)) for u, n in zip((0.7, 0.6, 0.9, 0.95), points)]
    assert [row["expected_se"] for row in strata] == pytest.approx(errors)
    assert results["EXPECTED_SE"] == pytest.approx(
        math.hypot(*np.multiply([0.02, 0.015, 0.32, 0.645], errors))
    )


def test_points_are_distinct_centres_of_their_stratum_and_keep_to_the_area(run):
    values = patchy(np.random.default_rng(0), (60, 50), [1, 2, 3, 9])
    results = run(
        "sampledesign",
        PREDICTED=raster("map.tif", values, nodata=9),
        AREA=vector("area.gpkg", [box(10, 5, 50, 60)]),
        EXCLUDE=vector("out.gpkg", [box(0, 40, 50, 60)]),
        SIZE=300,
        OUTPUT=MEMORY,
    )
    cells, points = cells_of_points(results["OUTPUT"]), rows(results["OUTPUT"])
    assert len(set(cells)) == 300
    assert [row["id"] for row in points] == [*range(1, 301)]
    for (row, col), point in zip(cells, points):
        assert row in range(5, 40) and col in range(10, 50)
        assert (point["stratum"], point["reference"]) == (values[int(row), int(col)], None)
        assert point["str_cells"] == (values[5:40, 10:] == point["stratum"]).sum()
        assert point["str_ha"] == pytest.approx(point["str_cells"] / 100)
    assert len({row["stratum"] for row in points[:20]}) == 3


def test_polygons_and_a_simple_random_sample(run):
    shapes = vector("m.gpkg", [box(0, 0, 30, 10), box(30, 0, 40, 10)], cover=["Bog", "Fen"])
    inputs = {"PREDICTED": shapes, "PREDICTED_FIELD": "cover", "OUTPUT": MEMORY}
    points = run("sampledesign", **inputs, SIZE=400)["OUTPUT"]
    assert Counter(
        (row["stratum"], row["str_ha"], col < 29.5)
        for row, (_, col) in zip(rows(points), cells_of_points(points))
    ) == {("Bog", 3, True): 300, ("Fen", 1, False): 100}
    results = run("sampledesign", **inputs, DESIGN=1)
    assert {(row["stratum"], row["str_ha"]) for row in rows(results["OUTPUT"])} == {("all", 4)}
    assert results["COUNT"] == 1600


@pytest.mark.parametrize("output", [MEMORY, "sample.gpkg", "sample.shp"])
def test_the_layer_opens_ready_to_label(run, the_map, output):
    layer = as_layer(run("sampledesign", PREDICTED=the_map, SIZE=150, OUTPUT=output)["OUTPUT"])
    widgets = {name: layer.editorWidgetSetup(i) for i, name in enumerate(layer.fields().names())}
    assert widgets["reference"].config()["map"][1:] == [{"A": "1"}, {"B": "2"}, {"C": "3"}]
    shown = {name for name, widget in widgets.items() if widget.type() != "Hidden"}
    assert shown == {"id", "reference", "lon", "lat"}
    assert layer.renderer().classAttribute() == "reference"


def test_the_strata_follow_a_class_table(run, the_map):
    table = text_file("t.csv", "value,class\n1,Land\n2,Land\n")
    results = run(
        "sampledesign", PREDICTED=the_map, PREDICTED_CLASSES=table, SIZE=100, STRATA=MEMORY
    )
    assert [(row["label"], row["cells"], row["points"]) for row in rows(results["STRATA"])] == [
        ("C", 20, 20),
        ("Land", 980, 80),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"SIZE": 100}, "too few.*nearest size that can be drawn is 120.*minimum to 40"),
        ({"SIZE": 1001}, "map.tif.*nearest size that can be drawn is 1,000"),
        ({"SIZE": 100_001}, "limit is 100,000"),
        ({"EXPECTED_ACCURACY": "0.7,0.8"}, "has 3 classes.*A, B, C"),
        ({"EXPECTED_ACCURACY": "high"}, "above 0 and below 1"),
        ({"EXPECTED_ACCURACY": "1"}, "above 0 and below 1"),
        ({"TARGET_SE": 1}, "0.01 for one percentage point"),
        ({"NODATA": "1-3"}, "no cell with a class"),
    ],
)
def test_a_sample_that_cannot_be_drawn(run, the_map, settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("sampledesign", PREDICTED=the_map, **settings)


@pytest.mark.parametrize(("target", "count"), [(0.01, 1000), (0.1, 120)])
def test_a_derived_size_moves_to_the_nearest_possible(run, the_map, target, count):
    results = run("sampledesign", PREDICTED=the_map, TARGET_SE=target)
    assert results["COUNT"] == count
    assert f"The sample has {count:,} instead" in results["log"]


def test_one_class_and_nodata_is_asked_about(run):
    flood = raster("flood.tif", [[1, 1, 9, 9, 9]], nodata=9)
    answers = asked("sampledesign", "absent.*or unknown", PREDICTED=flood)
    assert [run("sampledesign", PREDICTED=flood, **each)["COUNT"] for each in answers] == [5, 2]


def test_likely_fill_and_thin_classes_are_named(run):
    the_map = raster("m.tif", np.repeat([1, 2, 255], [900, 20, 80])[None])
    log = run("sampledesign", PREDICTED=the_map, DESIGN=1, SIZE=200)["log"]
    assert "has 255, which was sampled as a class" in log
    assert "too few to judge them: 2." in log
