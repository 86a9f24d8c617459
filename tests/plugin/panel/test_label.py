"""The panel's Label page."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProject
from qgis.gui import QgsRubberBand
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QLabel

from support.clicking import (
    Key,
    add,
    answer,
    click,
    correct,
    open_tab,
    pick,
    press,
    texts,
    will_save_as,
)
from support.files import CORNER, named, vector
from support.running import MEMORY, load_results

NAMES = ["", "Bog", "Fen", "Cloud"]
# Bog in the west, cloud in the last two columns, and fen between.
MAP = np.repeat([[1] * 6 + [2] * 12 + [3] * 2], 10, axis=0)


def saved(path="sample.gpkg"):
    """The labels in the file, by the order of the points."""
    with closing(sqlite3.connect(path)) as database:
        (table,) = database.execute(
            "select table_name from gpkg_contents where data_type = 'features'"
        ).fetchone()
        return [row[0] for row in database.execute(f'select reference from "{table}" order by id')]


def outlines(canvas):
    return [each for each in canvas.scene().items() if isinstance(each, QgsRubberBand)]


def shown_layers():
    return {layer.name() for layer in QgsProject.instance().layerTreeRoot().checkedLayers()}


@pytest.fixture
def page(panel):
    add(named("imagery.tif", MAP, NAMES), "imagery")
    add(named("p.tif", MAP, NAMES), "model")
    pick(panel.setup.boxes["PREDICTED"], "model")
    correct(panel, 1, "Cloud", "No data")
    open_tab(panel, "Label")
    return panel.label


@pytest.fixture
def labelling(page):
    page.size.setValue(12)
    will_save_as("sample")
    click(page.draw)
    click(page.start)
    return page


def test_labels_give_the_stratified_estimate(labelling, canvas):
    assert [each.accessibleName() for each in labelling.labeller.buttons.values()] == [
        *("1   Bog", "2   Fen")
    ]
    right = {1: [], 2: []}
    for _ in range(12):
        (outline,) = outlines(canvas)
        cell, centre = outline.asGeometry().boundingBox(), canvas.center()
        assert [cell.width(), cell.height(), cell.xMinimum() % 10] == pytest.approx([10, 10, 0])
        assert cell.center().distance(centre) < 1e-6
        mapped = MAP[0, int(centre.x() - CORNER[0]) // 10]
        # The first point of each class is wrong.
        right[mapped].append(bool(right[mapped]))
        press([Key.Key_1, Key.Key_2][(mapped - 1) ^ (not right[mapped][-1])])
    assert "All points are labelled" in labelling.labeller.position.text()
    click(labelling.estimate)
    bog, fen = np.mean(right[1]), np.mean(right[2])
    assert f"{bog / 3 + fen * 2 / 3:.1%} ±" in labelling.accuracy.text()
    assert texts(labelling.classes)[0][1].startswith(f"{0.6 * bog + 1.2 * (1 - fen):.1f} ±")


def test_each_label_is_in_the_file_at_once(labelling, canvas):
    labeller = labelling.labeller
    press(Key.Key_2)
    assert saved()[:2] == ["2", None]
    click(labeller.skip)
    click(labeller.buttons["1"])
    canvas.setFocus()
    press(Key.Key_1, Key.Key_Left)
    assert labeller.position.text() == "Point 4 is labelled Bog."
    press(Key.Key_2, Key.Key_Left, Key.Key_Left, Key.Key_Backspace)
    assert saved()[:5] == ["2", None, None, "2", None]
    assert labeller.count.text() == "2 of 12 labelled"
    click(labelling.stop)
    press(Key.Key_1)
    click(labelling.start)
    assert labelling.labeller.position.text().startswith("Point 2:")


def test_a_class_that_the_map_lacks_can_be_typed(labelling):
    for text in ("Bare 1", "fen"):
        labelling.labeller.other.setFocus()
        QTest.keyClicks(labelling.labeller.other, text)
        press(Key.Key_Return)
    press(Key.Key_3)
    assert saved()[:4] == ["Bare 1", "2", "Bare 1", None]


def test_the_mapped_class_is_hidden_while_labelling(labelling, panel, canvas):
    assert shown_layers() == {"imagery"}
    notes = [each.text() for each in labelling.findChildren(QLabel) if each.isVisible()]
    assert not [text for text in notes if "Bog" in text or "Fen" in text]
    open_tab(panel, "Explore")
    assert shown_layers() == {"imagery", "model", "sample"}
    assert not outlines(canvas)
    assert canvas.center().x() == pytest.approx(500)


def test_an_earlier_sample_is_never_overwritten(labelling, panel):
    press(Key.Key_1)
    click(labelling.stop)
    will_save_as("sample.gpkg")
    click(labelling.draw)
    assert "Choose a new name" in panel.status.message.text()
    assert saved()[0] == "1"


def test_a_temporary_sample_is_saved_first(page, panel):
    load_results("sampledesign", PREDICTED="p.tif", SIZE=9, MINIMUM=2, OUTPUT=MEMORY)
    (layer,) = page.samples.layers()
    pick(page.samples, layer.name())
    click(page.start)
    assert page.labeller is None
    will_save_as("kept.gpkg")
    answer(panel, "Save it and start…")
    assert page.labeller.buttons["3"].accessibleName() == "3   Cloud"
    press(Key.Key_3)
    assert saved("kept.gpkg")[:2] == ["3", None]


def test_plain_points_with_a_numeric_field(page, panel, canvas):
    points = [f"POINT({CORNER[0] + x} {CORNER[3] - 5})" for x in (5, 95)]
    add(vector("own.gpkg", points, id=[2, 1], Reference=[1, None]), "own")
    pick(page.samples, "own")
    click(page.start)
    assert canvas.center().x() == pytest.approx(CORNER[0] + 95)
    for text in ("Fen", "2"):
        page.labeller.other.setFocus()
        QTest.keyClicks(page.labeller.other, text)
        press(Key.Key_Return)
        assert ("holds numbers" in panel.status.message.text()) == (text == "Fen")
    assert saved("own.gpkg") == [2, 1]


@pytest.mark.parametrize("cause", ["unsaved edits", "read-only"])
def test_a_label_that_is_not_saved_is_reported_and_does_not_move_on(labelling, panel, cause):
    layer = labelling.labeller.sample.layer
    if cause == "unsaved edits":
        layer.startEditing()
        layer.deleteFeature(5)
    else:
        with closing(sqlite3.connect("sample.gpkg")) as database:
            database.execute(
                "create trigger locked before update on sample begin select raise(fail, 'no'); end"
            )
    press(Key.Key_1)
    assert cause in panel.status.message.text()
    assert labelling.labeller.position.text().startswith("Point 1:")
    assert not any(saved())


@pytest.mark.parametrize("way", ["remove", "close"])
def test_labelling_ends_with_its_layer(labelling, canvas, way):
    press(Key.Key_1)
    project = QgsProject.instance()
    project.removeMapLayer(labelling.labeller.sample.layer) if way == "remove" else project.clear()
    assert labelling.labeller is None and not outlines(canvas)
    assert not labelling.start.isEnabled()
    assert saved()[0] == "1"


def test_labelling_goes_on_in_a_reopened_project(labelling):
    press(Key.Key_1, Key.Key_2)
    project, path = QgsProject.instance(), str(Path("work.qgz").resolve())
    assert project.write(path) and project.read(path)
    click(labelling.start)
    assert labelling.labeller.position.text().startswith("Point 3:")
