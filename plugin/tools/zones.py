"""Scores by zone."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import InvalidSetting, Result, Runner, zone_scores
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Zones(Tool):
    ID = "zones"
    GROUP = "locate"
    SCORES = ("count",)

    def about(self) -> About:
        return About(
            tr("Scores by zone"),
            tr("zonal,catchment,district,segment,region,statistics"),
            tr(
                "Scores each catchment, district or segment on its own. Use it to find the "
                "regions in which a map can be trusted.\n\n"
                "Give the zones as polygons or as a raster of ids. Each gets the match scores, "
                "the balanced scores, kappa, MCC and its counts of cells, and the presence "
                "scores where present classes are named or both maps have a class 0.\n\n"
                "Overlapping zones each get their full count, and a zone with nothing to score "
                "gets nulls. The layer is coloured by F1 if present classes are named, and else "
                "by match."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.present()
        yield declare.features("ZONES", tr("Zones"), declare.POLYGONS, optional=True)
        yield declare.raster("ZONE_IDS", tr("Or zones as a raster of ids"), optional=True)
        yield declare.table("OUTPUT", tr("Scores by zone"), declare.POLYGONS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        given = [name for name in ("ZONES", "ZONE_IDS") if name in inputs.layers]
        if len(given) != 1:
            raise InvalidSetting(
                tr("Give the zones either as polygons or as a raster of ids, but not both.")
            )
        zones, outputs.bases["OUTPUT"] = inputs.regions(given[0])
        return zone_scores(inputs.pair(), zones, present=inputs["PRESENT"], runner=runner)
