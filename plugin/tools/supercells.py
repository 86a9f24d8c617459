"""Supercells."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, make_supercells
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Supercells(Tool):
    ID = "supercells"
    GROUP = "unreferenced"
    SCORES = ("count",)

    def about(self) -> About:
        return About(
            tr("Supercells"),
            tr("slic,superpixel,segmentation,obia,regions"),
            tr(
                "Cuts a raster of any number of bands into compact segments of similar cells, "
                "by SLIC. Use them as zones, or as objects to classify.\n\n"
                "The same input always gives the same segments. Each is in one piece, and cells "
                "that are empty in any band belong to none. The raster may be of any size."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.raster("INPUT", tr("Raster"))
        yield from declare.slic()
        yield declare.raster_output("OUTPUT", tr("Supercell ids"))
        yield declare.table("POLYGONS", tr("Supercells"), declare.POLYGONS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return make_supercells(
            inputs.raster("INPUT"),
            inputs.slic(),
            output=outputs["OUTPUT"],
            polygons="POLYGONS" in outputs,
            runner=runner,
        )
