"""No output replaces what an input is read from, however indirectly."""

from pathlib import Path

import pytest
from osgeo import gdal
from qgis.core import (
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
    QgsVirtualLayerDefinition,
)

from support.files import box, raster, text_file, vector
from support.running import rows, times_ten


def nested_mosaic(path):
    inner, outer = (str(Path(name).resolve()) for name in ("inner.vrt", "outer.vrt"))
    gdal.BuildVRT(inner, [path]).FlushCache()
    gdal.BuildVRT(outer, [inner]).FlushCache()
    return outer


def ogr_vrt(path):
    layer = f'<OGRVRTLayer name="shapes"><SrcDataSource>{path}</SrcDataSource></OGRVRTLayer>'
    return text_file("view.vrt", f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")


def filtered_by_a_query(path):
    vector(path, [box(0, 0, 2, 1)], layer="other")
    return QgsVectorLayer(f"{path}|layername=other|subset=SELECT * FROM shapes")


def embedding_query(path):
    query = QgsVirtualLayerDefinition()
    query.addSource("shapes", path, "ogr")
    return QgsVectorLayer(query.toString(), "query", "virtual")


def query_of_the_project(path):
    QgsProject.instance().addMapLayer(QgsVectorLayer(path, "shapes"))
    return QgsVectorLayer("?query=select * from shapes", "query", "virtual")


def joined(path):
    layer, join = QgsVectorLayer(vector("own.gpkg", [box(0, 0, 2, 1)])), QgsVectorLayerJoinInfo()
    join.setJoinLayer(QgsProject.instance().addMapLayer(QgsVectorLayer(path)))
    join.setJoinFieldName("fid")
    join.setTargetFieldName("fid")
    layer.addJoin(join)
    return layer


@pytest.mark.parametrize("through", [nested_mosaic, lambda path: times_ten(QgsRasterLayer(path))])
def test_rasters(run, through):
    stored = raster("stored.tif", [[1, 2]])
    with pytest.raises(QgsProcessingException, match="also an input"):
        run(
            "matchscore",
            REFERENCE=raster("r.tif", [[1, 2]]),
            PREDICTED=through(stored),
            OUTPUT=stored,
        )


@pytest.mark.parametrize(
    "through", [ogr_vrt, filtered_by_a_query, embedding_query, query_of_the_project, joined]
)
def test_tables(run, through):
    stored, both = vector("stored.gpkg", [box(0, 0, 2, 1)]), raster("r.tif", [[1, 2]])
    with pytest.raises(QgsProcessingException, match="also an input"):
        run(
            "balancedmatch",
            REFERENCE=both,
            PREDICTED=both,
            AREA=through(stored),
            MATRIX=f"{stored}|layername=shapes",
        )


@pytest.mark.parametrize("source", ["{}", "GPKG:{}:cover"])
def test_a_table_may_go_beside_the_raster_that_it_describes(run, source):
    path = str(Path("all.gpkg").resolve())
    gdal.Translate(path, raster("r.tif", [[1, 2]]), creationOptions=["RASTER_TABLE=cover"])
    layer = QgsRasterLayer(source.format(path))
    results = run(
        "balancedmatch", REFERENCE=layer, PREDICTED=layer, MATRIX=f"{path}|layername=matrix"
    )
    assert len(rows(results["MATRIX"])) == 2


def test_a_subdataset_behind_a_vrt(run):
    stored, plain = str(Path("a & b.nc").resolve()), raster("r.tif", [[1, 2]] * 2)
    gdal.Translate(stored, plain)
    gdal.Translate("view.vrt", f'NETCDF:"{stored}":Band1')
    with pytest.raises(QgsProcessingException, match="also an input"):
        run("matchscore", REFERENCE=plain, PREDICTED=Path("view.vrt").resolve(), OUTPUT=stored)


def test_the_files_that_come_with_a_shapefile(run):
    both = dict.fromkeys(("REFERENCE", "PREDICTED"), raster("r.tif", [[1, 2]]))
    gdal.VectorTranslate("t.dbf", text_file("t.csv", "value,class\n*,1\n"))
    with pytest.raises(QgsProcessingException, match="also an input"):
        run("hotspots", **both, REFERENCE_CLASSES=Path("t.dbf").resolve(), OUTPUT="t.shp")
    gdal.Translate("grid.sdat", both["REFERENCE"])
    with pytest.raises(QgsProcessingException, match="projection file of “grid"):
        run("hotspots", **both, OUTPUT="grid.shp")
    for _ in range(2):
        assert (
            run("supercells", INPUT=both["REFERENCE"], OUTPUT="x.asc", POLYGONS="x.shp")["COUNT"]
            == 1
        )
