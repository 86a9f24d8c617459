"""Disagreement hotspots."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, find_hotspots
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Hotspots(Tool):
    ID = "hotspots"
    GROUP = "locate"
    SCORES = ("count",)

    def about(self) -> About:
        return About(
            tr("Disagreement hotspots"),
            tr("field work,gps,cluster,patch,rank,priority"),
            tr(
                "Ranks the places where two maps disagree most. Use it to decide where to send "
                "a field crew.\n\n"
                "A hotspot is a connected patch of cells around which less than the threshold "
                "of the window matches. If present classes are named, cells match when both are "
                "present or both absent.\n\n"
                "Hotspots are ranked by their disagreeing area. Each has its match, its "
                "commonest pair of differing classes, and a point on such a cell. Save the "
                "points as .gpx for a GPS."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.present()
        yield declare.integer(
            "WINDOW",
            tr("Window size, in cells"),
            17,
            tr("An odd size. Larger gives fewer, smoother hotspots."),
        )
        yield declare.number("THRESHOLD", tr("Match below which a cell is hot"), 0.5, most=1)
        yield declare.integer("COUNT", tr("Most hotspots to keep"), 100)
        yield declare.table("OUTPUT", tr("Hotspots"), declare.POLYGONS)
        yield declare.table("POINTS", tr("Places to visit"), declare.POINTS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return find_hotspots(
            inputs.pair(),
            present=inputs["PRESENT"],
            window=inputs["WINDOW"],
            threshold=inputs["THRESHOLD"],
            count=inputs["COUNT"],
            runner=runner,
        )
