"""Explore: the scores and the confusion matrix, above the pyramid and the hotspots."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtWidgets import QWidget

from ...algorithms.frontend import figure, measures, tr
from .hotspot_list import HotspotList
from .matrix_view import MatrixView, describe
from .pyramid_slider import PyramidSlider
from .results import add_result
from .runs import Run
from .session import TEMPORARY, Session
from .spotlight import Spotlight
from .widgets import Button, Note, Table, column, open_file, row, section, tip

SCORES = (
    *("match", "match_corrected", "ncbm", "kappa", "match_ceiling"),
    *("precision", "recall", "f1", "iou"),
)
_LOCATING = "class surface"


class ExplorePage(QWidget):
    def __init__(self, session: Session, canvas: Any) -> None:
        super().__init__()
        self._session, self._spotlight = session, Spotlight(canvas, self)
        # The last comparison: the parameters that the set-up gave it, and its report.
        self._compared: dict[str, Any] = {}
        self._report = ""
        # Its class surface, once a cell was clicked, with the code of each pair of classes.
        self._surface: Any = None
        self._codes: dict[tuple[Any, Any], int] = {}

        self.status, self.warnings, self.caption = Note(), Note(warns=True), Note()
        self.scores, self.matrix = Table(tr("Scores")), MatrixView()
        self.matrix.itemSelectionChanged.connect(self._light_up)
        self.again = Button(tr("Compare"), self.compare)
        self.report = Button(tr("Report"), lambda: open_file(self._report), tr("Open the report."))
        self.clear = Button(tr("Switch off the light"), self.matrix.clearSelection)
        self.pyramid, self.hotspots = PyramidSlider(session, canvas), HotspotList(session, canvas)
        self._matrix_section = section(
            tr("Confusion matrix, in %"), self.matrix, self.caption, self.clear
        )
        scores = self.status, self.warnings, self.scores, row(self.again, self.report)
        self.setLayout(
            column(
                section(tr("Scores"), *scores),
                self._matrix_section,
                section(tr("Hotspots"), self.hotspots),
                section(tr("Scale"), self.pyramid),
            )
        )
        session.reset.connect(self._forget)
        session.revealed.connect(self.leave)
        session.changed.connect(self._refresh)
        session.runs.changed.connect(self._enable)

    def compare(self) -> None:
        setup = self._session.setup
        parameters = setup.pair_parameters()
        outputs = dict.fromkeys(("OUTPUT", "REPORT", "MATRIX", "CLASSES"), TEMPORARY)

        def show(run: Run) -> None:
            self._forget()
            self._compared, self._report = parameters, run["REPORT"]
            add_result(run.layer("OUTPUT"), tr("Match map"), setup.title)
            self.warnings.say(*run.feedback.warnings)
            self._show_scores(run)
            self.matrix.show_matrix(run.rows("MATRIX"), run.rows("CLASSES"))
            self._refresh()
            self._session.revealed.emit(self.scores)
            if setup.open_report:
                open_file(self._report)

        self._session.run("compare", parameters | outputs, show, again=self.compare)

    def leave(self) -> None:
        self.matrix.clearSelection()

    def _show_scores(self, run: Run) -> None:
        known = measures()
        names = [name for name in SCORES if run.results.get(name.upper()) is not None]
        self.scores.show_rows([], [(known[n].title, figure(run[n.upper()], 3)) for n in names])
        for index, name in enumerate(names):
            for cell in (self.scores.item(index, 0), self.scores.item(index, 1)):
                cell.setToolTip(tip(f"{known[name].title}\n{known[name].meaning}"))

    def _forget(self) -> None:
        self.leave()
        self._session.runs.cancel(_LOCATING)
        self._compared, self._report, self._surface = {}, "", None
        self.warnings.say()
        self.scores.show_rows([], [])
        self._light_up()

    def _refresh(self) -> None:
        setup = self._session.setup
        if not self._compared:
            is_set_up = setup.has_maps
            self.status.say("" if is_set_up else tr("Choose two maps under “Set up” first."))
        elif self._compared != setup.pair_parameters():
            self.status.say(tr("These scores are for an earlier set-up. Compare again."))
        elif setup.pairing.is_fitted:
            self.status.say(tr("Pairing by overlap flatters the scores. Check it under “Set up”."))
        else:
            self.status.say()
        self._matrix_section.setVisible(bool(self._compared))
        self._enable()

    def _enable(self) -> None:
        self.again.setEnabled(self._session.is_ready)
        self.report.setEnabled(bool(self._report))

    def _light_up(self) -> None:
        pairs = self.matrix.selected_pairs()
        self.clear.setVisible(bool(pairs))
        self.caption.say(
            describe(pairs)
            if pairs
            else tr("Rows are predicted, columns the reference. Click a cell to light it up.")
        )
        if not pairs:
            self._spotlight.hide()
        elif self._surface is not None:
            codes = [self._codes.get((pair["reference"], pair["predicted"])) for pair in pairs]
            self._spotlight.show(self._surface, [code for code in codes if code is not None])
        elif _LOCATING not in self._session.runs.active:
            outputs = dict.fromkeys(("OUTPUT_CLASSES", "MATRIX"), TEMPORARY)
            self._session.run("compare", self._compared | outputs, self._located, purpose=_LOCATING)

    def _located(self, run: Run) -> None:
        self._surface = run.layer("OUTPUT_CLASSES")
        self._codes = {(r["reference"], r["predicted"]): r["code"] for r in run.rows("MATRIX")}
        self._light_up()
