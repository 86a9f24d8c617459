"""Confusion surface."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, confusion_surface
from ...algorithms.frontend import COUNTS, PRESENCE, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class ConfusionSurface(Tool):
    ID = "confusionsurface"
    GROUP = "compare"
    SCORES = (*PRESENCE, *COUNTS)

    def about(self) -> About:
        return About(
            tr("Confusion surface"),
            tr("presence,absence,precision,recall,f1,csi,flood,wetland,contingency"),
            tr(
                "Maps where two layers agree that something is present, and where only one "
                "shows it. Use it for wetlands, floods, habitats and other questions of yes or "
                "no.\n\n"
                "The presence surface has 0 for both absent, 1 for reference only, 2 for "
                "prediction only, 3 for both present and 4 for unpredicted. The class surface "
                "has a value for each pair of classes. The matrix's code is the value on the "
                "class surface if you make that, and else on the presence surface.\n\n"
                "If no class is named and the maps do not make plain what is present, both "
                "outputs are the class surface, and the presence scores are undefined."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.present()
        yield declare.raster_output("OUTPUT", tr("Presence surface"))
        yield declare.raster_output("OUTPUT_CLASSES", tr("Class surface"), on=False)
        yield from declare.matrix_and_classes()

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return confusion_surface(
            inputs.pair(),
            present=inputs["PRESENT"],
            output=outputs["OUTPUT"],
            output_classes=outputs["OUTPUT_CLASSES"],
            runner=runner,
        )
