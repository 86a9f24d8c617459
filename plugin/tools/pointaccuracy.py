"""Accuracy from points."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, point_accuracy
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..inputs.points import sample_of, sample_parameters
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class PointAccuracy(Tool):
    ID = "pointaccuracy"
    GROUP = "compare"
    SCORES = (
        "accuracy",
        "accuracy_ci",
        "accuracy_unweighted",
        "kappa",
        "points_used",
        "points_off_map",
        "points_on_nodata",
        "points_without_class",
        "points_repeated",
        "points_tied",
    )

    def about(self) -> About:
        return About(
            tr("Accuracy from points"),
            tr("sample,olofsson,stehman,area estimation,confidence interval,stratified,plots"),
            tr(
                "Estimates a map's accuracy and the true areas of its classes from sample "
                "points, with 95% intervals. Use it when the reference is a set of checked "
                "places, and no map.\n\n"
                "Points from “Design a sample” carry their strata, and can judge any map. For "
                "other points, give the layer on which they were stratified. Without it they must "
                "have been drawn at random, from the whole map or within each of its classes. The "
                "estimates follow Stehman (2014), and Olofsson et al. (2014) where the strata are "
                "the map's classes."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.map_layer("PREDICTED", tr("Map"))
        yield declare.class_field(
            "PREDICTED_FIELD", tr("Class field of a polygon map"), "PREDICTED"
        )
        yield from sample_parameters()
        yield declare.area()
        yield declare.class_table("REFERENCE_CLASSES", tr("Points: class table"))
        yield from declare.reading_of("PREDICTED", tr("Map"))
        yield declare.exclude()
        yield declare.nodata()
        yield declare.legends()
        yield from declare.report()
        yield from declare.matrix_and_classes()
        yield declare.table("OUTPUT", tr("Points, right or wrong"), declare.POINTS)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        points, strata = sample_of(inputs)
        return point_accuracy(
            inputs.map("PREDICTED"),
            points,
            strata=strata,
            area=inputs.polygons("AREA"),
            exclude=inputs.source("EXCLUDE"),
            operations=inputs.operations,
            nodata=inputs["NODATA"],
            legends=inputs["LEGENDS"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )
