"""Status map."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, status_map
from ...algorithms.frontend import COUNTS, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class StatusMap(Tool):
    ID = "statusmap"
    GROUP = "compare"
    SCORES = (*COUNTS, "share_predicted", "share_unpredicted")

    def about(self) -> About:
        return About(
            tr("Status map"),
            tr("coverage,gaps,nodata,unpredicted"),
            tr(
                "Shows how much of the reference a prediction covers. The map has 1 where both "
                "have a class, 2 where only the reference has, and 0 for the rest.\n\n"
                "Use it before scoring, to see the gaps that plain scores leave out and "
                "corrected ones count as misses."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.raster_output("OUTPUT", tr("Status map"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return status_map(inputs.pair(), output=outputs["OUTPUT"], runner=runner)
