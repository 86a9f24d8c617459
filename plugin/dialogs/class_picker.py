"""A list of classes that can be typed, or ticked among those that the maps hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from qgis.core import QgsApplication, QgsProcessingFeedback, QgsTask
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from ...algorithms import Cancelled, MapAgreementError, Raster, Runner, list_classes
from ...algorithms.frontend import ClassStyle, as_list_text, tr
from ..inputs.inputs import Inputs
from .wrapper import Wrapper

MOST_LISTED = 100


class ClassPicker(Wrapper):
    """The text is the value. The classes are read in the background when their list is opened."""

    def createWidget(self) -> QWidget:
        self._text, self.menu, self._feedback = QLineEdit(), QMenu(), QgsProcessingFeedback()
        self._text.setToolTip(self.parameterDefinition().toolTip())
        self._text.textChanged.connect(self.store)
        self.menu.aboutToShow.connect(self._read)
        self.menu.aboutToHide.connect(self._stop)
        button = QToolButton()
        button.setText(tr("Pick…"))
        button.setMenu(self.menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.widget = QWidget()
        row = QHBoxLayout(self.widget)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._text)
        row.addWidget(button)
        return self.widget

    def setWidgetValue(self, value: Any, context: Any) -> None:
        self._text.setText(as_list_text(value or ""))

    def _read(self) -> None:
        values = {name: each.parameterValue() for name, each in self.siblings.items()}
        algorithm = self.parameterDefinition().algorithm()
        try:
            inputs = Inputs(algorithm, values, self.context(), self._feedback)
        except MapAgreementError as error:
            return self._offer(error)
        self._say(tr("Reading the classes…"))
        read = partial(_classes, inputs, self.layers, self._feedback)
        self._task = QgsTask.fromFunction(tr("Listing classes"), read, on_finished=self._offer)
        QgsApplication.taskManager().addTask(self._task)

    def _stop(self) -> None:
        self._feedback.cancel()
        self._feedback = QgsProcessingFeedback()

    def _say(self, text: str) -> None:
        self.menu.clear()
        self.menu.addAction(text.partition(". ")[0].replace("&", "&&")).setEnabled(False)

    def _offer(self, error: Exception | None, found: dict[str, ClassStyle] | None = None) -> None:
        if isinstance(error, Cancelled):
            return
        if error or not found:
            return self._say(str(error or tr("These maps have no classes to pick.")))
        self.menu.clear()
        for word, (caption, color) in list(found.items())[:MOST_LISTED]:
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(color))
            box = QCheckBox(caption.replace("&", "&&"))
            box.setIcon(QIcon(swatch))
            box.setStyleSheet("padding: 3px 8px")
            box.setChecked(self._without(word) != self._text.text().strip(" ,"))
            box.toggled.connect(partial(self._tick, word))
            # Unlike a plain entry, it leaves the menu open for the next tick.
            entry = QWidgetAction(self.menu)
            entry.setDefaultWidget(box)
            self.menu.addAction(entry)

    def _without(self, word: str) -> str:
        item = rf"(?i)(^|,)\s*{re.escape(word)}\s*(?=,|$)"
        return re.sub(item, "", self._text.text()).strip(" ,")

    def _tick(self, word: str, ticked: bool) -> None:
        self._text.setText(", ".join(filter(None, [self._without(word), word * ticked])))


def _classes(
    inputs: Inputs, sides: Sequence[str], feedback: QgsProcessingFeedback, _: QgsTask
) -> dict[str, ClassStyle]:
    """A caption and a colour for each word to type. Names hold where codes differ."""
    runner, found = Runner(cancelled=feedback.isCanceled), dict[str, ClassStyle]()
    with inputs:
        maps = [
            each
            for each in map(inputs.map, sides)
            if isinstance(each, Raster) or (each and each.field)
        ]
        rows = [
            row
            for each in maps
            for row in list_classes(each, runner=runner).table("output").records()
        ]
    named = {row["class"] for row in rows if row["label"]}
    for row in rows:
        cls, label = row["class"], row["label"]
        if label or cls not in named:
            caption = f"{label} ({cls})" if label and label != cls else cls
            found.setdefault(label or cls, ClassStyle(caption, row["color"]))
    return found
