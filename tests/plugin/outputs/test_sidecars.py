"""Datasets of one stem share a style file, and none may be spoilt by it."""

from pathlib import Path

import pytest
from osgeo import gdal
from qgis.core import QgsVectorLayer

from support.files import CORNER, box, raster, text_file, vector
from support.running import legend

MATCH_LEGEND = ["Same class · 50.0%", "Differs · 50.0%"]


@pytest.fixture
def maps():
    return {"REFERENCE": raster("r.tif", [[1, 2]]), "PREDICTED": raster("p.tif", [[1, 1]])}


def labels(name):
    return list(legend(str(Path(name).resolve())))


def test_a_raster_beside_unstyled_polygons_is_styled_and_leaves_them_visible(run, maps):
    area = vector("flood.shp", [box(0, 0, 5, 3)])
    for tool in ("statusmap", "matchscore"):
        run(tool, **maps, AREA=area, OUTPUT="flood.tif")
    assert labels("flood.tif") == MATCH_LEGEND
    polygons = QgsVectorLayer(area)
    assert polygons.renderer().symbol().symbolLayer(0).layerType() == "SimpleFill"


def test_the_style_of_another_dataset_is_kept(run, maps):
    vector("flood.shp", [box(0, 0, 5, 3)])
    text_file("flood.qml", "<qgis/>")
    assert "No style is saved" in run("matchscore", **maps, OUTPUT="flood.tif")["log"]
    assert Path("flood.qml").read_text() == "<qgis/>"
    run("matchscore", **maps, OUTPUT="out.tif")
    run("hotspots", **maps, OUTPUT="out.shp")
    run("statusmap", **maps, OUTPUT="out.img")
    assert labels("out.tif") == MATCH_LEGEND


def test_no_style_lands_on_another_dataset(run, maps):
    run("matchscore", **maps, OUTPUT="r.img")
    run("hotspots", **maps, OUTPUT="p.shp")
    run("hotspots", **maps, OUTPUT="both.shp", POINTS="both.gpx")
    assert list(Path().glob("*.qml")) == []


def test_a_style_that_the_user_saved_or_edited_is_kept_under_another_name(run, maps):
    for _ in range(2):
        assert "kept" not in run("compare", **maps, OUTPUT="out.tif", MATRIX="out.csv")["log"]
    edited = Path("out.qml").read_bytes().replace(b"Differs", b"Wrong")
    for number, style in enumerate((edited, b"<qgis/>"), 1):
        Path("out.qml").write_bytes(style)
        log = run("matchscore", **maps, OUTPUT="out.tif")["log"]
        assert f"kept as “out.earlier-{number}.qml”" in log
        assert Path(f"out.earlier-{number}.qml").read_bytes() == style
        assert labels("out.tif") == MATCH_LEGEND


@pytest.mark.parametrize(
    ("output", "stale"),
    [
        ("out.png", "out.pgw"),
        ("out.png", "out.PGW"),
        ("out.png", "out.wld"),
        ("out.tif", "out.tfw"),
    ],
)
def test_an_old_world_file_does_not_move_a_raster(run, maps, output, stale):
    text_file(stale, "1\n0\n0\n-1\n7\n7\n")
    assert gdal.Open(run("matchscore", **maps, OUTPUT=output)["OUTPUT"]).GetGeoTransform() == CORNER
