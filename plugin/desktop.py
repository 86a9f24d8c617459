"""What the plugin adds to QGIS's window: the dock, a toolbar button and a menu."""

from __future__ import annotations

from typing import Any

from qgis.gui import QgsDockWidget
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from ..algorithms.frontend import tr
from .manual import manual_page
from .panel.example import load_example
from .panel.panel import Panel
from .panel.widgets import open_file
from .tool import ICONS

TITLE = "Map Agreement"


class Desktop:
    """The panel is built when the dock is first shown, so that QGIS starts no slower."""

    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self.dock = QgsDockWidget(TITLE, iface.mainWindow())
        self.dock.setObjectName("MapAgreementPanel")
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.hide()

        self.toggle = QAction(
            QIcon(str(ICONS / "plugin.svg")), tr("Map Agreement panel"), self.dock
        )
        self.toggle.setObjectName("mapAgreementPanel")
        self.toggle.setCheckable(True)
        self.dock.setToggleVisibilityAction(self.toggle)
        self.dock.visibilityChanged.connect(self._follow_dock)
        self.toggle.triggered.connect(self._welcome)
        self.example = QAction(tr("Open the example"), self.dock)
        self.example.triggered.connect(self._open_example)
        self.tutorial = QAction(tr("Tutorial"), self.dock)
        self.tutorial.triggered.connect(lambda: open_file(manual_page("tutorial")))
        self._actions = self.toggle, self.example, self.tutorial
        for action in self._actions:
            iface.addPluginToRasterMenu(TITLE, action)
        iface.addToolBarIcon(self.toggle)
        iface.registerMainWindowAction(self.toggle, "")

    @property
    def panel(self) -> Panel:
        if self.dock.widget() is None:
            self._panel = Panel(self._iface.mapCanvas())
            self.dock.setWidget(self._panel)
        return self._panel

    def remove(self) -> None:
        self.dock.visibilityChanged.disconnect(self._follow_dock)
        if self.dock.widget():
            self.panel.shut_down()
        self._iface.unregisterMainWindowAction(self.toggle)
        self._iface.removeToolBarIcon(self.toggle)
        for action in self._actions:
            self._iface.removePluginRasterMenu(TITLE, action)
        self._iface.removeDockWidget(self.dock)
        # At once, since QGIS goes on to drop the modules that its slots need.
        sip.delete(self.dock)

    def _follow_dock(self, is_visible: bool) -> None:
        if is_visible:
            self.panel.show()
        elif self.dock.isHidden() and self.dock.widget():
            self.panel.leave_canvas()

    def _welcome(self, is_opened: bool) -> None:
        if is_opened:
            self.panel.setup.guess_maps(self._iface.layerTreeView().selectedLayers())
            self.panel.setFocus()

    def _open_example(self) -> None:
        # QGIS offers to save the open project, and the user may cancel.
        if self._iface.newProject(True):
            self.panel.tabs.setCurrentIndex(0)
            self.panel.setup.choose_maps(*load_example(self._iface.mapCanvas()))
            self.dock.setUserVisible(True)
