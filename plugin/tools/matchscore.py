"""Match score."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, match_score
from ...algorithms.frontend import COUNTS, MATCH, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class MatchScore(Tool):
    ID = "matchscore"
    GROUP = "compare"
    SCORES = (*MATCH, *COUNTS)

    def about(self) -> About:
        return About(
            tr("Match score"),
            tr("overall accuracy,agreement,difference,validation"),
            tr(
                "Finds the share of cells to which two maps give the same class. The map shows "
                "1 where they do, 0 where they differ, and 2 where there is no prediction.\n\n"
                "Use it when every cell matters equally. Common classes dominate it; if rare "
                "ones matter, use the balanced match."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.advanced(
            declare.switch(
                "CORRECTED",
                tr("Show unpredicted cells as differing"),
                tr("Changes the map alone; both scores are always given."),
            )
        )
        yield declare.raster_output("OUTPUT", tr("Match map"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return match_score(
            inputs.pair(), output=outputs["OUTPUT"], corrected=inputs["CORRECTED"], runner=runner
        )
