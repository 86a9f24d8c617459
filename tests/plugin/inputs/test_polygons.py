"""Polygon maps, study areas, class tables and points."""

import numpy as np
import openpyxl
import pytest
from osgeo import ogr, osr
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsRendererCategory,
    QgsVectorLayer,
)

from support.files import CORNER, UTM, box, raster, srs, text_file, vector
from support.running import MEMORY, memory_layer, pairs, rows

STRIPES = [[1, 1, 2, 2, 3, 3]] * 2
HOLED = f"({box(0, 0, 2, 2)[8:-1]},{box(0.2, 0.2, 0.8, 0.8)[8:-1]})"


@pytest.fixture
def against_stripes(run):
    def results(polygons, tool="balancedmatch", side="REFERENCE", **more):
        stripes = raster(
            "stripes.tif",
            STRIPES,
            "uint8",
            edit=lambda band: band.SetCategoryNames(["", "Bog", "Fen", "Open water"]),
        )
        return run(
            tool,
            **{
                "REFERENCE": stripes,
                "PREDICTED": stripes,
                side: polygons,
                "MATRIX": MEMORY,
                **more,
            },
        )

    return results


def test_text_classes_meet_category_names_whatever_their_case(against_stripes):
    layer = memory_layer(
        [box(0, 0, 2, 2), box(2, 0, 3, 2), box(3, 0, 4, 2), box(4, 0, 5, 2), ""],
        [" BOG ", "fen", None, "3", "Fen"],
    )
    assert pairs(against_stripes(layer, REFERENCE_FIELD="cover")["MATRIX"]) == {
        (1, 1): 4,
        (2, 2): 2,
        (3, 3): 2,
    }
    found = pairs(against_stripes(layer, side="PREDICTED", PREDICTED_FIELD="COVER")["MATRIX"])
    assert found == {(1, 1): 4, (2, 2): 2, (2, None): 2, (3, 3): 2, (3, None): 2}


def test_filters_and_unsaved_edits_count(against_stripes):
    layer = QgsVectorLayer(vector("p.gpkg", [box(0, 0, 2, 2), box(2, 0, 4, 2)], code=[1, 2]))
    layer.setSubsetString("code = 2")
    assert pairs(against_stripes(layer, REFERENCE_FIELD="code")["MATRIX"]) == {(2, 2): 4}
    layer.startEditing()
    layer.changeAttributeValue(2, 1, 7)
    assert pairs(against_stripes(layer, REFERENCE_FIELD="code", LEGENDS=1)["MATRIX"]) == {(7, 2): 4}
    layer.rollBack()


def test_only_selected_features_of_the_study_area(run):
    area = QgsProject.instance().addMapLayer(memory_layer([box(0, 0, 1, 1), box(2, 0, 5, 2)], "ab"))
    area.selectByIds([2])
    both = raster("r.tif", STRIPES)
    assert (
        run(
            "matchscore",
            REFERENCE=both,
            PREDICTED=both,
            AREA=QgsProcessingFeatureSourceDefinition(area.id(), True),
        )["CELLS_PREDICTED"]
        == 6
    )


def test_the_later_feature_wins_and_oddities_are_counted(against_stripes):
    layer = memory_layer(
        [box(0, 0, 4, 2), box(2, 0, 4, 2), box(2, 0, 3, 1), box(0.1, 0.1, 0.2, 0.2)],
        [1, 2, 2, 3],
        field="integer",
    )
    results = against_stripes(layer, REFERENCE_FIELD="Cover")
    assert pairs(results["MATRIX"]) == {(1, 1): 4, (2, 2): 4}
    assert "3 polygons overlap one of another class" in results["log"]
    assert "1 polygons cover no cell centre" in results["log"]


@pytest.mark.parametrize(
    ("kind", "shape", "cells"),
    [
        (
            "MultiPolygon",
            f"MULTIPOLYGON({HOLED},{box(4, 0, 6, 1)[7:]})",
            5,
        ),
        (
            "PolygonZ",
            box(0, 0, 2, 2)
            .replace("POLYGON", "POLYGON Z")
            .replace(",", " 9,")
            .replace("))", " 9))"),
            4,
        ),
        (
            "CurvePolygon",
            "CURVEPOLYGON(CIRCULARSTRING(500000 4999990,500020 4999990,500000 4999990))",
            4,
        ),
    ],
)
def test_kinds_of_polygon(against_stripes, kind, shape, cells):
    assert (
        against_stripes(memory_layer([shape], ["1"], kind), REFERENCE_FIELD="Cover")[
            "CELLS_PREDICTED"
        ]
        == cells
    )


def test_invalid_polygons_are_read_unless_they_are_to_be_skipped(against_stripes):
    x, y = CORNER[0], CORNER[3]
    bow_tie = (
        f"POLYGON(({x + 20} {y},{x + 60} {y - 20},{x + 60} {y},{x + 20} {y - 20},{x + 20} {y}))"
    )
    layer, checks = (
        memory_layer([box(0, 0, 2, 2), bow_tie], "11"),
        QgsFeatureRequest.InvalidGeometryCheck,
    )

    def cells(check):
        context = QgsProcessingContext()
        context.setInvalidGeometryCheck(check)
        return against_stripes(layer, REFERENCE_FIELD="Cover", context=context)["CELLS_PREDICTED"]

    assert (cells(checks.GeometrySkipInvalid), cells(checks.GeometryNoCheck)) == (4, 8)
    assert cells(checks.GeometryAbortOnInvalid) == 8


def test_a_shapefile_whose_crs_has_no_epsg_code(against_stripes):
    custom = "+proj=aea +lat_1=40.5 +lat_2=50.5 +lat_0=44 +lon_0=13.3 +datum=WGS84 +units=ft"
    shape = ogr.CreateGeometryFromWkt(box(2, 0, 5, 2))
    shape.Transform(osr.CoordinateTransformation(srs(UTM), srs(custom)))
    results = against_stripes(
        vector("p.shp", [shape.ExportToWkt()], custom, code=[2]), REFERENCE_FIELD="code"
    )
    assert pairs(results["MATRIX"]) == {(2, 2): 4, (2, 3): 2}


def test_polygons_without_a_field_are_present_and_their_gaps_absent(against_stripes):
    outline = vector("p.gpkg", [box(3, 0, 5, 2)], survey=["a"])
    with pytest.raises(QgsProcessingException, match=r"no class field.*fid, survey"):
        against_stripes(outline)
    with pytest.raises(
        QgsProcessingException, match=r"Only one of the maps has a class 0.*1 “Bog”, 2"
    ):
        against_stripes(outline, "confusionsurface")
    for tool in ("confusionsurface", "compare"):
        results = against_stripes(outline, tool, PRESENT="Open water")
        assert [results[name] for name in ("TP", "FP", "FN", "TN")] == [2, 2, 2, 6]
    assert results["MATCH"] == 8 / 12
    assert against_stripes(outline, "statusmap")["CELLS_PREDICTED"] == 12


@pytest.mark.parametrize(
    ("codes", "empty", "expected"),
    [
        ([2, 2], "", [4, 0, 2, 6]),
        ([2, 1], "", [4, 0, 0, 8]),
        ([2, 3], "", [4, 0, 0, 2]),
        ([2, 2], "unknown", [4, 0, 2, 0]),
    ],
)
def test_gaps_are_absent_where_they_hold_classes_that_the_polygons_never_show(
    against_stripes, codes, empty, expected
):
    polygons = vector("p.gpkg", [box(2, 0, 4, 2), box(0, 0, 1, 2)], code=codes)
    results = against_stripes(
        polygons, "confusionsurface", REFERENCE_FIELD="code", PRESENT="2", REFERENCE_EMPTY=empty
    )
    assert [results[name] for name in ("TP", "FP", "FN", "TN")] == expected


def test_two_polygon_maps_get_a_derived_or_a_given_cell_size(run):
    inputs = {
        "REFERENCE": vector("r.gpkg", [box(0, 0, 4, 2)]),
        "PREDICTED": vector("p.gpkg", [box(3, 0, 6, 2)]),
    }
    results = run("confusionsurface", **inputs)
    assert results["IOU"] == pytest.approx(1 / 6)
    assert "cells of 0.02 × 0.02 map units" in results["log"]
    assert run("confusionsurface", **inputs, CELL_SIZE=5)["TP"] == 8


def test_the_style_of_polygons_names_their_classes(run):
    layer = memory_layer([box(0, 0, 2, 2), box(2, 0, 4, 2), box(4, 0, 5, 2)], ["PFO", "Pem", "PEM"])
    layer.setRenderer(
        QgsCategorizedSymbolRenderer(
            "Cover",
            [QgsRendererCategory("PFO", QgsFillSymbol.createSimple({"color": "#102030"}), "Swamp")],
        )
    )
    table = rows(run("classtable", INPUT=layer, FIELD="cover", OUTPUT=MEMORY)["OUTPUT"])
    assert [(row["value"], row["label"], row["count"]) for row in table] == [
        ("Pem", "", 2),
        ("PFO", "Swamp", 1),
    ]
    assert table[1]["color"] == "#102030"


def workbook(lines):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    book.save("classes.xlsx")
    return "classes.xlsx"


@pytest.mark.parametrize(
    "table",
    [
        lambda: text_file("classes.csv", "My legend\n\nCLASS;Value\n10;1-2\n;\n30;3\n"),
        lambda: text_file("classes.txt", "value\tclass\n1..2\t10\n3\t30\n"),
        lambda: QgsVectorLayer(text_file("classes.csv", "My legend\nvalue,class\n1..2,10\n3,30\n")),
        lambda: workbook([["value", "class"], [1, 10], [2, 10], [3, 30]]),
        lambda: workbook(
            [["My legend"], [], [None, "Class", "VALUE"], [None, 10.0, "1-2"], [], [None, 30, 3]]
        ),
        lambda: vector(
            "classes.gpkg",
            ["", ""],
            kind=ogr.wkbNone,
            **{"Value": ["<3", "*"], "Class": [10.0, 30.0]},
        ),
    ],
)
def test_class_tables_as_people_save_them(run, table):
    both = raster("r.tif", STRIPES)
    results = run(
        "balancedmatch",
        REFERENCE=both,
        PREDICTED=both,
        REFERENCE_CLASSES=table(),
        LEGENDS=1,
        MATRIX=MEMORY,
    )
    assert pairs(results["MATRIX"]) == {(10, 1): 4, (10, 2): 4, (30, 3): 4}


def test_zones_keep_their_fields_and_get_nulls_where_nothing_is_scored(run):
    zones = vector("z.gpkg", [box(0, 0, 3, 2), box(50, 50, 60, 60)], Match=["old", "older"])
    inputs = {"REFERENCE": raster("r.tif", STRIPES), "PREDICTED": raster("p.tif", np.ones((2, 6)))}
    for output in (MEMORY, "scores.gpkg"):
        found = rows(run("zones", **inputs, ZONES=zones, OUTPUT=output)["OUTPUT"])
        assert [(row["Match_in"], row["match"], row["cells_predicted"]) for row in found] == [
            ("old", 4 / 6, 6),
            ("older", None, 0),
        ]


def test_text_classes_keep_their_spelling(run):
    maps = [
        memory_layer([box(0, 0, 2, 2), box(2, 0, 3, 2)], names)
        for names in (["Bog", "Fen"], ["BOG", "bog"])
    ]
    fields = {"REFERENCE_FIELD": "Cover", "PREDICTED_FIELD": "Cover", "CELL_SIZE": 10}
    results = run("balancedmatch", REFERENCE=maps[0], PREDICTED=maps[1], **fields, MATRIX=MEMORY)
    assert pairs(results["MATRIX"]) == {("Bog", "Bog"): 4, ("Fen", "Bog"): 2}


def test_two_polygon_maps_may_take_the_predictions_crs(run):
    square = "POLYGON((15 45,15.01 45,15.01 45.01,15 45.01,15 45))"
    reference = vector("r.gpkg", [square], crs="EPSG:4326")
    predicted = vector("p.gpkg", [box(0, 1600, 50, 1700)])
    log = run(
        "matchscore", REFERENCE=reference, PREDICTED=predicted, GRID=2, CELL_SIZE=10, RESAMPLING=1
    )["log"]
    assert "cells of 10 × 10 map units, in WGS 84 / UTM zone 33N" in log
    assert "“p.gpkg” is read at cell centres" in log


def test_a_geopackage_without_a_crs_is_not_in_degrees(run):
    results = run(
        "balancedmatch",
        REFERENCE=vector("r.gpkg", [box(0, 0, 2, 1)], crs=None),
        PREDICTED=raster("p.tif", [[1, 1]], crs=None),
        MATRIX=MEMORY,
    )
    assert [(row["cells"], row["hectares"]) for row in rows(results["MATRIX"])] == [(2, None)]
