"""Bad input gets a message with its layer and cause, no traceback, and leaves nothing behind."""

import gc
import shutil
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from qgis.core import QgsProcessingException, QgsRasterLayer

from map_agreement.algorithms.io.reader import RasterFile
from support.files import box, cells_of, raster, text_file, vector
from support.running import Log


def truncated():
    path = Path(
        raster(
            "bad.tif",
            np.random.default_rng(0).integers(0, 9, (600, 600)),
            "uint8",
            options=["TILED=YES", "COMPRESS=DEFLATE"],
        )
    )
    path.write_bytes(path.read_bytes()[:60_000])
    return {"REFERENCE": str(path), "EXTENT": 1}


def truncated_polygons(name, part):
    path = Path(vector(name, [box(0, 0, 1 + n / 9000, 1) for n in range(5000)], code=[1] * 5000))
    cut = path.with_suffix(part)
    cut.write_bytes(cut.read_bytes()[: int(0.6 * cut.stat().st_size)])
    return {"REFERENCE": str(path), "REFERENCE_FIELD": "code"}


def geopackage_with_a_raster():
    gdal.Translate("bad.gpkg", raster("t.tif", [[1]]), creationOptions=["RASTER_TABLE=cover"])
    return {"MATRIX": "bad.gpkg|layername=fine", "CLASSES": "bad.gpkg|layername=Cover"}


def sharing_a_projection_file():
    vector("bad.shp", [box(0, 0, 2, 1)])
    return {"OUTPUT": "bad.asc"}


def mosaic_without_its_tile():
    gdal.BuildVRT("bad.vrt", [raster("tile.tif", [[1, 2]])]).FlushCache()
    layer = QgsRasterLayer(str(Path("bad.vrt").resolve()), "bad")
    Path("tile.tif").unlink()
    return {"PREDICTED": layer}


def needing_a_missing_grid():
    layer = QgsRasterLayer(
        raster("bad.tif", [[1]], transform=(14, 2, 0, 46, 0, -2), crs="EPSG:4326"), "bad"
    )
    layer.setCrs(type(layer.crs()).fromProj("+proj=longlat +ellps=intl +nadgrids=missing.gsb"))
    return {"PREDICTED": layer}


def web_map():
    return {
        "PREDICTED": QgsRasterLayer(
            f"type=xyz&url={Path.cwd().as_uri()}/{{z}}/{{x}}/{{y}}.png", "bad", "wms"
        )
    }


CASES = {
    "do not overlap": lambda: {"PREDICTED": raster("bad.tif", [[1]], transform=cells_of(10, 9000))},
    "not whole numbers, such as 0.25": lambda: {
        "PREDICTED": raster("bad.tif", [[1, 0.25]], "float32")
    },
    "has no CRS": lambda: {"PREDICTED": raster("bad.tif", [[1]], crs=None)},
    "cannot be transformed": needing_a_missing_grid,
    "cannot be read to its end": truncated,
    "cannot be read to its end .*tile": mosaic_without_its_tile,
    "read to its end": lambda: truncated_polygons("bad.shp", ".shp"),
    "to its end": lambda: truncated_polygons("bad.shp", ".dbf"),
    "truncated": lambda: truncated_polygons("bad.gpkg", ".gpkg"),
    "cannot be opened": lambda: {"PREDICTED": text_file("bad.tif", "II*")},
    "projection file": sharing_a_projection_file,
    "a raster or another part": geopackage_with_a_raster,
    "only a GeoPackage": lambda: {"MATRIX": text_file("bad.xlsx", "sheets") + "|layername=matrix"},
    "does not allow that name": lambda: {"MATRIX": "bad.gpkg|layername=layer_styles"},
    "more than 1,024 classes": lambda: {
        "REFERENCE": raster("bad.tif", np.arange(1025).reshape(25, 41)),
        "EXTENT": 1,
    },
    "no cell to score.*anywhere": lambda: {"REFERENCE": raster("bad.tif", [[9]], nodata=9)},
    "no cell to score.*wherever": lambda: {"PREDICTED": raster("bad.tif", [[9]], nodata=9)},
    "RGB image": lambda: {"PREDICTED": raster("bad.tif", np.ones((3, 2, 2)), "uint8")},
    "web map": web_map,
    "points, lines": lambda: {"REFERENCE": vector("bad.gpkg", ["LINESTRING(0 0,1 1)"])},
    "has no field “klass”.*fid, code": lambda: {
        "REFERENCE": vector("bad.gpkg", [box(0, 0, 2, 1)], code=[1]),
        "REFERENCE_FIELD": "klass",
    },
    "has no band 2": lambda: {"PREDICTED": raster("bad.tif", [[1]]), "PREDICTED_BAND": 2},
    "has no polygons": lambda: {"AREA": vector("bad.gpkg", [], kind=ogr.wkbPolygon)},
    "and “bad.gpkg” do not overlap": lambda: {"AREA": vector("bad.gpkg", [box(90, 90, 99, 99)])},
    "no header": lambda: {"REFERENCE_CLASSES": text_file("bad.csv", "from,to\n1,2\n")},
    "would merge": lambda: {"REFERENCE_CLASSES": text_file("bad.csv", "value,class\n1,2\n")},
    "the limit is": lambda: {"REFERENCE": raster("bad.tif", [[1]]), "CELL_SIZE": 1e-6},
    "also an input": lambda: {"PREDICTED": raster("bad.tif", [[1]]), "OUTPUT": "./bad.tif"},
    "also an input. ": lambda: {
        "REFERENCE_CLASSES": text_file("bad.csv", "value,class\n*,1\n"),
        "MATRIX": "bad.csv",
    },
    "is also an input": lambda: {
        "AREA": vector("bad.gpkg", [box(0, 0, 2, 1)]),
        "MATRIX": "ogr:dbname='bad.gpkg' table=\"shapes\"",
    },
    "Two outputs": lambda: {"MATRIX": "bad.gpkg", "CLASSES": "bad.gpkg"},
    "in that format": lambda: {"OUTPUT": "bad.jpg"},
    "in that format. ": lambda: {"REPORT": "bad.pdf"},
    "be written in that format": lambda: {"MATRIX": "bad.docx"},
}


def contents():
    return {
        path: path.is_file() and path.read_bytes()
        for path in Path().rglob("*")
        if not path.name.endswith(("-wal", "-shm", ".aux.xml"))
    }


def refusal(run, **changes):
    inputs = {"REFERENCE": raster("r.tif", [[1, 2]]), "PREDICTED": raster("p.tif", [[1, 2]])}
    outputs = {
        "OUTPUT": text_file("match.tif", "earlier"),
        "REPORT": "report.html",
        "MATRIX": "matrix.csv",
        "CLASSES": "classes.gpkg",
    }
    before = contents()
    with pytest.raises(QgsProcessingException) as raised:
        run("compare", **{**inputs, **outputs, **changes})
    assert "Traceback" not in str(raised.value)
    assert contents() == before
    return raised


@pytest.mark.parametrize("cause", CASES)
def test_bad_input(run, cause):
    raised = refusal(run, **CASES[cause]())
    assert raised.match(cause.strip(" ."))
    assert raised.match("bad")


def test_an_output_that_the_disk_cannot_hold(run):
    # Nearly the most cells that are allowed, and so refused unread on any disk under 90 TB.
    huge = str(Path("huge.vrt").resolve())
    gdal.GetDriverByName("VRT").Create(huge, 999_999, 999_999)
    with pytest.raises(QgsProcessingException, match="GB free"):
        run(
            "focalpyramid",
            REFERENCE=huge,
            PREDICTED=huge,
            SLICES="3-99",
            OUTPUT_F1="f1.tif",
        )
    assert [path.name for path in Path().iterdir() if "huge" not in path.name] == []


def test_a_full_disk_refuses_a_small_output_too(run, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
    assert refusal(run).match("match.tif.*GB free")


def test_a_cancelled_run_leaves_nothing(run):
    log = Log()
    log.progressChanged.connect(log.cancel)
    assert refusal(run, feedback=log).match("Cancelled")


@pytest.mark.parametrize(
    ("present", "cause"),
    [
        ("", r"unrelated.*classes 0, 2.*classes 1, 2.*name the present"),
        ("7", "neither map has"),
        ("2,wet", "“wet”, which neither"),
    ],
)
def test_an_unclear_presence_question(run, present, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        run(
            "confusionsurface",
            REFERENCE=raster("r.tif", [[0, 0, 2]]),
            PREDICTED=raster("p.tif", [[1, 1, 2]]),
            PRESENT=present,
        )


@pytest.mark.parametrize("points", ["go.gpx", "go.kml"])
def test_points_for_a_gps_need_a_crs(run, points):
    both = raster("r.tif", [[1, 2]], crs=None)
    with pytest.raises(QgsProcessingException, match="no CRS"):
        run("hotspots", REFERENCE=both, PREDICTED=both, POINTS=points)


def test_a_cell_size_that_is_no_number(run):
    assert refusal(run, CELL_SIZE=float("nan")).match("cell size is nan")


def test_measurements_are_not_disaggregated(run):
    with pytest.raises(QgsProcessingException, match=r"depth.tif.*Reclassify it first"):
        run("disaggregate", PREDICTED=raster("depth.tif", [[0.5]], "float32"), FACTOR=2)


def test_a_cancelled_run_lets_go_of_its_data(run):
    def open_rasters():
        gc.collect()
        return sum(issubclass(type(each), RasterFile) for each in gc.get_objects())

    log, before = Log(), open_rasters()
    log.progressChanged.connect(log.cancel)
    refusal(run, feedback=log)
    assert open_rasters() == before
