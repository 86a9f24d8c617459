"""Balanced match."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, balanced_match
from ...algorithms.frontend import BALANCED, COUNTS, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class BalancedMatch(Tool):
    ID = "balancedmatch"
    GROUP = "compare"
    SCORES = (*BALANCED, *COUNTS)

    def about(self) -> About:
        return About(
            tr("Balanced match"),
            tr("balanced accuracy,recall,confusion matrix,rare classes,ncbm,cbm"),
            tr(
                "Scores a prediction so that every class weighs the same, however rare. Use it "
                "when a map could score well just by showing the commonest class.\n\n"
                "The scores differ only in what unpredicted cells cost, and are all equal if "
                "there are none."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield from declare.matrix_and_classes(on=True)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return balanced_match(inputs.pair(), runner=runner)
