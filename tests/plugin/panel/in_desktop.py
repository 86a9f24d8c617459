"""Run by the QGIS desktop for test_desktop.py. It writes what it sees to seen.json."""

import gc
import json
import os
import sys
import traceback
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QAction, QDockWidget, QShortcut

sys.path.append(os.environ["TESTS"])
from support import clicking

NAME = "map_agreement"
iface, project, seen = utils.iface, QgsProject.instance(), {"errors": []}
window, canvas = iface.mainWindow(), iface.mapCanvas()


def traces():
    clicking.settle()
    gc.collect()
    widgets = [each for kind in (QDockWidget, QShortcut) for each in window.findChildren(kind)]
    menus = [each.text() for each in iface.rasterMenu().actions() if not each.isSeparator()]
    return {
        "widgets": len(widgets),
        "actions": [e.text() for e in window.findChildren(QAction) if "Agreement p" in e.text()],
        "menus": menus,
        "buttons": len(iface.pluginToolBar().actions()),
        "canvas items": len(canvas.scene().items()),
        "provider": QgsApplication.processingRegistry().providerById("mapagreement") is not None,
    }


def load():
    assert utils.loadPlugin(NAME) and utils.startPlugin(NAME)
    return utils.plugins[NAME].desktop


def six_clicks(browser):
    desktop = load()
    for name in ("national", "global", "another"):
        clicking.add(f"{name}.tif", name)
    iface.pluginToolBar().show()
    window.insertToolBarBreak(iface.pluginToolBar())
    clicking.settle()
    clicking.click(iface.pluginToolBar().widgetForAction(desktop.toggle))  # 1
    clicking.choose_maps(desktop.panel, "national", "global")  # 2 to 5
    clicking.click(desktop.panel.setup.compare)  # 6
    seen["reports"] = browser.pages[:]
    clicking.click_cell(desktop.panel.explore.matrix, 0, 0)
    clicking.click(desktop.panel.explore.pyramid.make, wait=False)
    assert utils.unloadPlugin(NAME)
    seen["after a run"] = traces()


def the_example():
    project.clear()
    desktop = load()
    (menu,) = (e.menu() for e in iface.rasterMenu().actions() if e.text() == "Map Agreement")
    seen["menu"] = [action.text() for action in menu.actions()]
    desktop.example.trigger()
    clicking.settle()
    panel = desktop.panel
    clicking.correct(panel, 1, "Cloud", "No data")
    seen["example"] = clicking.compare(panel)
    clicking.open_tab(panel, "Label")
    clicking.will_save_as("sample.gpkg")
    clicking.click(panel.label.draw)
    clicking.click(panel.label.start)
    assert utils.unloadPlugin(NAME)
    seen["after labelling"] = traces()
    seen["shown"] = [layer.name() for layer in project.layerTreeRoot().checkedLayers()]
    # No slot of the panel may be left to answer these.
    assert project.write("work.qgz") and project.read("work.qgz")
    canvas.zoomToFullExtent()
    project.clear()


def main():
    sys.excepthook = lambda *error: seen["errors"].append(traceback.format_exception(*error))
    try:
        seen["before"] = traces()
        browser = clicking.Browser()
        six_clicks(browser)
        the_example()
    except Exception:
        seen["errors"].append(traceback.format_exc())
    Path("seen.json").write_text(json.dumps(seen))
    os._exit(0)


QTimer.singleShot(0, main)
