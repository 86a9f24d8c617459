"""The confusion matrix as a table whose cells can be selected."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis.PyQt.QtCore import QRect, QSize, Qt
from qgis.PyQt.QtGui import QColor, QPalette
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyleOptionHeader,
    QTableWidgetItem,
    QWidget,
)

from ...algorithms.frontend import figure, percent, tr
from .runs import Row
from .spotlight import LIGHT
from .widgets import Table, tip

_PAIR = Qt.ItemDataRole.UserRole
_AGREEING, _DIFFERING = "#1b9e77", "#f07c00"
_LONGEST_HEADING = 90


def describe(pairs: Sequence[Row]) -> str:
    """What some rows of a tool's MATRIX stand for, and how much they are."""
    share = percent(sum(pair["percent"] for pair in pairs) / 100)
    hectares = sum(pair["hectares"] or 0 for pair in pairs)
    amount = tr("{share} of the map", share=share)
    if hectares:
        amount += tr(", {area} ha", area=figure(hectares, 2 if hectares < 10 else 0))
    if len(pairs) > 1:
        return tr("{count} pairs of classes: {amount}.", count=len(pairs), amount=amount)
    return tr(
        "{reference} in the reference, {predicted} in the prediction: {amount}.",
        reference=pairs[0]["reference_label"],
        predicted=pairs[0]["predicted_label"],
        amount=amount,
    )


class MatrixView(Table):
    """The prediction is in rows, as in the reports. A cell shows its percentage of the map."""

    def __init__(self) -> None:
        super().__init__(tr("Confusion matrix"))
        self.setHorizontalHeader(_UprightHeader(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setCornerButtonEnabled(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setStyleSheet(
            f"QTableView::item:selected {{ background: {LIGHT.name()}; color: black }}"
        )
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().show()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_matrix(self, pairs: Sequence[Row], classes: Sequence[Row]) -> None:
        """From the rows of a tool's MATRIX and CLASSES."""
        columns = {each["class"]: each["label"] for each in classes}
        rows = columns | {p["predicted"]: p["predicted_label"] for p in pairs}
        self.clear()
        self.setRowCount(len(rows))
        self.setColumnCount(len(columns))
        for index, label in enumerate(columns.values()):
            self.setHorizontalHeaderItem(index, self._heading(label))
        for index, label in enumerate(rows.values()):
            self.setVerticalHeaderItem(index, self._heading(label))
        place = {cls: index for index, cls in enumerate(rows)}
        largest = max((pair["percent"] for pair in pairs), default=0)
        for pair in pairs:
            self.setItem(place[pair["predicted"]], place[pair["reference"]], _cell(pair, largest))
        self.updateGeometry()

    def selected_pairs(self) -> list[Row]:
        return [item.data(_PAIR) for item in self.selectedItems()]

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def _heading(self, label: str) -> QTableWidgetItem:
        item = QTableWidgetItem(
            self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, _LONGEST_HEADING)
        )
        item.setToolTip(tip(label))
        return item


def _cell(pair: Row, largest: float) -> QTableWidgetItem:
    item = QTableWidgetItem(percent(pair["percent"] / 100).rstrip("%"))
    color = QColor(_AGREEING if pair["reference"] == pair["predicted"] else _DIFFERING)
    color.setAlphaF(0.55 * (pair["percent"] / largest) ** 0.5)
    item.setBackground(color)
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    item.setToolTip(tip(describe([pair])))
    item.setData(_PAIR, pair)
    return item


class _UprightHeader(QHeaderView):
    """Headings that run upwards, so that the columns can be narrow."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("00.0") + 5)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def sectionSizeFromContents(self, index: int) -> QSize:
        length = self.fontMetrics().horizontalAdvance(self._text(index))
        return QSize(self.minimumSectionSize(), length + 10)

    def paintSection(self, painter: Any, rect: QRect, index: int) -> None:
        option = QStyleOptionHeader()
        option.initFrom(self)
        option.rect = rect
        painter.save()
        self.style().drawControl(QStyle.ControlElement.CE_Header, option, painter, self)
        painter.restore()  # The style leaves it clipped.
        painter.save()
        painter.setFont(self.font())
        painter.setPen(self.parent().palette().color(QPalette.ColorRole.Text))
        painter.translate(rect.left(), rect.bottom())
        painter.rotate(-90)
        place = QRect(4, 0, rect.height(), rect.width())
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, self._text(index))
        painter.restore()

    def _text(self, index: int) -> str:
        return str(self.model().headerData(index, Qt.Orientation.Horizontal))
