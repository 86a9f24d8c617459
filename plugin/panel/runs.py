"""Our Processing tools as background tasks."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from processing.tools.dataobjects import createContext
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingFeedback,
    QgsProcessingUtils,
)
from qgis.gui import QgsGui
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..compat import attribute_value
from ..tool import QUESTION

Row = dict[str, Any]


def tool_named(name: str) -> Any:
    return QgsApplication.processingRegistry().algorithmById(f"mapagreement:{name}")


def rows_of(layer: Any) -> dict[int, Row]:
    """The attributes of each feature, by its id."""
    names = layer.fields().names()
    return {
        feature.id(): dict(zip(names, map(attribute_value, feature.attributes())))
        for feature in layer.getFeatures()
    }


class _Feedback(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[str] = []
        self.errors: list[str] = []

    def pushWarning(self, text: str) -> None:
        self.warnings.append(text)
        super().pushWarning(text)

    def reportError(self, text: str, fatalError: bool = False) -> None:
        self.errors.append(text)
        super().reportError(text, fatalError)


class _Task(QgsProcessingAlgRunnerTask):
    def __init__(self, tool: Any, parameters: Row, context: Any, feedback: Any) -> None:
        super().__init__(tool, parameters, context, feedback)
        # QGIS uses these two until it deletes the task, and does not own them.
        self._kept = context, feedback
        self.working = threading.Lock()

    def run(self) -> bool:
        with self.working:
            return not self.isCanceled() and super().run()


class Run:
    """One run of a tool. Once it has ended well, index it by the name of an output."""

    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        self.tool = tool_named(name)
        self.parameters = {n: v for n, v in parameters.items() if self.tool.parameterDefinition(n)}
        self.feedback = _Feedback()
        self.context = createContext(self.feedback)
        self.results: Row = {}
        self.is_cancelled = False
        self._task: Any = None

    def __getitem__(self, name: str) -> Any:
        return self.results[name]

    @property
    def question(self) -> Row | None:
        return self.feedback.property(QUESTION)

    def layer(self, name: str) -> Any:
        """An output as a layer, which the caller then owns."""
        layer = QgsProcessingUtils.mapLayerFromString(self[name], self.context)
        if layer.providerType() != "memory":  # Processing opens a file without its style.
            layer.loadDefaultStyle()
        return self.context.takeResultLayer(layer.id())

    def rows(self, name: str) -> list[Row]:
        return list(rows_of(self.layer(name)).values())

    def start(self, ended: Callable[[bool], None]) -> None:
        def end(ok: bool, results: Row) -> None:
            self._task, self.results, self.is_cancelled = None, results, self.feedback.isCanceled()
            ended(ok)

        ok, objection = self.tool.checkParameterValues(self.parameters, self.context)
        if not ok:
            self.feedback.reportError(objection)
            return ended(False)
        _add_to_history(self.tool, self.parameters, self.context)
        task = _Task(self.tool, self.parameters, self.context, self.feedback)
        if task.isCanceled():  # The tool has refused its inputs already.
            return ended(False)
        self._task = task
        task.executed.connect(end)
        QgsApplication.taskManager().addTask(task)

    def cancel(self, wait: bool) -> None:
        """With `wait`, return only when the tool has let go of its layers."""
        if task := self._task:
            working = task.working
            task.cancel()
            if wait:
                with working:
                    pass


class Runs(QObject):
    """The runs in progress. A run replaces an earlier one that has the same purpose."""

    changed = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active: dict[str, Run] = {}
        # Cancelled runs may still be reading.
        self._unfinished: list[Run] = []

    def start(self, purpose: str, run: Run, ended: Callable[[bool], None]) -> None:
        """`ended` is told whether it succeeded. It is not called for a cancelled run."""
        self.cancel(purpose)
        self.active[purpose] = run
        self._unfinished.append(run)
        run.start(partial(self._end, purpose, run, ended))
        self.changed.emit()

    def cancel(self, *purposes: str) -> None:
        for purpose in set(purposes) & set(self.active):
            self.active.pop(purpose).cancel(wait=False)
        self.changed.emit()

    def cancel_all(self) -> None:
        self.cancel(*self.active)

    def stop(self, layers: Iterable[str] | None = None) -> None:
        """End the runs that read any of these layer ids, or all runs, and wait for them."""
        gone = None if layers is None else set(layers)
        stopped = [
            run
            for run in self._unfinished
            if gone is None or gone & set(map(str, run.parameters.values()))
        ]
        self.cancel(*(purpose for purpose, run in self.active.items() if run in stopped))
        for run in stopped:
            run.cancel(wait=True)

    def _end(self, purpose: str, run: Run, ended: Callable[[bool], None], ok: bool) -> None:
        self._unfinished.remove(run)
        if self.active.get(purpose) is run:
            del self.active[purpose]
            self.changed.emit()
            # QGIS's own task list has a Cancel button too.
            if not run.is_cancelled:
                ended(ok)


def _add_to_history(tool: Any, parameters: Row, context: Any) -> None:
    command = tool.asPythonCommand(parameters, context)
    if Qgis.QGIS_VERSION_INT < 32400:
        from processing.core.ProcessingLog import ProcessingLog

        ProcessingLog.addToLog(command)
    else:
        entry = {
            "python_command": command,
            "algorithm_id": tool.id(),
            "parameters": tool.asMap(parameters, context),
        }
        QgsGui.historyProviderRegistry().addEntry("processing", entry)
