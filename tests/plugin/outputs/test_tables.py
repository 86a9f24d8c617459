"""Tables keep their text, and the fields of the layers that they extend."""

import codecs
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from osgeo import gdal, ogr
from qgis.core import QgsRectangle, QgsVectorLayer

from support.files import UTM, box, named, raster, srs, vector
from support.running import memory_layer, rows


@pytest.fixture
def maps():
    return {"REFERENCE": raster("r.tif", [[1, 2]]), "PREDICTED": raster("p.tif", [[1, 1]])}


def zones(field, kind, values):
    layer = memory_layer([box(0, 0, 1, 1), box(1, 0, 2, 1)], values, field=kind)
    assert layer.dataProvider().renameAttributes({0: field})
    layer.updateFields()
    return layer


@pytest.mark.parametrize("ending", ["gpkg", "geojson"])
@pytest.mark.parametrize(
    ("field", "kind", "values"),
    [
        ("fid", "integer", [7, 7]),
        ("FID", "integer", [7, 9]),
        ("fid", "integer", [None, 1]),
        ("fid", "double", [1.5, 2.5]),
        ("fid", "string", ["a", "a"]),
        ("id", "integer", [7, 7]),
        ("geom", "string", ["a", "b"]),
    ],
)
def test_zones_keep_fields_that_a_format_has_a_use_for(run, maps, field, kind, values, ending):
    for _ in range(2):
        output = run("zones", **maps, ZONES=zones(field, kind, values), OUTPUT=f"out.{ending}")
    found = [(row[field], row["match"]) for row in rows(output["OUTPUT"])]
    assert found == list(zip(values, (1, 0)))


@pytest.mark.parametrize("ending", ["csv", "xlsx", "ods", "gpkg", "geojson", "shp"])
def test_accents(run, maps, ending):
    names = ["Forêt", "Łąka 森"]
    for _ in range(2):
        output = run("zones", **maps, ZONES=zones("nom", "string", names), OUTPUT=f"é/ż.{ending}")
    assert [row["nom"] for row in rows(output["OUTPUT"])] == names


def test_accents_in_the_names_of_tables(run, maps):
    tables = {
        "MATRIX": "ż.gpkg",
        "CLASSES": "ż.gpkg|layername=łąka",
        "SUMMARY": "ż.gpkg|layername=森",
    }
    for _ in range(2):
        results = run("balancedmatch", **maps, **tables)
    assert [len(rows(results[name])) for name in ("MATRIX", "CLASSES")] == [2, 2]


def test_a_csv_tells_excel_its_encoding_and_reads_back_as_a_class_table(run):
    cover = named("cover.tif", [[0, 1]], ["Forêt", "Pré"])
    run("classtable", INPUT=cover, OUTPUT="accents.csv")
    run("classtable", INPUT=raster("plain.tif", [[0, 1]]), OUTPUT="plain.csv")
    assert Path("accents.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"value,")
    assert Path("plain.csv").read_bytes().startswith(b"value,")
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), str(Path("plain.tif").resolve()))
    classes = run("balancedmatch", **both, REFERENCE_CLASSES="accents.csv", CLASSES="memory:")
    assert [row["label"] for row in rows(classes["CLASSES"])] == ["Forêt", "Pré"]


CUSTOM = "+proj=tmerc +lon_0={} +x_0=500000 +ellps=GRS80"
# This one cannot be written as WKT 1.
EQUAL_EARTH = "+proj=eqearth +lon_0=7 +ellps=GRS80"


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (UTM, UTM),
        (None, UTM),
        (UTM, None),
        (CUSTOM.format(14), CUSTOM.format(15)),
        (UTM, EQUAL_EARTH),
        (EQUAL_EARTH, UTM),
    ],
)
def test_a_merged_layer_is_a_whole_one(run, theirs, ours):
    project = vector("project.gpkg", [box(0, 0, 1, 1)], crs=theirs, layer="districts")
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), raster("r.tif", [[1, 2]], crs=ours))
    for count in (1, 2):
        parts = vector(f"{count}.gpkg", [box(n, 0, n + 1, 1) for n in range(count)], crs=ours)
        output = run("zones", **both, ZONES=parts, OUTPUT=f"{project}|layername=scores")["OUTPUT"]
    database = gdal.OpenEx(project, gdal.OF_VECTOR | gdal.OF_UPDATE)
    scores = database.GetLayerByName("scores")
    for layer, crs in ((database.GetLayerByName("districts"), theirs), (scores, ours)):
        assert not crs or layer.GetSpatialRef().ExportToProj4() == srs(crs).ExportToProj4()
    added = ogr.Feature(scores.GetLayerDefn())
    added.SetGeometry(ogr.CreateGeometryFromWkt(box(5, 0, 6, 1)))
    assert scores.CreateFeature(added) == ogr.OGRERR_NONE
    del layer, scores, database
    with closing(sqlite3.connect(project)) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        assert database.execute("SELECT count(*) FROM rtree_scores_geom").fetchall() == [(3,)]
        declared = "SELECT srs_id FROM gpkg_contents WHERE table_name = 'scores'"
        labels = {
            int.from_bytes(blob[4:8], "little", signed=True)
            for (blob,) in database.execute("SELECT geom FROM scores")
        }
        assert labels == set(database.execute(declared).fetchone())
    layer = QgsVectorLayer(output)
    near = layer.getFeatures(QgsRectangle(500_012, 4_999_992, 500_018, 4_999_998))
    assert (layer.featureCount(), [each.id() for each in near]) == (3, [2])


def test_a_style_that_the_user_stored_in_a_geopackage_stays_there(run, maps):
    inputs = {**maps, "ZONES": vector("z.gpkg", [box(0, 0, 2, 1)]), "OUTPUT": "it's.gpkg"}
    run("zones", **inputs)
    with closing(sqlite3.connect("it's.gpkg")) as database, database:
        database.execute("UPDATE layer_styles SET styleName = 'mine', styleQML = '<qgis/>'")
    for _ in range(2):
        output = run("zones", **inputs)["OUTPUT"]
    with closing(sqlite3.connect("it's.gpkg")) as database:
        styles = database.execute("SELECT styleName, useAsDefault FROM layer_styles").fetchall()
    assert styles == [("mine", 0), ("Map Agreement", 1)]
    layer = QgsVectorLayer(output)
    assert layer.renderer().type() == "graduatedSymbol"
