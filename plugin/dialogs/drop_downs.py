"""Drop-downs of a layer's fields and bands. QGIS's own take only one kind of layer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from processing.gui.wrappers import DIALOG_STANDARD
from qgis.core import QgsProcessingParameters
from qgis.PyQt.QtWidgets import QComboBox, QGroupBox

from ...algorithms.frontend import tr
from .choices import band_choices, field_choices
from .wrapper import Wrapper


class DropDown(Wrapper):
    """Offers the `choices` of a layer, and takes typed text too. It is off where there are none."""

    def placeholder(self) -> str:
        return ""

    def choices(self, layer: Any) -> dict[str, Any]:
        """The value to store, by its caption."""
        raise NotImplementedError

    def createWidget(self) -> QComboBox:
        self._choices: dict[str, Any] = {}
        self.widget = box = QComboBox()
        box.setEditable(True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.lineEdit().setPlaceholderText(self.placeholder())
        box.setToolTip(self.parameterDefinition().toolTip())
        box.currentTextChanged.connect(self._take)
        return box

    def postInitialize(self, wrappers: Iterable[Any]) -> None:
        super().postInitialize(wrappers)
        if source := self.siblings.get(self.layers[0]):
            source.widgetValueHasChanged.connect(self._offer)
            self._offer(source)

    def setWidgetValue(self, value: Any, context: Any) -> None:
        captions = {str(each): caption for caption, each in self._choices.items()}
        text = str(value) if value else ""
        self.widget.setCurrentText(captions.get(text, text))
        if text:
            self._show(True)

    def _take(self, text: str) -> None:
        self.store(self._choices.get(text, text.strip() or None))

    def _offer(self, source: Any) -> None:
        if self.wrappedWidget() is None:
            return
        context, value = self.context(), self.widgetValue()
        layer = QgsProcessingParameters.parameterAsLayer(
            source.parameterDefinition(), source.parameterValue(), context
        )
        was_chosen = value in self._choices.values()
        self._choices = self.choices(layer) if layer else {}
        self.widget.clear()
        self.widget.addItems(["", *self._choices])
        self._show(bool(self._choices) or not layer)
        # A choice from the last layer must not linger unseen.
        if not was_chosen or value in self._choices.values():
            self.setWidgetValue(value, context)

    def _show(self, shown: bool) -> None:
        if self.type() == DIALOG_STANDARD:
            for widget in (self.widget, self.wrappedLabel()):
                if widget is None or not widget.parent():
                    continue
                # The group of advanced parameters shows and hides its own children as it folds.
                if isinstance(widget.parent(), QGroupBox):
                    widget.setEnabled(shown)
                else:
                    widget.setVisible(shown)


class FieldDropDown(DropDown):
    def choices(self, layer: Any) -> dict[str, Any]:
        return field_choices(layer)


class BandDropDown(DropDown):
    def placeholder(self) -> str:
        return tr("The band that is shown")

    def choices(self, layer: Any) -> dict[str, Any]:
        return band_choices(layer)
