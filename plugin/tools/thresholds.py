"""Best threshold."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, best_threshold
from ...algorithms.frontend import COUNTS, SCORES_AT_THRESHOLD, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class BestThreshold(Tool):
    ID = "thresholds"
    GROUP = "compare"
    SCORES = (
        *("auc", "average_precision", "threshold"),
        *SCORES_AT_THRESHOLD,
        *("tp", "fp", "fn", "tn"),
        *COUNTS,
    )

    def about(self) -> About:
        return About(
            tr("Best threshold"),
            tr("roc,auc,toc,cutoff,probability,suitability,depth,youden,tss,continuous"),
            tr(
                "Tells how well a continuous map separates present from absent, and where to cut "
                "it. Give it a flood depth, a habitat suitability or a probability as it is.\n\n"
                "A cell is called present where its value is at or above the threshold. The class "
                "table that comes out cuts the map there in any other tool.\n\n"
                "A threshold that is chosen on a reference flatters the score on that reference. "
                "To report the score, test the class table in another area."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        for parameter in declare.pair():
            if parameter.name() == "PREDICTED":
                parameter.setDescription(tr("Continuous map"))
                parameter.setHelp(tr("A raster of measurements, or polygons with a number field."))
            elif parameter.name() == "PREDICTED_FIELD":
                parameter.setDescription(tr("Number field of continuous polygons"))
                parameter.setHelp(tr("For polygons: the field that holds the values."))
            elif parameter.name() == "PREDICTED_EMPTY":
                parameter.setHelp(
                    tr(
                        "An absent class, such as 0, makes empty cells absent at any threshold, as "
                        "dry land in a depth grid is. The word unknown leaves them out."
                    )
                )
            yield parameter
        yield declare.present("REFERENCE")
        yield declare.switch(
            "LOWER_IS_PRESENT",
            tr("Lower values mean present"),
            tr("As with the height above a river, or radar backscatter from water."),
        )
        yield declare.choice(
            "METRIC",
            tr("Score to make highest"),
            [tr("Intersection over union (IoU)"), tr("Youden's J"), tr("Match")],
        )
        yield from declare.report()
        yield declare.table("OUTPUT_CLASSES", tr("Class table at the best threshold"))
        yield declare.table("CURVE", tr("Scores by threshold"), on=False)
        yield declare.file_output("JSON", tr("Report as JSON"), "JSON files (*.json)", on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return best_threshold(
            inputs.pair(),
            present=inputs["PRESENT"],
            lower_is_present=inputs["LOWER_IS_PRESENT"],
            metric=inputs["METRIC"],
            report=outputs["REPORT"],
            json=outputs["JSON"],
            title=inputs["TITLE"],
            runner=runner,
        )
