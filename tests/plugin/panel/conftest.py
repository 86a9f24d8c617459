import sys

import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRectangle
from qgis.gui import QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QHBoxLayout, QWidget

from support.clicking import Browser, add, choose_maps, settle
from support.files import UTM, named


@pytest.fixture
def browser():
    yield Browser()
    QDesktopServices.unsetUrlHandler("file")


@pytest.fixture
def window(run, browser, monkeypatch):
    """A map canvas beside the panel. An error in any slot fails the test."""
    from processing.gui import AlgorithmDialog, ParametersPanel
    from processing.tools import dataobjects

    from map_agreement.plugin.panel.panel import Panel

    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    for module in (AlgorithmDialog, ParametersPanel, dataobjects):
        monkeypatch.setattr(module, "iface", None)
    QgsProject.instance().clear()
    window = QWidget()
    window.canvas = QgsMapCanvas()
    window.canvas.setDestinationCrs(QgsCoordinateReferenceSystem(UTM))
    window.canvas.setFixedSize(400, 400)
    window.canvas.setExtent(QgsRectangle(0, 0, 1000, 1000))
    window.panel = Panel(window.canvas)
    layout = QHBoxLayout(window)
    layout.addWidget(window.canvas)
    layout.addWidget(window.panel)
    window.resize(800, 900)
    window.show()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    yield window
    window.panel.shut_down()
    settle()
    sip.delete(window.panel)
    sip.delete(window)
    if errors:
        raise errors[0]


@pytest.fixture
def panel(window):
    return window.panel


@pytest.fixture
def canvas(window):
    return window.canvas


@pytest.fixture
def paired(panel):
    """Two maps with different legends. By overlap, Cloud joins Forest and 9 of 12 cells agree."""
    survey = [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3]
    model = [3, 3, 4, 4, 5, 1, 1, 1, 2, 2, 2, 3]
    add(named("r.tif", survey, ["", "Forest", "Water", "Town"]), "survey")
    add(named("p.tif", model, ["", "Water", "Built", "Oak", "Pine", "Cloud"]), "model")
    choose_maps(panel, "survey", "model")
    return panel
