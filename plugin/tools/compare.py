"""Compare two maps."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, compare
from ...algorithms.frontend import BALANCED, COUNTS, MATCH, PRESENCE, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Compare(Tool):
    ID = "compare"
    GROUP = "compare"
    SCORES = (
        *MATCH,
        *BALANCED,
        "kappa",
        "mcc",
        "quantity",
        "exchange",
        "shift",
        "match_ceiling",
        "offset_x",
        "offset_y",
        *PRESENCE,
        *COUNTS,
    )

    def about(self) -> About:
        return About(
            tr("Compare two maps"),
            tr("accuracy,agreement,validation,report,confusion matrix,kappa,land cover,change"),
            tr(
                "Compares two maps and writes every score, the match map and a report. Start "
                "here: two layers and Run are enough. It warns if the prediction is clearly out "
                "of place.\n\n"
                "The maps may be rasters or polygons, and may differ in cell size and CRS. "
                "Classes with equal names are paired whatever their codes. For other legends, "
                "make class tables with “Match legends”.\n\n"
                "Name the present classes to add precision, recall and F1 for a question such "
                "as wet or dry. The other scores still compare class by class, unless the "
                "legends have little else in common: then all are of present against absent."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.present()
        yield from declare.report()
        yield declare.raster_output("OUTPUT", tr("Match map"))
        yield declare.raster_output("OUTPUT_CLASSES", tr("Class surface"), on=False)
        yield from declare.matrix_and_classes()
        yield declare.file_output("JSON", tr("Report as JSON"), "JSON files (*.json)", on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return compare(
            inputs.pair(),
            present=inputs["PRESENT"],
            output=outputs["OUTPUT"],
            output_classes=outputs["OUTPUT_CLASSES"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            json=outputs["JSON"],
            runner=runner,
        )
