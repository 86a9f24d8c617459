"""The panel's Explore page, and runs that are cut short."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRectangle
from qgis.PyQt.QtWidgets import QGraphicsPixmapItem, QScrollArea

from map_agreement.plugin.panel.spotlight import LIGHT
from support.clicking import (
    Key,
    add,
    choose_maps,
    click,
    click_cell,
    compare,
    correct,
    open_tab,
    pick,
    press,
    settle,
    texts,
    tick_present,
    wait_until,
)
from support.files import CORNER, UTM, box, raster, text_file
from support.running import load_results, memory_layer

LEFT, TOP = CORNER[0], CORNER[3]


def layer_names():
    return [node.name() for node in QgsProject.instance().layerTreeRoot().findLayers()]


def pictures(canvas):
    return [each for each in canvas.scene().items() if isinstance(each, QGraphicsPixmapItem)]


def lit_cells(canvas):
    """Of the twelve cells in the maps' one row."""
    wait_until(lambda: pictures(canvas))
    image, to_pixels = canvas.grab().toImage(), canvas.getCoordinateTransform().transform
    places = (to_pixels(LEFT + 10 * cell + 5, TOP - 5) for cell in range(12))
    return [i for i, p in enumerate(places) if image.pixelColor(int(p.x()), int(p.y())) == LIGHT]


def test_a_cell_of_the_matrix_lights_up_its_places(paired, canvas):
    correct(paired, 1, "Cloud", "No data")
    tick_present(paired, 0, "Water")
    compare(paired)
    matrix, before = paired.explore.matrix, layer_names()
    assert texts(matrix) == [
        ["33.3", None, "8.3"],
        ["8.3", "16.7", None],
        [None, "8.3", "16.7"],
        ["8.3", None, None],
    ]
    canvas.setExtent(QgsRectangle(LEFT - 20, TOP - 80, LEFT + 140, TOP + 80))
    for cell, places in {(0, 0): [0, 1, 2, 3], (3, 0): [4], (0, 2): [11], (1, 1): [6, 7]}.items():
        click_cell(matrix, *cell)
        assert lit_cells(canvas) == places
    assert paired.explore.caption.text() == (
        "Water in the reference, Water in the prediction: 16.7% of the map, 0.02 ha."
    )
    canvas.zoomByFactor(1.5)
    matrix.selectColumn(1)
    assert lit_cells(canvas) == [6, 7, 8]
    assert layer_names() == before
    matrix.setFocus()
    press(Key.Key_Escape)
    assert not pictures(canvas)


def test_scores_of_an_earlier_set_up_say_so(paired):
    compare(paired)
    open_tab(paired, "Set up")
    correct(paired, 1, "Cloud", "No data")
    assert "earlier set-up" in paired.explore.status.text()
    compare(paired)
    assert "earlier" not in paired.explore.status.text()
    (group,) = QgsProject.instance().layerTreeRoot().findGroups()
    assert (group.name(), [node.name() for node in group.children()]) == (
        "model against survey",
        ["Match map"],
    )
    legend = dict(group.children()[0].layer().renderer().legendSymbologyItems())
    assert len(legend) == 3


@pytest.fixture
def patched(panel):
    """A model that is wrong in a large patch and in a small one."""
    reference = np.ones((80, 100), "uint8")
    reference[:, 50:] = 2
    predicted = reference.copy()
    predicted[10:40, 10:40], predicted[55:75, 70:90] = 2, 1
    add(raster("r.tif", reference), "r")
    add(raster("p.tif", predicted), "p")
    choose_maps(panel, "r", "p")
    open_tab(panel, "Explore")
    return panel


def test_the_slider_moves_through_the_levels(patched):
    pyramid = patched.explore.pyramid
    click(pyramid.make)
    layer = pyramid.layers.layer()
    pyramid.slider.setFocus()
    for band, window in enumerate([3, 7, 15, 31, 63, 63], 1):
        assert layer.renderer().usesBands() == [min(band, 5)]
        assert f"{window} × {window} cells" in pyramid.caption.text()
        press(Key.Key_Right)
    QgsProject.instance().removeMapLayer(layer)
    assert not pyramid.slider.isVisible()


def test_the_slider_takes_a_pyramid_by_class_from_the_toolbox(patched):
    maps = {"REFERENCE": "r.tif", "PREDICTED": "p.tif", "PRESENT": "1,2", "PER_CLASS": True}
    load_results("focalpyramid", **maps, SLICES="3,9", OUTPUT_F1=str(Path("f1.tif").resolve()))
    pyramid = patched.explore.pyramid
    (layer,) = pyramid.layers.layers()
    pick(pyramid.layers, layer.name())
    pick(pyramid.classes, "2")
    pyramid.slider.setFocus()
    press(Key.Key_End)
    assert layer.renderer().usesBands() == [4]


def test_a_click_on_a_hotspot_zooms_to_it(patched, canvas):
    canvas.setDestinationCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    hotspots = patched.explore.hotspots
    click(hotspots.find)
    assert [row[0] for row in texts(hotspots.table)] == ["#1  1 → 2", "#2  2 → 1"]
    for row, (x, y, size) in enumerate([(250, 250, 300), (800, 650, 200)]):
        click_cell(hotspots.table, row, 0)
        view = canvas.mapSettings().outputExtentToLayerExtent(
            hotspots.layers.layer(), canvas.extent()
        )
        assert [view.center().x(), view.center().y()] == pytest.approx([LEFT + x, TOP - y], abs=30)
        assert size < view.width() < 3 * size


def test_every_page_fits_a_narrow_dock(patched):
    compare(patched)
    click(patched.explore.hotspots.find)
    click(patched.explore.pyramid.make)
    QgsProject.instance().mapLayersByName("p")[0].setName("a_very_long_name_" * 8)
    patched.setup.more.setCollapsed(False)
    patched.setFixedWidth(240)
    for title in ("Set up", "Explore", "Label"):
        open_tab(patched, title)
        scroller = patched.tabs.currentWidget().findChild(QScrollArea)
        assert scroller.widget().width() <= scroller.viewport().width()


@pytest.fixture
def endless(panel):
    """Reading these legends takes far longer than any test."""
    text = f"""<VRTDataset rasterXSize="900000" rasterYSize="900000"><SRS>{UTM}</SRS>
        <GeoTransform>{LEFT},0.1,0,{TOP},0,-0.1</GeoTransform>
        <VRTRasterBand dataType="Byte" band="1"><ColorInterp>Palette</ColorInterp><ColorTable>
        <Entry c1="0" c2="0" c3="0" c4="255"/></ColorTable></VRTRasterBand></VRTDataset>"""
    shapes = [box(9 * index, 0, 9 * index + 8, 9000) for index in range(1000)] * 20
    QgsProject.instance().addMapLayer(memory_layer(shapes, ["a", "b"] * 10_000))
    add(text_file("huge.vrt", text), "huge")
    pick(panel.setup.boxes["REFERENCE"], "drawn")
    pick(panel.setup.boxes["PREDICTED"], "huge", wait=False)
    pick(panel.setup.boxes["REFERENCE_FIELD"], "Cover", wait=False)
    assert panel.status.progress.isVisible()
    return panel


@pytest.mark.parametrize("delay", [0, 20])
@pytest.mark.parametrize("way", ["cancel", "drawn", "huge", "close", "unload"])
def test_a_run_can_be_cut_short(endless, way, delay):
    project, turns = QgsProject.instance(), iter(range(delay + 1))
    wait_until(lambda: next(turns) == delay)
    if way == "cancel":
        click(endless.status.cancel)
    elif way == "close":
        project.clear()
    elif way == "unload":
        endless.session.runs.stop()
    else:
        project.removeMapLayer(project.mapLayersByName(way)[0])
    settle()
    assert not endless.status.isVisible()
    assert not texts(endless.setup.legends) and not endless.setup.compare.isEnabled()
