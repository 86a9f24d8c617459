"""Pyramid slice."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, pyramid_slice
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class PyramidSlice(Tool):
    ID = "pyramidslice"
    GROUP = "locate"

    def about(self) -> About:
        return About(
            tr("Pyramid slice"),
            tr("level,band,extract,scale,window"),
            tr(
                "Takes one window size out of a focal pyramid, as a layer of its own. All "
                "slices share one ramp from 0 to 1, so they can be compared by eye."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.raster("INPUT", tr("Pyramid"), tr("A raster from the tool “Focal pyramid”."))
        yield declare.integer(
            "WINDOW",
            tr("Window size, in cells"),
            17,
            tr("One of the sizes that the pyramid mapped."),
        )
        yield declare.text(
            "CLASS",
            tr("Class"),
            tr("Its number or label, for a pyramid that was made class by class."),
        )
        yield declare.raster_output("OUTPUT", tr("Slice"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return pyramid_slice(
            inputs.raster("INPUT"),
            inputs["WINDOW"],
            cls=inputs["CLASS"],
            output=outputs["OUTPUT"],
            runner=runner,
        )
