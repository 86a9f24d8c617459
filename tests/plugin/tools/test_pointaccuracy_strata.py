"""Each sample is weighted by the strata in which it was drawn."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateTransformContext, QgsProcessingException, QgsVectorFileWriter

from map_agreement.algorithms import MapSettings, Question, Raster, Runner, read_points
from map_agreement.algorithms.sampling.reading import read_sample
from support.files import box, named, raster, text_file, vector
from support.running import MEMORY, as_layer, rows
from support.samples import cells_under, landscape, points_at, stehman, stratified

TRUTH, FIRST, SECOND = landscape()
MERGE = "value,class\n1,1\n2,2\n3,1\n4,3\n"
MERGED = np.array([0, 1, 2, 1, 3])
NAMES = ["", "Forest", "Crops", "Forêt claire", "Water"]


def accuracy(results):
    return pytest.approx([results["ACCURACY"], results["ACCURACY_CI"]])


def designed(run, the_map, output=MEMORY, label=lambda true: true, **settings):
    """A sample that is labelled from the truth, and its cells."""
    results = run("sampledesign", PREDICTED=the_map, SIZE=300, OUTPUT=output, **settings)
    layer = as_layer(results["OUTPUT"])
    features, index = list(layer.getFeatures()), layer.fields().indexOf("reference")
    places = [feature.geometry().asPoint() for feature in features]
    cells = cells_under([p.x() for p in places], [p.y() for p in places])
    labels = [label(true) for true in TRUTH[cells].tolist()]
    assert layer.dataProvider().changeAttributeValues(
        {f.id(): {index: str(own)} for f, own in zip(features, labels) if own is not None}
    )
    return layer, cells


@pytest.mark.parametrize("strata", ["raster", "polygons", "fields"])
def test_the_example_of_stehman(run, strata):
    """Stehman (2014), as the R package mapaccuracy has it."""
    mapped, true = (
        np.array(["ABCD".index(letter) + 1 for letter in text.replace(" ", "")])
        for text in (
            "AAAAAAABBB ABBBBBBBBB BBCCCCCCBB DDDDDDDDDD",
            "AAAAACBABC ABBBBBAABB CCCCCDDBBA DDDDDDDCCB",
        )
    )
    heights, tops = [400, 300, 200, 100], [0, 400, 700, 900]
    layer = np.repeat([1, 2, 3, 4], heights)[:, None].repeat(100, 1)
    cells, values = (np.repeat(tops, 10), np.arange(40)), layer.copy()
    values[cells] = mapped
    shapes = [box(0, top, 100, top + height) for top, height in zip(tops, heights)]
    inputs = {
        "raster": {"STRATA": raster("s.tif", layer)},
        "polygons": {"STRATA": vector("s.gpkg", shapes, zone=[*"ABCD"]), "STRATA_FIELD": "zone"},
        "fields": {},
    }[strata]
    own = {"stratum": layer[cells], "str_cells": np.repeat(heights, 10) * 100}
    results = run(
        "pointaccuracy",
        PREDICTED=raster("map.tif", values),
        POINTS=points_at(*cells, reference=true, **({} if inputs else own)),
        **inputs,
        CLASSES=MEMORY,
    )
    a, b, c, _ = rows(results["CLASSES"])
    found = [(results["ACCURACY"], results["ACCURACY_CI"])]
    found += [(row["percent"] / 100, row["percent_ci"] / 100) for row in (a, c)]
    found += [(b[name], b[f"{name}_ci"]) for name in ("precision", "recall")]
    assert np.divide(found, [1, 1.96]).ravel() == pytest.approx(
        [0.63, 0.084656, 0.35, 0.082260, 0.2, 0.064291, 0.574468, 0.124802, 0.794118, 0.116567],
        abs=5e-7,
    )


@pytest.mark.parametrize("labels", ["own table", "merged"])
def test_merging_classes_keeps_the_strata(run, labels):
    cells, table = stratified(FIRST, [100] * 4), text_file("t.csv", MERGE)
    is_merged = labels == "merged"
    results = run(
        "pointaccuracy",
        PREDICTED=raster("map.tif", FIRST),
        POINTS=points_at(*cells, reference=(MERGED[TRUTH] if is_merged else TRUTH)[cells]),
        PREDICTED_CLASSES=table,
        REFERENCE_CLASSES=None if is_merged else table,
    )
    assert stehman(FIRST, cells, (MERGED[TRUTH] == MERGED[FIRST])[cells]) == accuracy(results)
    assert "values of “map.tif” before its class table" in results["log"]


def test_a_sample_that_was_stratified_on_one_map_judges_another(run):
    cells = stratified(FIRST, [100] * 4)
    inputs = {
        "PREDICTED": raster(
            "similar.tif", np.where(np.indices(TRUTH.shape)[0] < 30, SECOND, FIRST)
        ),
        "POINTS": points_at(*cells, reference=TRUTH[cells]),
    }
    with pytest.raises(QgsProcessingException, match="stratified on another map"):
        run("pointaccuracy", **inputs)
    inputs["PREDICTED"] = raster("second.tif", SECOND)
    results = run("pointaccuracy", **inputs, STRATA=raster("first.tif", FIRST), CLASSES=MEMORY)
    mapped, true = SECOND[cells], TRUTH[cells]
    assert stehman(FIRST, cells, mapped == true) == accuracy(results)
    assert len(rows(results["CLASSES"])) == 4
    for row in rows(results["CLASSES"]):
        on_map, on_ground = mapped == row["class"], true == row["class"]
        both = on_map & on_ground
        for name, y, x in (
            ("precision", both, on_map),
            ("recall", both, on_ground),
            ("f1", 2 * both, 1 * on_map + on_ground),
            ("hectares", 144 * on_ground, 1),
        ):
            assert [row[name], row[f"{name}_ci"]] == pytest.approx(stehman(FIRST, cells, y, x))


@pytest.mark.parametrize(
    ("counts", "doubted"),
    [
        ([100] * 4, False),
        ([53, 25, 12, 10], False),
        ([230, 103, 50, 50], False),
        ([9, 31, 62, 7], True),
        ([110, 90, 105, 95], True),
    ],
)
def test_usual_designs_on_the_map_itself_are_not_asked_about(run, counts, doubted):
    cells = stratified(FIRST, counts)
    points = points_at(*cells, reference=TRUTH[cells])
    results = run("pointaccuracy", PREDICTED=raster("map.tif", FIRST), POINTS=points)
    assert stehman(FIRST, cells, (TRUTH == FIRST)[cells]) == accuracy(results)
    assert ("not spread in proportion" in results["log"]) == doubted


def test_a_stratum_field_without_sizes_must_follow_the_map(run):
    cells = stratified(FIRST, [20] * 4)
    points = points_at(*cells, reference=TRUTH[cells], stratum=FIRST[cells])
    assert run("pointaccuracy", PREDICTED=raster("a.tif", FIRST), POINTS=points)["ACCURACY"] > 0.5
    with pytest.raises(QgsProcessingException, match="stratified on something else"):
        run("pointaccuracy", PREDICTED=raster("b.tif", SECOND), POINTS=points)


@pytest.mark.parametrize("design", [0, 1])
@pytest.mark.parametrize("saved", ["s.gpkg", "s.shp", "s.csv", "s.xlsx", "s.geojson", "excel.csv"])
def test_a_designed_sample_survives_a_round_trip(run, saved, design):
    layer, cells = designed(run, named("first.tif", FIRST, NAMES), DESIGN=design)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(saved.partition(".")[2])
    options.layerOptions = ["SEPARATOR=SEMICOLON"] * (saved == "excel.csv")
    path = str(Path(saved).resolve())
    QgsVectorFileWriter.writeAsVectorFormatV3(layer, path, QgsCoordinateTransformContext(), options)
    if saved == "excel.csv":
        text_file(saved, Path(path).read_text("utf-8").replace(".", ","))
    results = run("pointaccuracy", PREDICTED=raster("second.tif", SECOND), POINTS=path)
    strata = FIRST * (1 - design)
    assert stehman(strata, cells, (TRUTH == SECOND)[cells]) == accuracy(results)
    assert "Warning" not in results["log"]


@pytest.mark.parametrize("output", ["s.csv", "s.shp", "s.kml", "s.xlsx"])
def test_a_sample_that_is_drawn_straight_into_a_file(run, output):
    the_map = named("first.tif", FIRST, NAMES)
    saved = run("sampledesign", PREDICTED=the_map, SIZE=300, OUTPUT=output)["OUTPUT"]
    with pytest.raises(QgsProcessingException, match=r"0 are off the map.* 300 without a class"):
        run("pointaccuracy", PREDICTED=the_map, POINTS=saved)


@pytest.mark.parametrize("label", [lambda true: true, NAMES.__getitem__], ids=["codes", "names"])
@pytest.mark.parametrize("names", [NAMES, []], ids=["named", "bare"])
def test_a_designed_sample_follows_a_later_merge(run, names, label):
    the_map = named("first.tif", FIRST, names)
    layer, cells = designed(run, the_map, label=label if names else lambda true: true)
    table = text_file("t.csv", MERGE)
    expected = stehman(FIRST, cells, (MERGED[TRUTH] == MERGED[FIRST])[cells])
    for tables in ({}, {"REFERENCE_CLASSES": table}):
        inputs = {"PREDICTED": the_map, "POINTS": layer, "PREDICTED_CLASSES": table, **tables}
        assert expected == accuracy(run("pointaccuracy", **inputs))


@pytest.mark.parametrize("names", [NAMES, []], ids=["named", "bare"])
@pytest.mark.parametrize("table", [MERGE, "value,class\n1,3\n2,1\n3,3\n4,2\n"])
def test_a_sample_that_was_designed_on_merged_classes(run, names, table):
    inputs = {"PREDICTED_CLASSES": text_file("t.csv", table)}
    merged = np.array([0, *(int(row[-1]) for row in table.split()[1:])])
    the_map = named("first.tif", FIRST, names)
    layer, cells = designed(run, the_map, label=merged.__getitem__, **inputs)
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=layer, **inputs)
    right = (merged[TRUTH] == merged[FIRST])[cells]
    assert stehman(merged[FIRST], cells, right) == accuracy(results)


def test_a_designed_sample_judges_a_map_with_other_codes_in_another_crs(run):
    layer, cells = designed(run, named("first.tif", FIRST, NAMES), "s.shp")
    recoded = raster("second.tif", 5 - SECOND)
    warped = recoded.replace("second", "warped")
    dataset = gdal.Warp(warped, recoded, dstSRS="EPSG:3035", xRes=2, yRes=2, dstNodata=255)
    dataset.GetRasterBand(1).SetCategoryNames(["", *NAMES[:0:-1]])
    del dataset
    results = run("pointaccuracy", PREDICTED=warped, POINTS=layer)
    assert stehman(FIRST, cells, (TRUTH == SECOND)[cells]) == accuracy(results)


def test_a_partly_labelled_sample_says_what_it_lacks(run):
    count = iter(range(300))
    the_map = named("first.tif", FIRST, NAMES)
    layer, cells = designed(run, the_map, label=lambda true: true if next(count) < 200 else None)
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=layer)
    done = tuple(each[:200] for each in cells)
    assert stehman(FIRST, done, (TRUTH == FIRST)[done]) == accuracy(results)
    for stratum in range(1, 5):
        own = FIRST[cells] == stratum
        assert f"{NAMES[stratum]} ({own[200:].sum()} of {own.sum()})" in results["log"]


def test_a_designed_sample_judges_part_of_its_area(run):
    layer, cells = designed(run, raster("first.tif", FIRST))
    half = vector("half.gpkg", [box(0, 0, 120, 60)])
    results = run(
        "pointaccuracy", PREDICTED=raster("b.tif", SECOND), POINTS=layer, AREA=half, CLASSES=MEMORY
    )
    inside = cells[0] < 60
    assert stehman(FIRST, cells, (TRUTH == SECOND)[cells] & inside, inside) == accuracy(results)
    assert sum(row["hectares"] for row in rows(results["CLASSES"])) == pytest.approx(72)


def test_a_sample_of_part_of_the_map_speaks_for_that_part(run):
    the_map = raster("first.tif", FIRST)
    layer, cells = designed(run, the_map, AREA=vector("half.gpkg", [box(0, 0, 120, 60)]))
    results = run("pointaccuracy", PREDICTED=the_map, POINTS=layer, CLASSES=MEMORY)
    assert stehman(FIRST[:60], cells, (TRUTH == FIRST)[cells]) == accuracy(results)
    assert sum(row["hectares"] for row in rows(results["CLASSES"])) == pytest.approx(72)
    assert "drawn from other land" in results["log"]


def test_a_stratum_whose_points_were_all_deleted_is_missed(run):
    the_map = raster("first.tif", FIRST)
    layer, _ = designed(run, the_map)
    layer.setSubsetString("stratum <> 2")
    assert run("pointaccuracy", PREDICTED=the_map, POINTS=layer)["ACCURACY"] is None


def test_samples_that_were_designed_apart_are_refused(run):
    points = points_at([0, 1, 2], [0] * 3, reference=[1] * 3, stratum=[1] * 3, str_ha=[5, 5, 9])
    with pytest.raises(QgsProcessingException, match="cannot be joined"):
        run("pointaccuracy", PREDICTED=raster("map.tif", FIRST), POINTS=points)


@pytest.mark.parametrize("output", ["s.gpkg", "s.csv"])
@pytest.mark.parametrize("classes", [["1", "01", "001"], ["NA", "=A1", "-"], ["0", "1.5", "a, b"]])
def test_odd_classes_come_back_as_they_went(run, classes, output):
    shapes = vector("m.gpkg", [box(0, 0, 1, 1), box(1, 0, 3, 1), box(3, 0, 9, 1)], code=classes)
    the_map = {"PREDICTED": shapes, "PREDICTED_FIELD": "code"}
    points = run("sampledesign", **the_map, SIZE=150, OUTPUT=output)["OUTPUT"]
    results = run("pointaccuracy", **the_map, POINTS=points, FIELD="stratum", CLASSES=MEMORY)
    assert (results["ACCURACY"], results["POINTS_USED"]) == (1, 150)
    assert sorted(row["percent"] for row in rows(results["CLASSES"])) == pytest.approx(
        [100 / 9, 200 / 9, 600 / 9]
    )


def test_among_several_maps_only_plain_strata_are_assumed():
    maps = [Raster(raster("second.tif", SECOND)), Raster(raster("first.tif", FIRST))]

    def sample_at(cells, name):
        points = read_points(points_at(*cells, name, reference=TRUTH[cells]))
        return read_sample(points, maps, MapSettings(), Runner())

    sample = sample_at(cells := stratified(FIRST, [100, 50, 50, 50]), "round.gpkg")
    gain = 1 * (TRUTH == FIRST)[cells] - (TRUTH == SECOND)[cells]
    right = sample.mapped == sample.true
    assert sample.strata.ratio(1 * right[1] - right[0]) == pytest.approx(
        stehman(FIRST, cells, gain)
    )
    with pytest.raises(Question, match="not spread in proportion"):
        sample_at(stratified(FIRST, [95, 60, 45, 55]), "other.gpkg")
