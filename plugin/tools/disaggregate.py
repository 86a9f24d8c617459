"""Disaggregate."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, disaggregate
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Disaggregate(Tool):
    ID = "disaggregate"
    GROUP = "prepare"

    def about(self) -> About:
        return About(
            tr("Disaggregate"),
            tr("resample,align,warp,nearest,majority,resolution"),
            tr(
                "Writes a raster on the grid of another, or with each cell split by a factor. "
                "Values, data type and colours are kept.\n\n"
                "Use it when you want the aligned raster itself. The other tools align their "
                "maps as they read them, and do not need it."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.raster("PREDICTED", tr("Raster to disaggregate"))
        yield declare.raster("REFERENCE", tr("Raster whose grid to match"), optional=True)
        yield declare.integer(
            "FACTOR",
            tr("Or a factor"),
            None,
            tr("Each cell is split this many times, across and down."),
        )
        yield declare.area()
        yield declare.resampling()
        yield declare.band("PREDICTED_BAND", tr("Band"), "PREDICTED")
        yield declare.raster_output("OUTPUT", tr("Disaggregated map"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return disaggregate(
            inputs.raster("PREDICTED", inputs["PREDICTED_BAND"]),
            reference=inputs.raster("REFERENCE"),
            factor=inputs["FACTOR"],
            area=inputs.polygons("AREA"),
            majority=inputs["RESAMPLING"] == 1,
            operations=inputs.operations,
            output=outputs["OUTPUT"],
            runner=runner,
        )
