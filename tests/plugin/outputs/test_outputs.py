"""Files, formats, styles, and text that must stay text."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from osgeo import gdal, ogr
from qgis.core import QgsProcessingException, QgsRasterLayer, QgsVectorLayer

from support.files import box, raster, read, text_file, vector
from support.running import MEMORY, legend, load_results, pairs, rows


@pytest.fixture
def maps():
    return {
        "REFERENCE": raster("r.tif", [[0, 1, 1, 2, 9]] * 3, nodata=9),
        "PREDICTED": raster("p.tif", [[0, 1, 2, 0, 1]] * 3),
    }


def test_outputs_that_are_not_asked_for_are_not_written(run, maps):
    results = run("compare", **maps)
    assert {path.name[:5] for path in Path().iterdir()} == {"r.tif", "p.tif"}
    assert {type(value) for name, value in results.items() if name != "log"} == {
        int,
        float,
        type(None),
    }
    assert "Resolution ceiling: null, since" in results["log"]


def test_the_summary_lists_each_score_with_its_meaning(run, maps):
    results = run("matchscore", **maps, SUMMARY=MEMORY)
    summary = rows(results["SUMMARY"])
    assert {row["measure"]: row["value"] for row in summary}["match"] == 0.5
    assert all(
        results[row["measure"].upper()] == row["value"] and row["meaning"] for row in summary
    )


def test_a_raster_is_styled_when_loaded_and_when_opened_later(run, maps):
    layers = load_results("matchscore", **maps, OUTPUT=MEMORY)
    (loaded,) = layers.values()
    for layer in (loaded, QgsRasterLayer(loaded.source())):
        assert list(legend(layer)) == ["Same class · 50.0%", "Differs · 50.0%"]
    status = legend(run("statusmap", **maps, OUTPUT="status.tif")["OUTPUT"])
    assert {label: color.alpha() for label, color in status.items()} == {
        "Predicted · 100.0%": 255,
        "Outside": 0,
    }


def test_overwriting_replaces_stale_sidecars(run, maps):
    run("statusmap", **maps, OUTPUT="out.tif")
    gdal.Open("out.tif").BuildOverviews("NEAREST", [2])
    run("matchscore", **maps, OUTPUT="out.tif")
    assert not Path("out.tif.ovr").exists()
    assert "Differs · 50.0%" in legend(str(Path("out.tif").resolve()))


@pytest.mark.parametrize(
    ("extension", "driver"),
    [("TIF", "GTiff"), ("img", "HFA"), ("asc", "AAIGrid"), ("png", "PNG"), ("nc", "netCDF")],
)
def test_raster_formats(run, maps, extension, driver):
    output = run("matchscore", **maps, OUTPUT=f"new folder é/match.{extension}")["OUTPUT"]
    written = gdal.Open(output)
    assert written.GetDriver().ShortName == driver
    assert written.ReadAsArray().tolist() == [[1, 1, 0, 0, 255]] * 3
    assert written.GetRasterBand(1).GetNoDataValue() == 255
    assert written.GetGeoTransform() == gdal.Open(maps["REFERENCE"]).GetGeoTransform()
    assert all(path.name.startswith("match.") for path in Path("new folder é").iterdir())


@pytest.mark.parametrize("extension", ["csv", "xlsx", "ods", "gpkg", "geojson"])
def test_table_formats(run, maps, extension):
    output = run("balancedmatch", **maps, MATRIX=f"matrix.{extension}")["MATRIX"]
    assert [
        (int(row["reference"]), int(row["predicted"]), int(row["cells"])) for row in rows(output)
    ] == [(0, 0, 3), (1, 1, 3), (1, 2, 3), (2, 0, 3)]


@pytest.mark.parametrize(
    ("polygons", "points"), [("gpkg", "gpx"), ("shp", "kml"), ("geojson", "csv"), ("fgb", "gml")]
)
def test_vector_formats(run, maps, polygons, points):
    results = run("hotspots", **maps, WINDOW=1, OUTPUT=f"hot.{polygons}", POINTS=f"go.{points}")
    (area,), (spot,) = (
        QgsVectorLayer(results[name]).getFeatures() for name in ("OUTPUT", "POINTS")
    )
    assert area.geometry().area() == pytest.approx(600)
    assert spot.geometry().asPoint().x() == pytest.approx(
        15.0003 if points in ("gpx", "kml") else 500_025, abs=1e-4
    )


def test_a_geopackage_keeps_its_other_layers_and_each_layer_its_own_style(run, maps):
    project = vector("project.gpkg", [box(0, 0, 5, 3)], layer="districts")
    for _ in range(2):
        scored = run(
            "zones",
            **maps,
            ZONES=f"{project}|layername=districts",
            OUTPUT=f"ogr:dbname='{project}' table=\"scores\" (geom)",
        )["OUTPUT"]
        tables = run(
            "balancedmatch",
            **maps,
            MATRIX=project,
            CLASSES=f"ogr:dbname='{project}' table=\"classes\"",
        )
    database = ogr.Open(project)
    assert {layer.GetName(): len(layer) for layer in database} == {
        "districts": 1,
        "scores": 1,
        "project": 4,
        "classes": 3,
        "layer_styles": 1,
    }
    assert sum(pairs(tables["MATRIX"]).values()) == 12
    layers = [QgsVectorLayer(source) for source in (scored, f"{project}|layername=districts")]
    assert [layer.renderer().type() for layer in layers] == ["graduatedSymbol", "singleSymbol"]


@pytest.mark.parametrize("output", [MEMORY, "zones.gpkg", "zones.shp"])
def test_zones_are_loaded_with_their_style(run, maps, output):
    (layer,) = load_results(
        "zones", **maps, ZONES=vector("z.gpkg", [box(0, 0, 5, 3)]), OUTPUT=output
    ).values()
    assert layer.renderer().classAttribute() == "match"


def test_pyramid_bands_are_named_and_share_one_ramp(run, maps):
    pyramid = run("focalpyramid", **maps, PRESENT="1,2", SLICES=[1, 3], OUTPUT_F1="f1.tif")[
        "OUTPUT_F1"
    ]
    (name, piece), whole = (
        *load_results("pyramidslice", INPUT=pyramid, WINDOW=3, OUTPUT=MEMORY).items(),
        QgsRasterLayer(pyramid),
    )
    assert name == "F1, 3 × 3 cells (30 m): f1.tif"
    assert "F1, 3 × 3 cells (30 m)" in whole.bandName(2)
    for layer in (piece, whole):
        assert (layer.renderer().classificationMin(), layer.renderer().classificationMax()) == (
            0,
            1,
        )


@pytest.mark.parametrize(("classes", "most_rows"), [(4, 16), (40, 3 * 39 + 2)])
def test_the_class_legend_stays_short_and_colours_every_cell(run, classes, most_rows):
    reference, predicted = np.indices((classes, classes))
    output = run(
        "confusionsurface",
        REFERENCE=raster("r.tif", reference),
        PREDICTED=raster("p.tif", predicted),
        PRESENT=">0",
        OUTPUT_CLASSES=MEMORY,
    )["OUTPUT_CLASSES"]
    layer = QgsRasterLayer(output)
    assert len(legend(layer)) == most_rows
    image = layer.renderer().block(1, layer.extent(), classes, classes).image()
    colors = np.array(
        [[image.pixelColor(col, row).name() for col in range(classes)] for row in range(classes)]
    )
    assert (colors == "#6e6e6e").tolist() == (
        (reference != predicted) & (reference * predicted > 0)
    ).tolist()
    assert len({colors[0, 0], colors[1, 1], colors[0, 1], colors[1, 0]}) == 4


def test_without_a_presence_question_the_surface_is_class_by_class(run):
    results = run(
        "confusionsurface",
        REFERENCE=raster("r.tif", [[1, 2]]),
        PREDICTED=raster("p.tif", [[2, 1]]),
        OUTPUT=MEMORY,
        MATRIX=MEMORY,
    )
    assert results["PRECISION"] is results["TP"] is None
    assert read(results["OUTPUT"]).tolist() == [[row["code"] for row in rows(results["MATRIX"])]]
    assert "class by class" in results["log"]
    assert "presence scores are undefined" in results["log"]


def test_labels_stay_text(run, maps):
    labels = ["=1+1", '<script>alert("x")</script>', "{{ 7*7 }} & {x}"]
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [("value", "class", "label"), *((k, k, label) for k, label in enumerate(labels))]
        )
    inputs = {**maps, "REFERENCE_CLASSES": "t.csv"}
    run(
        "compare",
        **inputs,
        REPORT="report.html",
        JSON="report.json",
        CLASSES="classes.xlsx",
        MATRIX="matrix.csv",
    )
    page = Path("report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "{{ 7*7 }} &amp; {x}" in page
    assert [
        row["label"] for row in json.loads(Path("report.json").read_text())["classes"]
    ] == labels
    cells = openpyxl.load_workbook("classes.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(label, "s") for label in labels]
    assert "'=1+1" in Path("matrix.csv").read_text() and ",=" not in Path("matrix.csv").read_text()
    styled = legend(run("confusionsurface", **inputs, OUTPUT_CLASSES=MEMORY)["OUTPUT_CLASSES"])
    assert f"{labels[1]}: agree (TP) · 25.0%" in styled


@pytest.mark.parametrize("tool", ["compare", "focalpyramid"])
def test_reports_stand_alone_and_name_no_folder(run, maps, tool, tmp_path):
    page = Path(
        run(
            tool,
            **maps,
            PREDICTED_CLASSES=text_file("t.csv", "value,class\n>5,1\n2,\n1,1\n"),
            REPORT=MEMORY,
        )["REPORT"]
    ).read_text()
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert (
        "data:image/png" in page and "http" not in page.replace("http-equiv", "").split("base64")[0]
    )
    assert "r.tif" in page and "&gt;5 → 1" in page and tmp_path.name not in page
    assert not re.search(r"\b(nan|None)\b", re.sub(r"base64,[^\"]*", "", page))


def test_the_json_has_a_format_version_and_the_numbers_of_the_run(run, maps):
    results = run("compare", **maps, JSON="out.json", MATRIX=MEMORY)
    document = json.loads(Path("out.json").read_text())
    assert document["format_version"] == 1
    assert document["scores"] == {name: results[name.upper()] for name in document["scores"]}
    assert document["matrix"] == rows(results["MATRIX"])
    assert (document["grid"]["width"], document["inputs"]["reference"]["source"]) == (5, "r.tif")


@pytest.mark.parametrize(
    ("dtype", "values"), [("uint8", [0, 255]), ("int16", [-32767, 0]), ("uint16", [0, 65535])]
)
def test_netcdf_takes_no_class_for_its_fill_value(run, dtype, values):
    written = gdal.Open(
        run("disaggregate", PREDICTED=raster("p.tif", [values], dtype), FACTOR=1, OUTPUT="out.nc")[
            "OUTPUT"
        ]
    )
    assert written.ReadAsArray().tolist() == [values]
    assert written.GetRasterBand(1).GetNoDataValue() not in values


@pytest.mark.parametrize("extension", ["tif", "asc", "png"])
def test_a_crs_without_an_old_style_definition(run, extension):
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), raster("r.tif", [[1, 2]] * 2, crs="EPSG:8857"))
    written = gdal.Open(run("matchscore", **both, OUTPUT=f"out.{extension}")["OUTPUT"])
    assert written.GetSpatialRef().ExportToProj4().startswith("+proj=eqearth")


@pytest.mark.parametrize("extension", ["img", "nc"])
def test_a_format_that_cannot_hold_such_a_crs(run, extension):
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), raster("r.tif", [[1, 2]] * 2, crs="EPSG:8857"))
    with pytest.raises(QgsProcessingException, match="cannot hold this CRS"):
        run("matchscore", **both, OUTPUT=f"out.{extension}")


def test_only_temporary_scores_are_packed_in_a_way_that_some_programs_cannot_read(run, maps):
    kept, temporary = (
        gdal.Open(
            run("focalpyramid", **maps, PRESENT="1", SLICES=[1, 3], OUTPUT_F1=path)["OUTPUT_F1"]
        )
        for path in ("f1.tif", MEMORY)
    )
    packing = [each.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") for each in (kept, temporary)]
    assert packing == ["DEFLATE", "ZSTD"]
    np.testing.assert_array_equal(kept.ReadAsArray(), temporary.ReadAsArray())


def test_each_table_of_a_new_geopackage_opens_as_itself(run, maps):
    for plain, other in (("MATRIX", "CLASSES"), ("CLASSES", "MATRIX")):
        outputs = {plain: f"{plain}.gpkg", other: f"{plain}.gpkg|layername=other"}
        results = run("balancedmatch", **maps, **outputs)
        assert [len(rows(results[name])) for name in ("MATRIX", "CLASSES")] == [4, 3]


@pytest.mark.parametrize(
    "stem", ["gpkg_results", "(draft) scores", "layer_styles", "ogr_empty_table"]
)
def test_a_geopackage_may_have_a_name_that_its_table_may_not(run, maps, stem):
    for _ in range(2):
        assert len(rows(run("balancedmatch", **maps, MATRIX=f"{stem}.gpkg")["MATRIX"])) == 4
