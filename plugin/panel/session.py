"""What the panel's pages share: the project's set-up, and the runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from qgis.core import QgsProcessing, QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot

from ...algorithms import MapAgreementError
from ...algorithms.frontend import tr
from .pairing import SIDES, Entry
from .runs import Run, Runs
from .setup import Setup, read_setup, write_setup

TEMPORARY = QgsProcessing.TEMPORARY_OUTPUT
MATCHING = "matchlegends"

Action = Callable[[], None]
# What the user may do about a message, by the caption of its button.
Choices = dict[str, Action]


class Session(QObject):
    """`changed` follows the set-up and its layers, and `reset` the opening or closing of a project.

    `notice` has a message for the user with its `Choices`. A blank message withdraws the last.
    `revealed` has a widget with a new result, to be brought into view.
    """

    changed = pyqtSignal()
    reset = pyqtSignal()
    notice = pyqtSignal(str, object)
    revealed = pyqtSignal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setup, self.runs = Setup(), Runs(self)
        project = QgsProject.instance()
        project.readProject.connect(self.load)
        project.cleared.connect(self.load)
        project.layersWillBeRemoved["QStringList"].connect(self._let_go)
        project.layersRemoved.connect(self.changed)
        project.layerTreeRoot().nameChanged.connect(self.changed)

    @pyqtSlot()
    def load(self) -> None:
        self.runs.stop()
        self.say("")
        try:
            self.setup = read_setup(QgsProject.instance())
        except MapAgreementError as error:
            self.setup = Setup()
            self.say(str(error))
        self.reset.emit()
        self.changed.emit()

    def say(self, message: str, choices: Choices | None = None) -> None:
        self.notice.emit(message, choices or {})

    def update(self, **changes: Any) -> None:
        self._take(replace(self.setup, **changes))

    def reread(self, setup: Setup, then: Action | None = None) -> None:
        """Take a set-up that reads the maps differently, and match their legends anew."""
        self.runs.cancel_all()
        self.say("")
        self._take(setup)
        if sides := setup.classed_sides():
            tables = {f"OUTPUT_{side}": TEMPORARY for side in sides}
            self.run(
                MATCHING,
                setup.matching_parameters() | tables,
                partial(self._matched, then),
                again=then,
            )
        elif then:
            then()

    @property
    def is_ready(self) -> bool:
        """Whether both maps are there, and their legends have been read."""
        setup = self.setup
        is_read = all(map(setup.pairing.of, setup.classed_sides()))
        return setup.has_maps and is_read and MATCHING not in self.runs.active

    def run(
        self,
        tool: str,
        parameters: Mapping[str, Any],
        done: Callable[[Run], None],
        again: Action | None = None,
        purpose: str = "",
    ) -> None:
        """Run a tool in the background. If it asks a question, `again` follows the answer."""
        run = Run(tool, parameters)

        def ended(ok: bool) -> None:
            if ok:
                done(run)
            elif question := run.question:
                takes = run.tool.parameterDefinition
                answers = [a for a in question["answers"] if all(map(takes, a["parameters"]))]
                self.say(
                    question["problem" if answers else "message"],
                    {each["label"]: partial(self._answer, each, again) for each in answers},
                )
            else:
                self.say(next(iter(run.feedback.errors), tr("The tool failed.")))

        self.say("")
        self.runs.start(purpose or tool, run, ended)

    def _answer(self, answer: Mapping[str, Any], again: Action | None) -> None:
        self.reread(self.setup.answered(answer["label"], answer["parameters"]), again)

    def _matched(self, then: Action | None, run: Run) -> None:
        entries = [
            Entry.from_row(side, row)
            for side in SIDES
            if f"OUTPUT_{side}" in run.parameters
            for row in run.rows(f"OUTPUT_{side}")
        ]
        self.update(pairing=self.setup.pairing.updated(entries))
        if then:
            then()

    def _take(self, setup: Setup) -> None:
        self.setup = setup
        write_setup(setup, QgsProject.instance())
        self.changed.emit()

    @pyqtSlot("QStringList")
    def _let_go(self, layers: list[str]) -> None:
        self.runs.stop(layers)
