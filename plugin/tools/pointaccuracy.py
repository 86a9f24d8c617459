"""Accuracy from points."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import QgsProcessingParameterField

from ...algorithms import Result, Runner, point_accuracy
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..inputs.points import points_of
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class PointAccuracy(Tool):
    ID = "pointaccuracy"
    GROUP = "compare"
    SCORES = (
        "accuracy",
        "accuracy_ci",
        "accuracy_unweighted",
        "points_used",
        "points_off_map",
        "points_on_nodata",
        "points_without_class",
    )

    def about(self) -> About:
        return About(
            tr("Accuracy from points"),
            tr("sample,olofsson,area estimation,confidence interval,stratified,ground truth"),
            tr(
                "Estimates a map's accuracy and the true areas of its classes from sample "
                "points, with 95% intervals. Use it when the reference is a set of checked "
                "places, and no map.\n\n"
                "The estimates follow Olofsson et al. (2014). They hold for points that were "
                "drawn at random, from the whole map or within each mapped class."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.map_layer("PREDICTED", tr("Map"))
        yield declare.class_field(
            "PREDICTED_FIELD", tr("Class field of a polygon map"), "PREDICTED"
        )
        yield declare.features("POINTS", tr("Sample points"), declare.POINTS)
        yield QgsProcessingParameterField(
            "FIELD", tr("Class field of the points"), parentLayerParameterName="POINTS"
        )
        yield declare.area()
        yield declare.class_table("REFERENCE_CLASSES", tr("Points: class table"))
        yield from declare.reading_of("PREDICTED", tr("Map"))
        yield declare.nodata()
        yield declare.legends()
        yield from declare.report()
        yield from declare.matrix_and_classes()

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return point_accuracy(
            inputs.map("PREDICTED"),
            points_of(
                inputs.layers["POINTS"], inputs["FIELD"], inputs.class_table("REFERENCE_CLASSES")
            ),
            area=inputs.polygons("AREA"),
            operations=inputs.operations,
            nodata=inputs["NODATA"],
            legends=inputs["LEGENDS"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )
