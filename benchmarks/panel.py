"""Time the panel from click to result: `scripts/with-qgis -m benchmarks.panel A.tif B.tif`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QCoreApplication

from scripts.headless import processing_with_plugin


def time_clicks(panel: Any, maps: list[Any]) -> None:
    explore = panel.explore
    panel.session.update(open_report=False)
    clicks: dict[str, Callable[[], object]] = {
        "Pair the legends": lambda: panel.setup.choose_maps(*maps),
        "Compare": panel.setup.compare.click,
        "First cell of the matrix": lambda: explore.matrix.setCurrentCell(0, 0),
        "Hotspots": explore.hotspots.find.click,
        "Pyramid": explore.pyramid.make.click,
    }
    for name, click in clicks.items():
        wall, processor = time.perf_counter(), time.process_time()
        click()
        while panel.session.runs.active:
            QCoreApplication.processEvents()
            time.sleep(0.005)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{name:<26}{wall:6.2f} s{processor:8.2f} s of CPU", panel.status.message.text())


def main(paths: list[str]) -> None:
    with processing_with_plugin():
        from map_agreement.plugin.panel.panel import Panel

        project, canvas = QgsProject.instance(), QgsMapCanvas()
        panel = Panel(canvas)
        time_clicks(panel, [project.addMapLayer(QgsRasterLayer(path, path)) for path in paths])
        panel.shut_down()
        sip.delete(panel)
        sip.delete(canvas)
        project.clear()


if __name__ == "__main__":
    main(sys.argv[1:])
