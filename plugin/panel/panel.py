"""The panel: three pages over one status bar."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtWidgets import QTabWidget, QWidget

from ...algorithms.frontend import tr
from .explore_page import ExplorePage
from .label_page import LabelPage
from .results import leave_out_of_saved_layers, leave_out_of_saved_tree
from .session import Session
from .setup_page import SetupPage
from .status_bar import StatusBar
from .widgets import Scroller, column


class Panel(QWidget):
    def __init__(self, canvas: Any) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.explore, self.label = ExplorePage(session, canvas), LabelPage(session, canvas)
        self.setup = SetupPage(session, self.explore.compare)
        self.tabs, self.status = QTabWidget(), StatusBar(session)
        pages: dict[str, QWidget] = {
            tr("Set up"): self.setup,
            tr("Explore"): self.explore,
            tr("Label"): self.label,
        }
        self._scrollers = []
        for title, page in pages.items():
            page.layout().addStretch()
            page.layout().setContentsMargins(4, 6, 4, 4)
            self._scrollers.append(Scroller(page))
            tab = QWidget()
            tab.setLayout(column(self._scrollers[-1], *[self.setup.footer] * (page is self.setup)))
            tab.layout().setContentsMargins(0, 0, 0, 0)
            self.tabs.addTab(tab, title)
        self.setLayout(column(self.tabs, self.status))
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.setFocusProxy(self.tabs)
        self.tabs.currentChanged.connect(self.leave_canvas)
        session.revealed.connect(self._reveal)
        QgsProject.instance().writeProject.connect(leave_out_of_saved_tree)
        QgsProject.instance().writeMapLayer.connect(leave_out_of_saved_layers)
        session.load()

    def sizeHint(self) -> QSize:
        return QSize(340, 600)

    def leave_canvas(self) -> None:
        """Take the spotlight and the labelling off the canvas."""
        self.explore.leave()
        self.label.leave()

    def shut_down(self) -> None:
        self.session.runs.stop()
        self.session.reset.emit()
        self.setup.tools.menu().close_dialogs()
        QgsProject.instance().writeProject.disconnect(leave_out_of_saved_tree)
        QgsProject.instance().writeMapLayer.disconnect(leave_out_of_saved_layers)

    def _reveal(self, widget: QWidget) -> None:
        # A result that comes in must not interrupt the labelling.
        if self.label.labeller and not self.label.isAncestorOf(widget):
            return
        for index, scroller in enumerate(self._scrollers):
            if scroller.isAncestorOf(widget):
                self.tabs.setCurrentIndex(index)
                scroller.reveal(widget)
