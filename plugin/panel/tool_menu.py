"""A menu that opens the dialog of any tool that takes the maps, with the set-up filled in."""

from __future__ import annotations

from functools import partial
from typing import Any

import processing
from qgis.core import QgsProject
from qgis.PyQt.QtWidgets import QMenu, QWidget

from .pairing import PREDICTED, REFERENCE
from .runs import tool_named
from .session import MATCHING, Session
from .setup import Setup
from .widgets import literal


def parameters_for(tool: Any, setup: Setup) -> dict[str, Any] | None:
    """`None` for a tool that takes neither map."""
    inputs = {each.name() for each in tool.parameterDefinitions() if not each.isDestination()}
    sides = {side for side in (REFERENCE, PREDICTED) if inputs & {side, f"{side}_FIELD"}}
    if not sides:
        return None
    if sides == {PREDICTED}:
        parameters = setup.prediction_parameters()
        if QgsProject.instance().mapLayer(setup.sample) is not None:
            parameters["POINTS"] = setup.sample
    elif tool.name() != MATCHING and "PREDICTED_CLASSES" in inputs:
        parameters = setup.pair_parameters()
    else:
        parameters = setup.unpaired_parameters()
    if PREDICTED in parameters:
        parameters["CANDIDATES"] = [parameters[PREDICTED]]
    return {name: value for name, value in parameters.items() if name in inputs}


class ToolMenu(QMenu):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.dialogs: list[Any] = []
        self.aboutToShow.connect(self._fill)

    def close_dialogs(self) -> None:
        for dialog in self.dialogs[:]:
            dialog.close()

    def _fill(self) -> None:
        self.clear()
        tools = tool_named(MATCHING).provider().algorithms()
        for tool in sorted(tools, key=lambda tool: tool.displayName()):
            if parameters_for(tool, self._session.setup) is not None:
                caption = literal(tool.displayName()) + "…"
                self.addAction(tool.icon(), caption, partial(self._open, tool.name()))

    def _open(self, name: str) -> None:
        tool, dialogs = tool_named(name), self.dialogs
        parameters = parameters_for(tool, self._session.setup)
        dialog = processing.createAlgorithmDialog(tool.id(), parameters)
        dialogs.append(dialog)
        dialog.destroyed.connect(lambda: dialogs.remove(dialog))
        dialog.show()
