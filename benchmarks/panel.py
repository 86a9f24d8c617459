"""The panel from click to result, on a small and a large pair."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QCoreApplication

from scripts.headless import processing_with_plugin

from . import data
from .measure import print_header, print_row

CLICKS = "Pair the legends", "Compare", "First cell of the matrix", "Hotspots", "Pyramid"


def time_clicks(panel: Any, maps: list[Any]) -> Iterator[str]:
    """The seconds for each of `CLICKS`, or the message with which it ends."""
    explore = panel.explore
    panel.session.update(open_report=False)
    for click in (
        lambda: panel.setup.choose_maps(*maps),
        panel.setup.compare.click,
        lambda: explore.matrix.setCurrentCell(0, 0),
        explore.hotspots.find.click,
        explore.pyramid.make.click,
    ):
        start = time.perf_counter()
        click()
        while panel.session.runs.active:
            QCoreApplication.processEvents()
            time.sleep(0.005)
        yield panel.status.message.text() or f"{time.perf_counter() - start:.2f}"


def run(only: str) -> bool:
    print_header("The panel, in seconds", "Pair", *CLICKS)
    pairs = {"Land cover, 500²": data.land_cover(500), "Land cover, 5,000²": data.land_cover(5000)}
    with processing_with_plugin():
        from map_agreement.plugin.panel.panel import Panel

        project, canvas = QgsProject.instance(), QgsMapCanvas()
        panel = Panel(canvas)
        for name, paths in pairs.items():
            maps = [project.addMapLayer(QgsRasterLayer(path, path)) for path in paths.values()]
            print_row(name, *time_clicks(panel, maps))
            project.clear()
        panel.shut_down()
        sip.delete(panel)
        sip.delete(canvas)
    return True
