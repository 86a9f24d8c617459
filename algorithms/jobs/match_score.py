"""The share of cells to which two maps give the same class."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..align.pair import Pair, layers_of
from ..classes.styles import Legend
from ..core.runner import Runner
from ..io.paths import FilePath
from ..metrics.scores import match_scores
from ..metrics.surfaces import NODATA, match_legend, match_table
from ..output.outputs import Outputs
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result


def match_score(
    pair: Pair,
    *,
    output: FilePath | None = None,
    corrected: bool = False,
    runner: Runner = Runner(),
) -> Result:
    """The share of equal cells, and a map: 0 differs, 1 same, 2 unpredicted (0 if `corrected`)."""
    with (
        Outputs(layers_of(pair), runner, {"output": output}) as outputs,
        Comparison(pair) as comparison,
    ):
        table = partial(match_table, corrected=corrected)
        survey = PairCounts(
            comparison, runner, outputs.painter("output", comparison.stack, table, "uint8", NODATA)
        )
        survey.check_scorable()
        scores = {**all_match_scores(survey), **survey.counts}
        result = with_remarks(survey, scores, styles={"output": legend_of_match(survey, corrected)})
        outputs.finish(result.styles)
    return result


def all_match_scores(survey: PairCounts) -> dict[str, Any]:
    matrix = survey.matrix
    margins = matrix.area_margins if survey.comparison.frame.areas.vary else matrix.margins
    return {**match_scores(matrix.margins), "match_by_area": match_scores(margins)["match"]}


def legend_of_match(survey: PairCounts, corrected: bool = False) -> Legend:
    _, predicted, unpredicted = survey.counts.values()
    same = int(survey.matrix.margins.agreeing.sum())
    return match_legend(same, predicted - same, unpredicted, corrected)
