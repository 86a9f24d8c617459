"""What our parameter widgets share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from processing.gui.wrappers import DIALOG_MODELER, DIALOG_STANDARD, dialogTypes
from qgis.core import QgsProcessingContext, QgsProject
from qgis.gui import QgsAbstractProcessingParameterWidgetWrapper, QgsGui
from qgis.PyQt import sip


class Wrapper(QgsAbstractProcessingParameterWidgetWrapper):
    """A parameter's widget, which knows the others of its dialog or of its row in batch mode.

    The model builder keeps QGIS's own widget, since that can take inputs and expressions.
    """

    widget: Any  # Set by `createWidget`.

    def __new__(cls, definition: Any, dialog: Any, *_: int, **options: Any) -> Any:
        if dialogTypes.get(type(dialog).__name__) != DIALOG_MODELER:
            return super().__new__(cls)
        widget = QgsGui.processingGuiRegistry().createModelerParameterWidget(
            dialog.model, dialog.childId, definition, dialog.context
        )
        widget.setDialog(dialog)
        return widget

    def __init__(self, definition: Any, dialog: Any, *_: int, layers: Sequence[str]) -> None:
        """`layers` names the parameters whose layers supply the choices."""
        super().__init__(definition, dialogTypes.get(type(dialog).__name__, DIALOG_STANDARD))
        self.layers = layers
        self._value: Any = None
        self.siblings: dict[str, Any] = {}

    def createWrappedWidget(self, context: QgsProcessingContext) -> Any:
        # QGIS's own frees the Python half of the widget, which Qt goes on using: a random crash.
        self.createWidget()
        self.setWidgetValue(self.parameterDefinition().defaultValueForGui(), context)
        return self.widget

    def wrappedWidget(self) -> Any:
        return None if sip.isdeleted(self.widget) else self.widget

    def postInitialize(self, wrappers: Iterable[Any]) -> None:
        self.siblings = {
            each.parameterDefinition().name(): each for each in wrappers if each is not self
        }

    def widgetValue(self) -> Any:
        # Not read from the widget: a dialog that is closing may ask after that is gone.
        return self._value

    def store(self, value: Any) -> None:
        self._value = value
        self.widgetValueHasChanged.emit(self)

    @staticmethod
    def context() -> QgsProcessingContext:
        context = QgsProcessingContext()
        context.setProject(QgsProject.instance())
        return context
