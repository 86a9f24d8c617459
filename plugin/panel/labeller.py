"""Stepping through a sample: the canvas shows a point's cell, and a key or button labels it."""

from __future__ import annotations

from functools import partial
from typing import Any

from qgis.gui import QgsRubberBand
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QKeySequence
from qgis.PyQt.QtWidgets import QLineEdit, QProgressBar, QShortcut, QWidget

from ...algorithms import MapAgreementError
from ...algorithms.frontend import tr
from .sample import Sample
from .session import Action, Session
from .widgets import Button, Note, column, row, swatch

# QGIS has its own use for R, S and T.
KEYS = "1234567890ABCDEFGHIJKLMNOPQ"
# The first view is this many cells across. After that the scale is the user's.
_CELLS_IN_VIEW = 25


class Labeller(QWidget):
    """It exists only while a sample is being labelled. `finish` puts the canvas back."""

    def __init__(self, session: Session, canvas: Any, sample: Sample) -> None:
        super().__init__()
        self._session, self._canvas, self.sample = session, canvas, sample
        self._index = sample.next_unlabelled(-1) or 0
        self._trail: list[int] = []
        self._earlier_view = canvas.extent()
        self._shortcuts: list[QShortcut] = []
        self._outline = QgsRubberBand(canvas)
        self._outline.setFillColor(QColor("transparent"))
        self._outline.setStrokeColor(QColor("yellow"))
        self._outline.setSecondaryStrokeColor(QColor("black"))
        self._outline.setWidth(2)
        self._outline.setIcon(QgsRubberBand.IconType.ICON_BOX)
        self._outline.setIconSize(16)

        self.count, self.position, self.progress = Note(), Note(), QProgressBar()
        # Its own text is black on black in dark themes.
        self.progress.setTextVisible(False)
        self.progress.setMaximum(len(sample.points))
        self.buttons: dict[str, Button] = {}
        self._button_column = column()
        self.other = QLineEdit()
        self.other.setPlaceholderText(tr("Type another class…"))
        self.other.setAccessibleName(tr("Another class"))
        self.other.returnPressed.connect(self._label_as_typed)
        self.back = Button(tr("← Back"), self._go_back, tr("The point before (left arrow key)"))
        self.skip = Button(tr("Skip →"), self._go_on, tr("The next point (right arrow key)"))
        self.setLayout(
            column(
                self.count,
                self.progress,
                self.position,
                row(self.back, self.skip),
                self._button_column,
                self.other,
            )
        )
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._bind("Left", self._go_back)
        self._bind("Right", self._go_on)
        self._bind("Backspace", partial(self._label, ""))
        self._add_buttons()
        self._show(zoom=True)

    def finish(self) -> None:
        for each in (*self._shortcuts, self._outline):
            sip.delete(each)
        self._canvas.setExtent(self._earlier_view)
        self._canvas.refresh()
        self.hide()
        self.deleteLater()

    def _bind(self, key: str, action: Action) -> None:
        # The canvas has the keyboard whenever the user has just zoomed or panned.
        for widget in (self, self._canvas):
            shortcut = QShortcut(QKeySequence(key), widget)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(action)
            self._shortcuts.append(shortcut)

    def _add_buttons(self) -> None:
        for value, label, color in self.sample.choices():
            if value not in self.buttons:
                key, action = KEYS[len(self.buttons) :][:1], partial(self._label, value)
                button = self.buttons[value] = Button(f"{key}   {label}".strip(), action)
                button.setIcon(swatch(color))
                button.setCheckable(True)
                button.setStyleSheet("QPushButton { text-align: left; padding: 4px 8px }")
                self._button_column.addWidget(button)
                if key:
                    self._bind(key, action)

    def _label_as_typed(self) -> None:
        if text := self.other.text().strip():
            self._label(self.sample.value_for(text))
            self._add_buttons()
            self.other.clear()
            self.setFocus()

    def _label(self, value: str) -> None:
        try:
            self.sample.set_label(self.sample.points[self._index], value)
        except MapAgreementError as error:
            self._session.say(str(error))
        else:
            self._session.say("")
            following = self.sample.next_unlabelled(self._index)
            if value and following is not None:
                return self._go_to(following)
        self._show()

    def _go_on(self) -> None:
        self._go_to((self._index + 1) % len(self.sample.points))

    def _go_to(self, index: int) -> None:
        self._trail.append(self._index)
        self._index = index
        self._show()

    def _go_back(self) -> None:
        self._index = self._trail.pop() if self._trail else max(self._index - 1, 0)
        self._show()

    def _show(self, zoom: bool = False) -> None:
        sample, point = self.sample, self.sample.points[self._index]
        label = sample.labels[point]
        for value, button in self.buttons.items():
            button.setChecked(value == label)
        names = {choice.value: choice.label for choice in sample.choices()} if label else {}
        number = self._index + 1
        self.position.say(
            tr("Point {number} is labelled {name}.", number=number, name=names.get(label, label))
            if label
            else tr("Point {number}: what is in the outline?", number=number),
            tr("All points are labelled.") * all(sample.labels.values()),
        )
        done, total = sample.labelled, len(sample.points)
        self.count.say(tr("{done:,} of {total:,} labelled", done=done, total=total))
        self.progress.setValue(done)
        self.back.setEnabled(bool(self._trail or self._index))
        self._centre_on(sample.cell(point), zoom)

    def _centre_on(self, cell: Any, zoom: bool) -> None:
        self._outline.setToGeometry(cell, self.sample.layer)
        if cell.isNull():
            return
        settings = self._canvas.mapSettings()
        extent = settings.layerExtentToOutputExtent(self.sample.layer, cell.boundingBox())
        if zoom and not extent.isEmpty():
            extent.scale(_CELLS_IN_VIEW)
            self._canvas.setExtent(extent)
        else:
            self._canvas.setCenter(extent.center())
        self._canvas.refresh()
