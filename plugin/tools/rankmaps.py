"""Rank maps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...algorithms import InvalidSetting, Result, Runner, rank_maps
from ...algorithms.frontend import RANKING_SCORES, tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..inputs.points import has_sample, sample_of, sample_parameters
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class RankMaps(Tool):
    ID = "rankmaps"
    GROUP = "compare"
    SCORES = RANKING_SCORES

    def about(self) -> About:
        return About(
            tr("Rank maps"),
            tr("best,choose,significance,jackknife,ensemble,consensus,intercomparison,vote"),
            tr(
                "Tells which of several maps is best, and whether its lead is clear or could be "
                "chance. The reference is a map or a labelled sample.\n\n"
                "All are scored on the cells that all cover, so a map cannot win by leaving out "
                "the hard places. Each may have its own grid and CRS.\n\n"
                "Without a reference, it gives the maps' consensus and how alike they are."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.map_layers(
            "CANDIDATES", tr("Candidates"), tr("The rasters or polygons to rank.")
        )
        yield declare.switch("EACH_BAND", tr("Each band is a candidate"))
        yield declare.class_field(
            "PREDICTED_FIELD", tr("Class field of the candidates"), "CANDIDATES"
        )
        yield declare.map_layer(
            "REFERENCE",
            tr("Reference map"),
            tr("Give this, or sample points, or neither."),
            optional=True,
        )
        yield declare.class_field(
            "REFERENCE_FIELD", tr("Class field of the reference"), "REFERENCE"
        )
        for parameter in sample_parameters(optional=True):
            yield declare.advanced(parameter) if "STRATA" in parameter.name() else parameter
        yield declare.area()
        yield declare.present("REFERENCE")
        yield declare.choice(
            "METRIC",
            tr("Rank by"),
            [
                tr("Automatic"),
                tr("Match"),
                tr("Intersection over union (IoU)"),
                tr("F1"),
                tr("Class-balanced match (NCBM)"),
                tr("Kappa"),
                tr("Matthews correlation (MCC)"),
            ],
            tr("Automatic is IoU if present classes are named, and else the match."),
        )
        yield from declare.reading_of("REFERENCE", tr("Reference"))
        yield from declare.reading_of("PREDICTED", tr("Candidates"))
        yield from declare.map_settings()
        yield from declare.report()
        yield declare.table("RANKING", tr("Ranking"))
        yield declare.table("PAIRS", tr("Every two maps"), on=False)
        yield declare.table("CLASSES", tr("Scores by class"), on=False)
        yield declare.raster_output("OUTPUT", tr("How many are right, or agree"))
        yield declare.raster_output("OUTPUT_CONSENSUS", tr("Consensus"))
        yield declare.table("OUTPUT_POINTS", tr("Points, by how many are right"), declare.POINTS)
        yield declare.file_output("JSON", tr("Report as JSON"), "JSON files (*.json)", on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        reference, strata = _reference(inputs)
        return rank_maps(
            [inputs.map("PREDICTED", name) for name in inputs["CANDIDATES"]],
            reference,
            each_band=inputs["EACH_BAND"],
            strata=strata,
            settings=inputs.map_settings(),
            present=inputs["PRESENT"],
            metric=inputs["METRIC"],
            output=outputs["OUTPUT"],
            output_consensus=outputs["OUTPUT_CONSENSUS"],
            report=outputs["REPORT"],
            json=outputs["JSON"],
            title=inputs["TITLE"],
            runner=runner,
        )


def _reference(inputs: Inputs) -> tuple[Any, Any]:
    """The reference, and any strata."""
    reference = inputs.map("REFERENCE")
    if reference and has_sample(inputs):
        raise InvalidSetting(
            tr(
                "Both “{layer}” and sample points are given. Leave out one of them.",
                layer=reference.name,
            )
        )
    return sample_of(inputs) if has_sample(inputs) else (reference, None)
