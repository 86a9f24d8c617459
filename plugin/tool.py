"""What all tools share: running one job, and handing its result back to QGIS."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QIcon

from ..algorithms import MapAgreementError, Question, Result, Runner
from ..algorithms.frontend import measures, tr
from . import parameters as declare
from .compat import thread_limit, with_usable_default
from .inputs.inputs import Inputs
from .inputs.layers import LAYER_TYPES, is_delimited_file, opens, unopened
from .manual import page_of
from .outputs.destinations import Destinations
from .outputs.folders import temp_folder
from .outputs.loaded_layers import LoadedLayers
from .outputs.loading import without_batch_reports

ICONS = Path(__file__).parents[1] / "icons"
# The property of a run's feedback that holds the question with which it stopped.
QUESTION = "question"


class About(NamedTuple):
    """`help` is plain text, with a blank line between paragraphs."""

    title: str
    tags: str
    help: str


class Tool(QgsProcessingAlgorithm):
    """A tool gives its `ID`, its `GROUP`, its `SCORES`, and the three methods below."""

    ID = ""
    GROUP = ""
    SCORES: tuple[str, ...] = ()

    def about(self) -> About:
        raise NotImplementedError

    def parameters(self) -> Iterable[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        raise NotImplementedError

    def createInstance(self) -> Tool:
        return type(self)()

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.about().title

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return {
            "compare": tr("Compare maps"),
            "locate": tr("Find where and at what scale"),
            "prepare": tr("Prepare maps"),
            "unreferenced": tr("Judge without a reference"),
        }[self.GROUP]

    def tags(self) -> list[str]:
        return self.about().tags.split(",")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / f"{self.GROUP}.svg")

    def shortDescription(self) -> str:
        return self.about().help.partition(". ")[0] + "."

    def shortHelpString(self) -> str:
        return html.escape(self.about().help, quote=False).replace("\n\n", "\n")

    def helpUrl(self) -> str:
        return page_of(self.ID).as_uri()

    def initAlgorithm(self, config: dict[str, Any] | None = None) -> None:
        for parameter in self.parameters():
            self.addParameter(with_usable_default(parameter))
        if set(self.SCORES) - {"count"}:
            self.addParameter(declare.table("SUMMARY", tr("Scores"), on=False))
        known = measures()
        for name in self.SCORES:
            kind = QgsProcessingOutputString if known[name].is_text else QgsProcessingOutputNumber
            self.addOutput(kind(name.upper(), known[name].title))

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        # We read delimited files ourselves, also those that QGIS cannot open as a layer.
        tables = [each.name() for each in self.parameterDefinitions() if declare.is_table(each)]
        checked = {
            name: QgsVectorLayer("None", "", "memory")
            if name in tables and is_delimited_file(value)
            else value
            for name, value in parameters.items()
        }
        for definition in self.parameterDefinitions():
            given = checked.get(definition.name())
            is_layer = definition.type() in (*LAYER_TYPES, "multilayer")
            if given and is_layer and not opens(definition, given, context):
                return False, str(unopened(definition, given))
        return super().checkParameterValues(checked, context)

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> bool:
        # Layers belong to this thread, so all that the job needs of them is copied here.
        self._inputs = _with_processing_errors(
            partial(Inputs, self, parameters, context, feedback), feedback
        )
        self._loaded = LoadedLayers(context.project() or QgsProject.instance())
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        return _with_processing_errors(partial(self._run, parameters, context, feedback), feedback)

    def _run(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        runner = Runner(
            threads=thread_limit(context),
            progress=lambda done: feedback.setProgress(100 * done),
            cancelled=feedback.isCanceled,
            temp_folder=temp_folder(context),
        )
        with (
            self._inputs as inputs,
            Destinations(self, parameters, context, inputs, self._loaded, runner) as outputs,
        ):
            result = self.job(inputs, outputs, runner)
            delivered = outputs.deliver(result)
        for warning in result.warnings:
            feedback.pushWarning(warning)
        for line in (*result.lines(), *result.notes):
            feedback.pushInfo(line)
        return {
            **without_batch_reports(delivered, self, feedback),
            **{name.upper(): result.scores.get(name) for name in self.SCORES},
        }


def _with_processing_errors(step: Callable[[], Any], feedback: QgsProcessingFeedback) -> Any:
    """Processing shows these, and no others, without a traceback."""
    try:
        return step()
    except MemoryError:
        message = tr(
            "There is not enough memory. Close other programs, or ask for less with a study area, "
            "larger cells or fewer classes."
        )
    except MapAgreementError as error:
        message = str(error)
        if isinstance(error, Question):
            answers = [answer._asdict() for answer in error.answers]
            question = {
                "message": message,
                "problem": error.problem,
                "parameter": error.parameter,
                "answers": answers,
            }
            feedback.setProperty(QUESTION, question)
    # Not chained: QGIS never frees what is raised, and the job's frames hold its arrays and files.
    raise QgsProcessingException(message)
