"""Both legends side by side. Classes between two lines are paired, and each is a drop-down."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QItemSelectionModel, QModelIndex, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOption,
    QTableWidgetItem,
)

from ...algorithms.frontend import percent, tr
from .pairing import SIDES, Entry, Pairing
from .widgets import Table, literal, swatch, tip

_ENTRY, _CLASS = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_PRESENT_COLUMN = 2
_ARROW_WIDTH = 14
_SWATCH = QSize(9, 26)
# In a narrower table, the ticks go without their heading.
_ROOMY_WIDTH = 280
_OPENING_KEYS = Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F4


class LegendTable(Table):
    """`edited` has the pairing as the user has just corrected it."""

    edited = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__(tr("Legends"))
        self._pairing = Pairing()
        self.group_starts: set[int] = set()
        self.menu = QMenu(self)
        self.menu.setStyleSheet("QMenu { menu-scrollable: 1 }")
        self.setItemDelegate(_Decorations(self))
        self.setShowGrid(False)
        self.setColumnCount(3)
        self.setHorizontalHeaderLabels([tr("Reference"), tr("Prediction"), tr("Present")])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(_SWATCH.height())
        self.setIconSize(_SWATCH)
        self.horizontalHeader().setSectionResizeMode(
            _PRESENT_COLUMN, QHeaderView.ResizeMode.ResizeToContents
        )
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 6)
        self.cellClicked.connect(self._open)

    def show_pairing(self, pairing: Pairing) -> None:
        current, scrolled = self.currentIndex(), self.verticalScrollBar().value()
        place = max(current.row(), 0), max(current.column(), 0)
        self._pairing, self.group_starts = pairing, set()
        self.setRowCount(0)
        for cls, entries in pairing.groups().items():
            self._add_group(cls, [[e for e in entries if e.side == side] for side in SIDES])
        for index, side in enumerate(SIDES):
            self.setColumnHidden(index, not pairing.of(side))
        self.setVisible(bool(pairing.entries))
        self.setCurrentCell(*place, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        self.updateGeometry()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        heading = tr("Present") if self.width() >= _ROOMY_WIDTH else "✓"
        self.horizontalHeaderItem(_PRESENT_COLUMN).setText(heading)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() in _OPENING_KEYS:
            self._open(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _add_group(self, cls: str | None, sides: Sequence[Sequence[Entry]]) -> None:
        top, height = self.rowCount(), max(map(len, sides))
        self.setRowCount(top + height)
        self.group_starts.add(top)
        for left, entries in enumerate(sides):
            for offset, entry in enumerate(entries):
                self.setItem(top + offset, left, self._item(entry))
        tick = QTableWidgetItem()
        tick.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        if cls is not None:
            is_present = cls in self._pairing.present
            tick.setData(_CLASS, cls)
            tick.setCheckState(Qt.CheckState.Checked if is_present else Qt.CheckState.Unchecked)
            tick.setToolTip(tip(tr("Tick the classes that mean present, such as the wet ones.")))
        self.setItem(top, _PRESENT_COLUMN, tick)

    def _item(self, entry: Entry) -> QTableWidgetItem:
        facts = [] if entry.percent is None else [percent(entry.percent / 100)]
        details = [f"{entry.label} ({entry.value})" if entry.label else entry.value]
        details += [tr("{share} of the map", share=share) for share in facts]
        item = QTableWidgetItem(swatch(entry.color, _SWATCH), "")
        if entry.is_doubtful:
            overlap = entry.overlap or 0
            details.append(tr("{share} of it lies in its partner.", share=percent(overlap)))
            item.setBackground(QColor(255, 170, 0, round(25 + 110 * (1 - overlap))))
        item.setText("\n".join([entry.name, *([tr("no data")] if entry.nodata else facts)]))
        item.setToolTip(tip("\n".join(details)))
        item.setData(_ENTRY, entry)
        return item

    def _open(self, top: int, left: int) -> None:
        item = self.item(top, left)
        if item and (cls := item.data(_CLASS)):
            self.edited.emit(self._pairing.with_present(cls, cls not in self._pairing.present))
        elif item and (entry := item.data(_ENTRY)):
            self._fill_menu(entry)
            self.menu.popup(self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft()))

    def _fill_menu(self, entry: Entry) -> None:
        def add(caption: str, is_ticked: bool, corrected: Any, color: str = "") -> None:
            action = self.menu.addAction(literal(caption), lambda: self.edited.emit(corrected()))
            action.setCheckable(True)
            action.setChecked(is_ticked)
            if color and not is_ticked:
                action.setIcon(swatch(color))

        pairing, has_class = self._pairing, not entry.nodata
        self.menu.clear()
        add(tr("No data"), entry.nodata, partial(pairing.with_nodata, entry, has_class))
        if partners := pairing.partners_for(entry):
            is_alone = has_class and all(each.cls != entry.cls for each in partners)
            add(tr("Pair with nothing"), is_alone, partial(pairing.unpaired, entry))
            self.menu.addSeparator()
        for partner in partners:
            is_paired = has_class and partner.cls == entry.cls
            caption = tr("Pair with {name}", name=partner.name)
            add(caption, is_paired, partial(pairing.paired, entry, partner), partner.color)


class _Decorations(QStyledItemDelegate):
    """A line above each group of paired classes, and an arrow on each class."""

    def paint(self, painter: Any, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        if index.row() and index.row() in self.parent().group_starts:
            painter.setPen(QColor(128, 128, 128, 160))
            painter.drawLine(option.rect.topLeft(), option.rect.topRight())
        if index.data(_ENTRY):
            arrow, cell = QStyleOption(), option.rect
            arrow.initFrom(option.widget)
            arrow.rect = cell.adjusted(cell.width() - _ARROW_WIDTH, cell.height() // 2, -3, -2)
            option.widget.style().drawPrimitive(
                QStyle.PrimitiveElement.PE_IndicatorArrowDown, arrow, painter
            )
