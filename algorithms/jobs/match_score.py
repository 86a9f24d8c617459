"""The share of cells to which two maps give the same class."""

from __future__ import annotations

from functools import partial

from ..align.pair import Pair
from ..core.runner import Runner
from ..io.paths import FilePath
from ..metrics.surfaces import NODATA, match_legend, match_table
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.reducers import pair_painter
from ..pipeline.result import Result


def match_score(
    pair: Pair,
    *,
    output: FilePath | None = None,
    corrected: bool = False,
    runner: Runner = Runner(),
) -> Result:
    """The overall accuracy: the share of cells to which both maps give the same class.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    output : Where to write the match map: 0 differs, 1 same, 2 unpredicted.
    corrected : Draw unpredicted cells as 0.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The scores "match", "match_corrected" and "match_by_area", each from 0 to 1, and the
        counts of cells.

    Examples
    --------
    >>> match_score(Pair(Raster("survey.tif"), Raster("model.tif"))).scores["match"]
    """
    with (
        Outputs(pair.sources, runner, {"output": output}) as outputs,
        Comparison.of(pair) as comparison,
    ):
        table = partial(match_table, corrected=corrected)
        counts = comparison.count(runner, pair_painter(outputs, "output", table, "uint8", NODATA))
        styles = {"output": match_legend(counts.matrix, corrected)}
        outputs.finish(styles)
    return comparison_result(counts, {**counts.match_scores(), **counts.cells}, styles=styles)
