"""Polygon files, which are read in bulk and must give what QGIS shows."""

from pathlib import Path

import pytest
from osgeo import gdal, ogr
from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from map_agreement.algorithms import Polygons
from map_agreement.algorithms.io import vector_file
from map_agreement.plugin.compat import new_field
from map_agreement.plugin.inputs.vectors import VectorSnapshot
from support.files import box, raster, text_file, vector
from support.running import MEMORY, pairs, rows

SHAPES = [box(0, 0, 1, 1), "", box(1, 0, 3, 1), box(3, 0, 6, 1), box(6, 0, 10, 1)]
FIELDS = {
    "cover": ["Forêt", "Bog", None, "Bog", "01"],
    "code": [2**40, 1, None, 2, 1],
    "real": [1.0, 2.0, None, 2.0, 3.0],
    "year": [2020, 2020, 2021, 2020, 2021],
}


@pytest.fixture
def cells(run):
    def by_class(polygons, field):
        results = run(
            "balancedmatch",
            REFERENCE=raster("r.tif", [[1] * 10]),
            PREDICTED=polygons,
            PREDICTED_FIELD=field,
            PREDICTED_EMPTY="unknown",
            LEGENDS=1,
            MATRIX=MEMORY,
        )
        return {
            predicted and str(predicted): n
            for (_, predicted), n in pairs(results["MATRIX"]).items()
        }

    return by_class


@pytest.fixture
def never_one_by_one(monkeypatch):
    if hasattr(ogr.Layer, "GetArrowStreamAsNumPy"):
        monkeypatch.delattr(VectorSnapshot, "features")


@pytest.mark.parametrize("name", ["p.gpkg", "p.shp", "p.fgb"])
def test_values_nulls_and_filters(cells, never_one_by_one, name):
    options = {"layerCreationOptions": ["ENCODING=UTF-8"]} if name == "p.shp" else {}
    gdal.VectorTranslate(
        name,
        vector("all.gpkg", SHAPES, **FIELDS),
        where="year = 2021 or fid != 2" if name == "p.fgb" else None,
        **options,
    )
    layer = QgsVectorLayer(str(Path(name).resolve()))
    assert cells(layer, "cover") == {"Forêt": 1, None: 2, "Bog": 3, "1": 4}
    assert cells(layer, "code") == {str(2**40): 1, None: 2, "2": 3, "1": 4}
    assert cells(layer, "real") == {"1": 1, None: 2, "2": 3, "3": 4}
    assert layer.setSubsetString('"year" = 2020')
    assert cells(layer, "cover") == {"Forêt": 1, "Bog": 3, None: 6}
    assert Polygons.read(name, "cover", filter="year = 2021").count == 2


@pytest.mark.parametrize("name", ["p.gpkg", "p.shp", "p.gdb"])
def test_many_features_and_fields_with_some_deleted(cells, never_one_by_one, monkeypatch, name):
    monkeypatch.setattr(vector_file, "BATCH_FEATURES", 2)
    others = {f"other{n}": [n] * 10 for n in range(140)}
    shapes = [box(n, 0, n + 1, 1) for n in range(10)]
    source = vector("all.gpkg", shapes, **others, code=[1, 1, 1, 2, 2, 3, 3, 3, 3, 4])
    gdal.VectorTranslate(name, source, format="OpenFileGDB" if name == "p.gdb" else None)
    layer = QgsVectorLayer(str(Path(name).resolve()))
    assert cells(layer, "code") == {"1": 3, "2": 2, "3": 4, "4": 1}
    assert layer.dataProvider().deleteFeatures([f.id() for f in layer.getFeatures("code = 2")])
    assert cells(layer, "code") == {"1": 3, None: 2, "3": 4, "4": 1}
    assert layer.setSubsetString("code > 1 AND other139 = 139")
    assert cells(layer, "code") == {None: 5, "3": 4, "4": 1}


def test_the_chosen_table_of_a_geopackage(cells, never_one_by_one):
    vector("p.gpkg", SHAPES[:1], layer="first", code=[1])
    path = vector("p.gpkg", SHAPES[2:3], layer="second", code=[2])
    assert cells(path, "code") == {"1": 1, None: 9}
    for part in ("layername=second", "layerid=1"):
        assert cells(f"{path}|{part}", "code") == {"2": 2, None: 8}


def test_a_shapefile_is_read_in_the_encoding_that_its_layer_has(cells):
    table = Path(vector("p.shp", SHAPES[:1], cover=["???"])).with_suffix(".dbf")
    table.write_bytes(table.read_bytes().replace(b"???", "Лес".encode("cp1251")))
    text_file("p.cpg", "CP1251")
    assert cells(str(Path("p.shp").resolve()), "cover") == {"Лес": 1, None: 9}
    Path("p.cpg").unlink()
    layer = QgsVectorLayer(str(Path("p.shp").resolve()))
    layer.setProviderEncoding("windows-1251")
    assert cells(layer, "cover") == {"Лес": 1, None: 9}


def test_what_only_qgis_knows_of_a_file_counts(run, cells):
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(vector("p.gpkg", SHAPES, **FIELDS)))
    layer.addExpressionField("year - 2019", new_field("age", int))
    assert cells(layer, "age") == {"1": 4, "2": 6}
    layer.selectByIds([4])
    both = raster("both.tif", [[1] * 10])
    for choice, expected in (((True,), 3), ((False, 1), 1), ((False,), 10)):
        area = QgsProcessingFeatureSourceDefinition(layer.id(), *choice)
        results = run("matchscore", REFERENCE=both, PREDICTED=both, AREA=area)
        assert results["CELLS_PREDICTED"] == expected
    layer.setSubsetString("SELECT * FROM shapes WHERE year = 2021")
    assert cells(layer, "year") == {"2021": 6, None: 4}


def test_a_file_s_invalid_polygons_are_skipped_only_on_request(run):
    bow_tie = (
        "POLYGON((500020 5000000,500060 4999980,500060 5000000,500020 4999980,500020 5000000))"
    )
    both, path = raster("r.tif", [[1] * 6] * 2), vector("p.gpkg", [box(0, 0, 2, 2), bow_tie])
    skipping = QgsProcessingFeatureSourceDefinition(path)
    skipping.flags = skipping.Flag.FlagOverrideDefaultGeometryCheck
    skipping.geometryCheck = QgsFeatureRequest.InvalidGeometryCheck.GeometrySkipInvalid
    for area, expected in ((path, 8), (skipping, 4)):
        assert (
            run("matchscore", REFERENCE=both, PREDICTED=both, AREA=area)["CELLS_PREDICTED"]
            == expected
        )


def kml(**folders):
    def placemark(shape):
        return f"<Placemark>{ogr.CreateGeometryFromWkt(shape).ExportToKML()}</Placemark>"

    body = "".join(
        f"<Folder><name>{name}</name>{''.join(map(placemark, shapes))}</Folder>"
        for name, shapes in folders.items()
    )
    return text_file(
        "a & b.kml",
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>',
    )


def test_a_kml_by_path_has_all_its_folders(run):
    path = kml(
        Pins=["POINT(1 0.5)"],
        Forest=["POLYGON((0 0,1 0,1 1,0 1,0 0))"],
        Water=["POLYGON((1 0,3 0,3 1,1 1,1 0))"],
    )
    placing = {"transform": (0, 1, 0, 1, 0, -1), "crs": "EPSG:4326"}
    names = ["", "Forest", "Water"]
    both = raster(
        "r.tif", [[1, 2, 2, 2]], "uint8", edit=lambda band: band.SetCategoryNames(names), **placing
    )
    maps = {"REFERENCE": both, "PREDICTED": both}
    results = run(
        "balancedmatch", REFERENCE=path, REFERENCE_FIELD="folder", PREDICTED=both, MATRIX=MEMORY
    )
    assert pairs(results["MATRIX"]) == {(1, 1): 1, (2, 2): 2}
    assert run("matchscore", **maps, AREA=path)["CELLS_PREDICTED"] == 3
    zones = rows(run("zones", **maps, ZONES=path, OUTPUT=MEMORY)["OUTPUT"])
    assert {row["folder"]: row["cells_predicted"] for row in zones}.items() >= {
        "Forest": 1,
        "Water": 2,
    }.items()
    assert run("matchscore", **maps, AREA=f"{path}|layername=Water")["CELLS_PREDICTED"] == 2
    assert Polygons.read(path, "folder").values == ("Pins", "Forest", "Water")
    with pytest.raises(QgsProcessingException, match=r"no class field.*folder"):
        run("balancedmatch", REFERENCE=path, PREDICTED=both)
