"""Match legends."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, match_legends
from ...algorithms.frontend import ASSOCIATION, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class MatchLegends(Tool):
    ID = "matchlegends"
    GROUP = "prepare"
    SCORES = ("match", *ASSOCIATION)

    def about(self) -> About:
        return About(
            tr("Match legends"),
            tr("crosswalk,harmonise,reclassify,class table,v-measure,legend"),
            tr(
                "Pairs the classes of two maps with different legends, and writes a class table "
                "for each. Give both tables to any other tool, as they are or after your edits.\n\n"
                "Equal names pair first. Each other class of the map with more classes joins the "
                "one that it overlaps most. That is fitted to these maps, so it flatters their "
                "match: check the weak pairings in the report."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.advanced(
            declare.switch(
                "KEEP_CODES",
                tr("Keep the codes if the maps seem to share them"),
                tr("Then a rare class that is badly mapped is not merged into another."),
            )
        )
        yield from declare.report()
        yield declare.table("OUTPUT_REFERENCE", tr("Class table of the reference"))
        yield declare.table("OUTPUT_PREDICTED", tr("Class table of the prediction"))
        yield declare.table("MATRIX", tr("Cross-tabulation"), on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return match_legends(
            inputs.pair(),
            keep_codes=inputs["KEEP_CODES"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )
