"""Small widgets for the pages. All of them can shrink, and take their colours from the theme."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from qgis.core import QgsIconUtils, QgsProject
from qgis.PyQt.QtCore import QPoint, QSize, Qt, QTimer, QUrl, pyqtSignal, pyqtSlot
from qgis.PyQt.QtGui import QColor, QDesktopServices, QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

MOST_TABLE_HEIGHT = 420
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def open_file(path: object) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


def literal(text: str) -> str:
    """The caption of a button or menu entry, in which & would mark a key."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """A tooltip that wraps, and shows any markup as text."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>")


def swatch(color: str, size: QSize = QSize(14, 14)) -> QIcon:
    pixmap = QPixmap(size)
    pixmap.fill(QColor(color or "transparent"))
    painter = QPainter(pixmap)
    painter.setPen(QColor("gray"))
    painter.drawRect(pixmap.rect().adjusted(0, 0, -1, -1))
    painter.end()
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def column(*parts: QWidget | QLayout) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def row(*parts: QWidget | QLayout) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts)


def form(rows: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, widget in rows.items():
        widget.setAccessibleName(widget.accessibleName() or caption)
        layout.addRow(caption, widget)
    return layout


def section(title: str, *parts: QWidget | QLayout) -> QWidget:
    """Under a heading, and without the frame of a group box, which a narrow dock cannot spare."""
    box, heading = QWidget(), Note(title)
    heading.setStyleSheet("QLabel { font-weight: bold }")
    box.setLayout(column(heading, *parts))
    box.layout().setContentsMargins(0, 4, 0, 4)
    return box


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout]) -> QBoxLayout:
    for part in parts:
        (layout.addLayout if isinstance(part, QLayout) else layout.addWidget)(part)
    return layout


class Button(QPushButton):
    """Its caption is cut short where it does not fit."""

    def __init__(self, caption: str, action: Callable[[], object] | None = None, help: str = ""):
        super().__init__(literal(caption))
        self._caption = caption
        self.setAccessibleName(caption)
        self.setToolTip(tip(help or caption))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if action:
            self.clicked.connect(lambda: action())

    def resizeEvent(self, event: Any) -> None:
        room = self.width() - 12 - (0 if self.icon().isNull() else 28)
        shown = self.fontMetrics().elidedText(self._caption, Qt.TextElideMode.ElideRight, room)
        self.setText(literal(shown))


class Note(QLabel):
    """Plain text that wraps, and takes no room while it is blank."""

    def __init__(self, text: str = "", warns: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)
        if warns:
            self.setStyleSheet(
                "QLabel { background: rgba(255, 170, 0, 30); border-left: 3px solid orange; "
                "padding: 4px }"
            )
        self.setText(text)
        if not text:
            self.hide()

    def say(self, *paragraphs: str) -> None:
        self.setText("\n\n".join(filter(None, paragraphs)))
        self.setVisible(bool(self.text()))


class DropDown(QComboBox):
    """`chosen` has the value that the user picked. It is not sent for changes by the program."""

    chosen = pyqtSignal(object)

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._tell)

    def offer(self, choices: Mapping[str, Any], value: Any) -> None:
        self.clear()
        for caption, each in choices.items():
            self.addItem(caption, each)
        self.setCurrentIndex(max(self.findData(value), 0))

    def wheelEvent(self, event: Any) -> None:
        # Scrolling the page must not change the set-up.
        event.ignore()

    def _tell(self) -> None:
        self.chosen.emit(self.currentData())


class LayerBox(DropDown):
    """The project's layers that it `accepts`, by id. It never moves to another on its own."""

    def __init__(self, accepts: Callable[[Any], bool], blank: str = "", name: str = "") -> None:
        super().__init__(name)
        self._accepts, self._blank = accepts, blank
        self.show_layer("")

    def layers(self) -> list[Any]:
        nodes = QgsProject.instance().layerTreeRoot().findLayers()
        layers = {node.layerId(): node.layer() for node in nodes if node.layer() is not None}
        return [each for each in layers.values() if each.isValid() and self._accepts(each)]

    def layer(self) -> Any:
        return QgsProject.instance().mapLayer(self.currentData())

    def show_layer(self, layer_id: str) -> None:
        """The list is made when it is about to be used, so it follows the project for free."""
        self._list([QgsProject.instance().mapLayer(layer_id)], layer_id)

    def showPopup(self) -> None:
        self._list_all()
        super().showPopup()

    def keyPressEvent(self, event: Any) -> None:
        self._list_all()
        super().keyPressEvent(event)

    def _list_all(self) -> None:
        layers, current = self.layers(), self.layer()
        self._list(layers if current in layers else [current, *layers], self.currentData())

    def _list(self, layers: Iterable[Any], layer_id: str) -> None:
        self.offer({self._blank: ""}, "")
        for layer in layers:
            if layer is not None:
                self.addItem(QgsIconUtils.iconForLayer(layer), layer.name(), layer.id())
        self.setCurrentIndex(max(self.findData(layer_id), 0))


class Scroller(QScrollArea):
    """Scrolls its content up and down. With `most_height`, it is no taller than the content."""

    def __init__(self, content: QWidget, most_height: int = 0) -> None:
        super().__init__()
        self._most_height, self._revealed = most_height, content
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if most_height:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        if not self._most_height:
            return super().sizeHint()
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        return QSize(0, min(self.widget().heightForWidth(width) + 8, self._most_height))

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 0)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def reveal(self, widget: QWidget) -> None:
        self._revealed = widget
        # Its new size is known only after the layouts have run.
        QTimer.singleShot(50, self._scroll)

    @pyqtSlot()
    def _scroll(self) -> None:
        top = self._revealed.mapTo(self.widget(), QPoint()).y()
        for edge in (top + self._revealed.height(), top):
            self.ensureVisible(0, edge, 0, 8)


class Table(QTableWidget):
    """Read-only, and as tall as its rows up to a limit. The Tab key leaves it."""

    def __init__(self, name: str, most_height: int = MOST_TABLE_HEIGHT) -> None:
        super().__init__()
        self._most_height = most_height
        self.setAccessibleName(name)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalScrollBar().rangeChanged.connect(self._refit)

    def sizeHint(self) -> QSize:
        header, bar = self.horizontalHeader(), self.horizontalScrollBar()
        extra = header.sizeHint().height() * (not header.isHidden()) + 2 * self.frameWidth()
        extra += bar.sizeHint().height() * (bar.maximum() > 0)
        return QSize(200, min(self.verticalHeader().length(), self._most_height) + extra)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """The first column is text, and takes the room that the numbers after it leave."""
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(max(map(len, rows), default=0))
        self.setHorizontalHeaderLabels(headings)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        for top, cells in enumerate(rows):
            for left, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setToolTip(tip(text))
                if left:
                    item.setTextAlignment(RIGHT)
                self.setItem(top, left, item)
        header = self.horizontalHeader()
        header.setVisible(bool(headings))
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        if rows:
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setVisible(bool(rows))
        self._refit()

    @pyqtSlot()
    def _refit(self) -> None:
        self.updateGeometry()
