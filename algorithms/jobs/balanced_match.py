"""Scores in which every class weighs the same."""

from __future__ import annotations

from ..align.pair import Pair
from ..core.runner import Runner
from ..metrics.scores import balanced_scores
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.result import Result


def balanced_match(pair: Pair, *, runner: Runner = Runner()) -> Result:
    """Score a prediction so that every class weighs the same, however rare.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The scores "ncbm", "cbm1", "cbm2" and "mean_recall_corrected", each from 0 to 1 (Faye
        et al. 2024), the counts of cells, and the tables "matrix" and "classes".

    Examples
    --------
    >>> balanced_match(Pair(Raster("survey.tif"), Raster("model.tif"))).scores["ncbm"]
    """
    with Comparison.of(pair) as comparison:
        counts = comparison.count(runner)
    matrix = counts.matrix
    return comparison_result(
        counts,
        {**balanced_scores(matrix.margins), **counts.cells},
        {"matrix": matrix.pair_table, "classes": matrix.scores_by_class},
    )
