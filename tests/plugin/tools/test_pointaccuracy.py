"""Sample points against a map."""

import re
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsMarkerSymbol,
    QgsProcessingException,
    QgsRendererCategory,
)

from support.files import CORNER, box, named, raster, vector
from support.questions import asked
from support.running import MEMORY, as_layer, memory_layer, rows
from support.samples import landscape, points_at, stehman, stratified

TRUTH, MAP, _ = landscape()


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


def test_joined_sheets_count_each_plot_once(run):
    cells = stratified(MAP, [15, 15, 10, 10])
    sheets = np.tile(TRUTH[cells], (3, 1))
    sheets[0, :10] = sheets[0, :10] % 4 + 1
    sheets[:, -1] = 1, 2, 3
    points = points_at(*np.tile(cells, 3), reference=sheets.ravel())
    results = run("pointaccuracy", PREDICTED=raster("map.tif", MAP), POINTS=points)
    kept = tuple(each[:-1] for each in cells)
    assert [results["ACCURACY"], results["ACCURACY_CI"]] == pytest.approx(
        stehman(MAP, kept, (TRUTH == MAP)[kept])
    )
    assert [results[f"POINTS_{name}"] for name in ("USED", "REPEATED", "TIED")] == [49, 98, 3]


@pytest.mark.parametrize("word", ["NA", "n/a", "#N/A", "NaN", "NULL", "?", "-", " ", "Unsure"])
def test_words_for_no_label_are_no_class(run, word):
    points = points_at([0] * 5, range(5), reference=["1", "1", word, "2", "2"])
    results = run("pointaccuracy", PREDICTED=raster("map.tif", [[1, 1, 1, 2, 2]]), POINTS=points)
    assert (results["ACCURACY"], results["POINTS_WITHOUT_CLASS"]) == (1, 1)


def test_a_class_that_is_called_na_stays_one(run):
    points = points_at([0] * 4, range(4), reference=["NA", "NA", "EU", "NA"])
    the_map = named("map.tif", [0, 0, 1, 1], ["NA", "EU"])
    assert run("pointaccuracy", PREDICTED=the_map, POINTS=points)["ACCURACY"] == 0.75


def test_a_zero_that_may_be_a_blank_is_asked_about(run):
    inputs = {
        "PREDICTED": raster("map.tif", [[1, 1, 1, 1, 2, 2, 2, 2]]),
        "POINTS": points_at([0] * 8, range(8), reference=[1, 1, 0, 0, 2, 2, 2, 2]),
    }
    answers = asked("pointaccuracy", "labelled 0", **inputs)
    assert [run("pointaccuracy", **inputs, **each)["ACCURACY"] for each in answers] == [1, 0.75]


def test_a_stray_word_is_named_and_can_be_left_out(run):
    labels = ["1"] * 100 + ["2"] * 99 + ["cloud"]
    inputs = {
        "PREDICTED": raster("map.tif", [[1] * 100 + [2] * 100]),
        "POINTS": points_at([0] * 200, range(200), reference=labels),
    }
    assert "count as errors: cloud." in run("pointaccuracy", **inputs)["log"]
    assert run("pointaccuracy", **inputs, NODATA="cloud")["ACCURACY"] == 1


def test_names_beat_codes(run):
    """Forest, Water and Urban are 1, 2, 3 for the points, and 2, 3, 1 on the map."""
    values = np.repeat([1, 2, 3], 4)
    first = named("first.tif", values, ["", "Forest", "Water", "Urban"])
    second = named("second.tif", values % 3 + 1, ["", "Urban", "Forest", "Water"])
    styled = as_layer(points_at([0] * 12, range(12), reference=values))
    marker = QgsMarkerSymbol.createSimple({})
    names = enumerate(["Forest", "Water", "Urban"], 1)
    categories = [QgsRendererCategory(code, marker.clone(), name) for code, name in names]
    styled.setRenderer(QgsCategorizedSymbolRenderer("reference", categories))
    words = points_at(
        [0] * 12, range(12), "w.gpkg", reference=np.repeat(["forest", "WATER", "Urban"], 4)
    )
    for the_map in (first, second):
        for points in (styled, words):
            assert run("pointaccuracy", PREDICTED=the_map, POINTS=points)["ACCURACY"] == 1
    assert run("pointaccuracy", PREDICTED=second, POINTS=styled, LEGENDS=1)["ACCURACY"] == 0


def test_unrelated_legends_and_a_lone_class_are_asked_about(run):
    points = points_at([0] * 6, range(6), reference=[1, 1, 2, 2, 3, 3])
    with pytest.raises(QgsProcessingException, match="Match legends"):
        run("pointaccuracy", PREDICTED=raster("a.tif", [[10, 10, 20, 20, 30, 30]]), POINTS=points)
    inputs = {
        "PREDICTED": raster("flood.tif", [[1, 1, 9, 9]], nodata=9),
        "POINTS": points_at([0] * 4, range(4), "wet.gpkg", reference=[1, 1, 1, 0]),
    }
    answers = asked("pointaccuracy", "absent or unknown", **inputs)
    assert [run("pointaccuracy", **inputs, **each)["ACCURACY"] for each in answers] == [0.75, 1]


def test_points_come_back_marked_and_keep_their_fields(run):
    points = points_at([0] * 5, [0, 1, 2, 3, 9], reference=[1, 2, 2, 2, 1], weight=[7] * 5)
    the_map = raster("map.tif", [[1, 1, 2, 2, 1, 1, 1, 1]])
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=points, OUTPUT="marked.gpkg")
    assert [(r["outcome"], r["weight"], r["weight_in"]) for r in rows(results["OUTPUT"])] == [
        ("right", 0.375, 7),
        ("wrong", 0.375, 7),
        ("right", 0.125, 7),
        ("right", 0.125, 7),
        ("off_map", None, 7),
    ]
    chance = 0.75 * 0.375 + 0.25 * 0.625
    assert results["KAPPA"] == pytest.approx((0.625 - chance) / (1 - chance))


def report_of(run, the_map, labels, **more):
    points = points_at([0] * len(labels), range(len(labels)), reference=labels)
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=points, REPORT=MEMORY, **more)
    return re.sub(r'base64,[^"]*', "", Path(results["REPORT"]).read_text(encoding="utf-8"))


def test_the_report_has_the_strata_first_and_the_matrix_in_proportions(run):
    the_map = named("map.tif", [1, 1, 2, 2, 1, 1, 1, 1], ["", "<b>Bog</b>", "Fen"])
    page = report_of(run, the_map, [1, 2, 2, 2], TITLE="Mires & <more>")
    assert "The strata are taken to be the classes" in page.partition("<h2>")[0]
    assert "<h1>Mires &amp; &lt;more&gt;</h1>" in page and "<b>Bog" not in page
    matrix = page.partition("Error matrix, in area proportions")[2].partition("</table>")[0]
    assert re.findall(r'class="s\d[^>]*>([^<]*)', matrix) == ["0.3750", "0.3750", "0", "0.2500"]
    assert "Mapped and estimated area" in page
    assert '1.000 <span class="soft">†' in page


def test_no_sampled_error_does_not_read_as_certainty(run):
    page = report_of(run, raster("map.tif", [[1] * 30 + [2] * 30]), [1] * 30 + [2] * 30)
    assert f"as little as {0.05 ** (1 / 60):.1%} right" in page
    assert not re.search(r"±\s*0(\.0*)?[<% ]|>0\.000<", page)
