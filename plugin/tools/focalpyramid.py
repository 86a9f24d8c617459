"""Focal pyramid."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import PyramidSettings, Result, Runner, focal_pyramid
from ...algorithms.frontend import (
    DEFAULT_SLICES,
    DEFAULT_WINDOWS,
    MAPPED_METRICS,
    METRICS,
    measures,
    tr,
)
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class FocalPyramid(Tool):
    ID = "focalpyramid"
    GROUP = "locate"
    SCORES = ("equilibrium",)

    def about(self) -> About:
        return About(
            tr("Focal pyramid"),
            tr("scale,moving window,neighbourhood,multiscale,fractions skill score,fss,f1"),
            tr(
                "Scores two maps in moving windows of growing size. Use it to see where they "
                "disagree, and at what scale the local differences even out.\n\n"
                "Each window size is a level, with a mean and a standard deviation in the "
                "table. The sizes chosen as slices also become bands of the rasters.\n\n"
                "F1 stays at 0 for a stream that is drawn one cell off, whatever the window. "
                "The fractions skill score forgives such shifts, and so shows the scale at "
                "which the maps agree."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.present()
        yield declare.text(
            "WINDOWS",
            tr("Window sizes, in cells"),
            tr(
                "Odd sizes such as 7,17, a range such as 3-99, all, or auto: about 25 sizes that "
                "grow up to the whole map."
            ),
            DEFAULT_WINDOWS,
        )
        yield declare.text(
            "SLICES",
            tr("Window sizes to map"),
            tr(
                "The sizes that get a raster band, written in the same way. The word doubling "
                "gives 3, 7, 15 and so on to 127, as far as the map holds them."
            ),
            DEFAULT_SLICES,
        )
        titles = [measures()[metric].title for metric in METRICS]
        usual = [METRICS.index(metric) for metric in PyramidSettings().metrics]
        yield declare.choice(
            "METRICS", tr("Metrics"), titles, tr("For the table and the report."), several=usual
        )
        yield declare.switch("PER_CLASS", tr("Score each present class on its own"))
        yield from map(declare.advanced, self._rules())
        yield from declare.report()
        for metric in MAPPED_METRICS:
            title = measures()[metric].title
            yield declare.raster_output(
                f"OUTPUT_{metric.upper()}", tr("{metric} pyramid", metric=title), on=metric == "f1"
            )
        yield declare.table("LEVELS", tr("Levels"), on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        settings = PyramidSettings(
            windows=inputs["WINDOWS"],
            slices=inputs["SLICES"],
            metrics=[METRICS[index] for index in inputs["METRICS"]],
            per_class=inputs["PER_CLASS"],
            clip_edges=inputs["CLIP_EDGES"],
            unpredicted_absent=inputs["UNPREDICTED_ABSENT"],
            drop_no_agreement=inputs["DROP_NO_AGREEMENT"],
            tolerance=inputs["TOLERANCE"],
        )
        rasters = {metric: outputs[f"OUTPUT_{metric.upper()}"] for metric in MAPPED_METRICS}
        return focal_pyramid(
            inputs.pair(),
            settings,
            present=inputs["PRESENT"],
            rasters=rasters,
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )

    def _rules(self) -> Iterator[declare.Parameter]:
        yield declare.switch(
            "CLIP_EDGES", tr("Keep windows that cross the edge"), tr("They are clipped to the map.")
        )
        yield declare.switch("UNPREDICTED_ABSENT", tr("Count unpredicted cells as absent"))
        yield declare.switch(
            "DROP_NO_AGREEMENT",
            tr("Drop windows without any agreement"),
            tr("This hides the worst places, and so inflates the scores of small windows."),
        )
        yield declare.number(
            "TOLERANCE",
            tr("Tolerance of the equilibrium"),
            PyramidSettings().tolerance,
            tr("How far a mean may move while the window doubles."),
            most=1,
        )
