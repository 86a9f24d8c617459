"""Where a prediction reaches, where it matches, and how well it finds each class."""

from __future__ import annotations

from functools import partial
from typing import Any

from .core.legend import Legend
from .core.result import Result
from .core.scores import balanced_scores, match_scores
from .core.surfaces import NODATA, match_legend, match_table, status_legend, status_table
from .raster.comparison import Comparison
from .raster.outputs import Outputs, layers_of
from .raster.remarks import with_remarks
from .raster.runner import Runner
from .raster.sources import FilePath, Pair
from .raster.survey import Survey


def status_map(pair: Pair, *, output: FilePath | None = None, runner: Runner = Runner()) -> Result:
    """Count the cells that are outside (0), predicted (1) and unpredicted (2), and map them."""
    with (
        Outputs(layers_of(pair), runner, {"output": output}) as outputs,
        Comparison(pair) as comparison,
    ):
        survey = Survey(
            comparison,
            runner,
            outputs.painter("output", comparison.stack, status_table, "uint8", None),
        )
        outside, predicted, unpredicted = survey.counts.values()
        scores = {
            **survey.counts,
            "share_predicted": predicted / (predicted + unpredicted),
            "share_unpredicted": unpredicted / (predicted + unpredicted),
        }
        result = with_remarks(
            survey, scores, styles={"output": status_legend(outside, predicted, unpredicted)}
        )
        outputs.finish(result.styles)
    return result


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
        survey = Survey(
            comparison, runner, outputs.painter("output", comparison.stack, table, "uint8", NODATA)
        )
        survey.check_scorable()
        scores = {**all_match_scores(survey), **survey.counts}
        result = with_remarks(survey, scores, styles={"output": legend_of_match(survey, corrected)})
        outputs.finish(result.styles)
    return result


def balanced_match(pair: Pair, *, runner: Runner = Runner()) -> Result:
    """Scores in which every class weighs the same, with the tables "matrix" and "classes"."""
    with Comparison(pair) as comparison:
        survey = Survey(comparison, runner)
    survey.check_scorable()
    matrix = survey.matrix
    return with_remarks(
        survey,
        {**balanced_scores(matrix.margins), **survey.counts},
        {"matrix": matrix.pair_table, "classes": matrix.class_table},
    )


def all_match_scores(survey: Survey) -> dict[str, Any]:
    matrix = survey.matrix
    margins = matrix.area_margins if survey.comparison.frame.areas.vary else matrix.margins
    return {**match_scores(matrix.margins), "match_by_area": match_scores(margins)["match"]}


def legend_of_match(survey: Survey, corrected: bool = False) -> Legend:
    _, predicted, unpredicted = survey.counts.values()
    same = int(survey.matrix.margins.agreeing.sum())
    return match_legend(same, predicted - same, unpredicted, corrected)
