"""Scores in which every class weighs the same."""

from __future__ import annotations

from ..align.pair import Pair
from ..core.runner import Runner
from ..metrics.scores import balanced_scores
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result


def balanced_match(pair: Pair, *, runner: Runner = Runner()) -> Result:
    """Scores in which every class weighs the same, with the tables "matrix" and "classes"."""
    with Comparison(pair) as comparison:
        survey = PairCounts(comparison, runner)
    survey.check_scorable()
    matrix = survey.matrix
    return with_remarks(
        survey,
        {**balanced_scores(matrix.margins), **survey.counts},
        {"matrix": matrix.pair_table, "classes": matrix.scores_by_class},
    )
