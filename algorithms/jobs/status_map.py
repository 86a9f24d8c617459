"""Where a prediction covers the reference."""

from __future__ import annotations

from ..align.pair import Pair, layers_of
from ..core.runner import Runner
from ..io.paths import FilePath
from ..metrics.surfaces import status_legend, status_table
from ..output.outputs import Outputs
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result


def status_map(pair: Pair, *, output: FilePath | None = None, runner: Runner = Runner()) -> Result:
    """Count the cells that are outside (0), predicted (1) and unpredicted (2), and map them."""
    with (
        Outputs(layers_of(pair), runner, {"output": output}) as outputs,
        Comparison(pair) as comparison,
    ):
        survey = PairCounts(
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
