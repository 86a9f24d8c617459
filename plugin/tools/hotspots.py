"""Disagreement hotspots."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import HotspotKind, Result, Runner, find_hotspots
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
                "present or both absent. To look for one kind of disagreement, choose it or name "
                "its classes: all other cells then count as matching.\n\n"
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
        yield from self._filters()
        yield declare.table("OUTPUT", tr("Hotspots"), declare.POLYGONS)
        yield declare.table("POINTS", tr("Places to visit"), declare.POINTS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return find_hotspots(
            inputs.pair(),
            present=inputs["PRESENT"],
            window=inputs["WINDOW"],
            threshold=inputs["THRESHOLD"],
            count=inputs["COUNT"],
            kind=HotspotKind(inputs["KIND"]),
            in_reference=inputs["IN_REFERENCE"],
            in_predicted=inputs["IN_PREDICTED"],
            min_area=inputs["MIN_AREA"] or 0,
            min_cells=inputs["MIN_CELLS"],
            runner=runner,
        )

    def _filters(self) -> Iterator[declare.Parameter]:
        yield declare.choice(
            "KIND",
            tr("Kind of disagreement"),
            [tr("Any"), tr("Present in the reference only"), tr("Present in the prediction only")],
        )
        help = tr("Classes by number or name. Give both lists to look for one pair of classes.")
        yield declare.class_list(
            "IN_REFERENCE", tr("Only where the reference has"), help, "REFERENCE"
        )
        yield declare.class_list(
            "IN_PREDICTED", tr("Only where the prediction has"), help, "PREDICTED"
        )
        yield declare.number("MIN_AREA", tr("Least area, in hectares"), 0)
        yield declare.advanced(
            declare.integer(
                "MIN_CELLS", tr("Least area, in cells"), 1, tr("For maps without a CRS, too.")
            )
        )
