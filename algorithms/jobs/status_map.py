"""Where a prediction covers the reference."""

from __future__ import annotations

from ..align.pair import Pair
from ..core.runner import Runner
from ..io.paths import FilePath
from ..meaning.meaning import Purpose
from ..metrics.surfaces import status_legend, status_table
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.reducers import pair_painter
from ..pipeline.result import Result


def status_map(pair: Pair, *, output: FilePath | None = None, runner: Runner = Runner()) -> Result:
    """Show how much of the reference a prediction covers.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    output : Where to write the status map: 0 outside, 1 predicted, 2 unpredicted.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The counts of cells, "share_predicted" and "share_unpredicted".

    Examples
    --------
    >>> status_map(Pair(Raster("survey.tif"), Raster("model.tif"))).scores["share_predicted"]
    """
    with (
        Outputs(pair.sources, runner, {"output": output}) as outputs,
        Comparison.of(pair, Purpose.COVERAGE) as comparison,
    ):
        painter = pair_painter(outputs, "output", status_table, "uint8", None)
        counts = comparison.count(runner, painter)
        styles = {"output": status_legend(counts.matrix, counts.cells["cells_outside"])}
        outputs.finish(styles)
    margins = counts.matrix.margins
    predicted, unpredicted = margins.reference.sum(), margins.unpredicted.sum()
    scores = {
        **counts.cells,
        "share_predicted": predicted / (predicted + unpredicted),
        "share_unpredicted": unpredicted / (predicted + unpredicted),
    }
    return comparison_result(counts, scores, styles=styles)
