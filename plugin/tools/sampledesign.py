"""Design a sample."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, SampleSettings, design_sample
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool

_DEFAULT = SampleSettings


class SampleDesign(Tool):
    ID = "sampledesign"
    GROUP = "prepare"
    SCORES = ("count", "expected_se")

    def about(self) -> About:
        return About(
            tr("Design a sample"),
            tr("stratified,random points,sample size,olofsson,neyman,validation,reference data"),
            tr(
                "Draws random points from a map, ready to label with their true class. Use it "
                "when there is no reference map.\n\n"
                "Save the points to a file, as a temporary layer is lost when QGIS closes. "
                "Fill in their field “reference”, in the order of their ids, and give "
                "them to “Accuracy from points”. They carry their strata in hidden fields, so "
                "they can judge this map or any other of the same area.\n\n"
                "The size and the allocation follow Olofsson et al. (2014)."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.map_layer("PREDICTED", tr("Map"), tr("Its classes are the strata."))
        yield declare.class_field(
            "PREDICTED_FIELD", tr("Class field of a polygon map"), "PREDICTED"
        )
        yield declare.area()
        yield declare.choice(
            "DESIGN", tr("Design"), [tr("Stratified by class"), tr("Simple random")]
        )
        yield declare.integer(
            "SIZE", tr("Number of points"), None, tr("Without it, as many as the target needs.")
        )
        yield declare.number(
            "TARGET_SE",
            tr("Target standard error of the accuracy"),
            _DEFAULT.target_se,
            tr("0.01 gives a 95% interval of about ± 2 percentage points."),
        )
        yield declare.text(
            "EXPECTED_ACCURACY",
            tr("Expected accuracy"),
            tr(
                "A guess at the user's accuracy: one number, or one for each class in order, such "
                "as 0.7,0.6,0.9. It sets the size, and a poor guess biases no estimate."
            ),
            str(_DEFAULT.expected_accuracy),
        )
        yield declare.choice(
            "ALLOCATION",
            tr("Allocation"),
            [tr("Proportional to area"), tr("Equal"), tr("Neyman")],
            tr(
                "Equal suits the user's accuracy of each class. Neyman gives the narrowest "
                "overall interval, with more points where more errors are expected."
            ),
        )
        yield _from_zero("MINIMUM", tr("Fewest points in a class"), _DEFAULT.minimum)
        yield declare.advanced(
            _from_zero("SEED", tr("Seed"), _DEFAULT.seed, tr("Another seed gives other points."))
        )
        yield from declare.reading_of("PREDICTED", tr("Map"))
        yield declare.exclude()
        yield declare.nodata()
        yield declare.table("OUTPUT", tr("Sample"), declare.POINTS)
        yield declare.table("STRATA", tr("Strata and allocation"))

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        settings = SampleSettings(
            inputs["DESIGN"],
            inputs["SIZE"] or None,
            inputs["TARGET_SE"],
            inputs["EXPECTED_ACCURACY"] or _DEFAULT.expected_accuracy,
            inputs["ALLOCATION"],
            inputs["MINIMUM"],
            inputs["SEED"],
        )
        return design_sample(
            inputs.map("PREDICTED"),
            settings,
            area=inputs.polygons("AREA"),
            exclude=inputs.source("EXCLUDE"),
            operations=inputs.operations,
            nodata=inputs["NODATA"],
            runner=runner,
        )


def _from_zero(name: str, title: str, default: int, help: str = "") -> declare.Parameter:
    parameter = declare.integer(name, title, default, help)
    parameter.setMinimum(0)
    return parameter
