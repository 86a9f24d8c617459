"""Why maps differ."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, SimilarityTable, error_sources
from ...algorithms.frontend import COUNTS, HALVING, MOST_RADIUS, RADIUS, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class ErrorSources(Tool):
    ID = "errorsources"
    GROUP = "locate"
    SCORES = (
        "offset_x",
        "offset_y",
        "match",
        "match_after_offset",
        "share_near",
        "share_far",
        "fuzzy_match",
        "fuzzy_expected",
        "fuzzy_kappa",
        "kappa",
        *COUNTS,
    )

    def about(self) -> About:
        return About(
            tr("Why maps differ"),
            tr("offset,shift,misregistration,fuzzy kappa,near miss,tolerance,similarity,edges"),
            tr(
                "Tells misplacement, blurred edges and real errors apart. Use it when a score is "
                "lower than you expected.\n\n"
                "It tries every move of the prediction within the radius, and gives the best as "
                "the offset if its gain is clear.\n\n"
                "A cell that differs is a near miss if each map has the other's class within the "
                "radius, and else a far miss. The map has 0 for agrees, 1 for a near miss, 2 for "
                "a far miss and 3 for unpredicted. The fuzzy kappa gives near misses part marks."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield from declare.pair()
        yield declare.number(
            "RADIUS",
            tr("Radius, in cells"),
            RADIUS,
            tr("How far to look for an offset, and for the right class."),
            most=MOST_RADIUS,
        )
        yield declare.advanced(
            declare.number(
                "HALVING",
                tr("Halving distance, in cells"),
                HALVING,
                tr("The distance over which the credit for a near miss halves."),
            )
        )
        similarity = declare.class_table("SIMILARITY", tr("Similar classes"))
        similarity.setHelp(
            tr("A table with the columns reference, predicted and similarity, from 0 to 1.")
        )
        yield similarity
        yield declare.advanced(declare.present())
        yield from declare.report()
        yield declare.raster_output("OUTPUT", tr("Near and far misses"))
        yield declare.raster_output("OUTPUT_SIMILARITY", tr("Fuzzy similarity"), on=False)
        yield declare.table("TOLERANCE", tr("Match by tolerated distance"), on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        table = inputs.rows("SIMILARITY", columns=3)
        return error_sources(
            inputs.pair(),
            radius=inputs["RADIUS"],
            halving=inputs["HALVING"],
            similarity=SimilarityTable.from_rows(*table) if table else None,
            present=inputs["PRESENT"],
            output=outputs["OUTPUT"],
            output_similarity=outputs["OUTPUT_SIMILARITY"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )
