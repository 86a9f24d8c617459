"""Confusion surfaces: a confusion matrix drawn on the map."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..align.pair import Pair, layers_of
from ..classes.presence_rules import presence_note, presence_question, scores_of_presence
from ..core.runner import Runner
from ..io.paths import FilePath
from ..measures.presence import PRESENCE
from ..metrics.class_surface import ClassSurface, merge_absent, styles_with_absent
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.surfaces import NODATA, presence_legend, presence_table
from ..output.outputs import Outputs
from ..pipeline.block_pass import tabulate
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result


def confusion_surface(
    pair: Pair,
    *,
    present: str = "",
    output: FilePath | None = None,
    output_classes: FilePath | None = None,
    runner: Runner = Runner(),
) -> Result:
    """The presence surface, the class surface, and the tables "matrix" and "classes".

    `present` lists classes, as in "1,2,90-95". Without it, all but 0 is present. Where neither map
    has a class 0, the presence scores are `None` and `output` is the class surface too.
    """
    rasters = {"output": output, "output_classes": output_classes}
    with (
        Outputs(layers_of(pair), runner, rasters) as outputs,
        Comparison(pair, present) as comparison,
    ):
        split = 0.4 if any(rasters.values()) else 1
        survey = PairCounts(comparison, runner.part(0, split))
        survey.check_scorable()
        presence = presence_question(survey)
        merge = merge_absent(survey.matrix, presence)
        class_styles = styles_with_absent(comparison.class_styles, merge[0])
        matrix = ConfusionMatrix.of(
            survey.crosstab.renamed(*merge), comparison.frame.areas.typical, class_styles
        )
        surface = ClassSurface(matrix, merge, comparison.class_styles)

        scores = {
            **(
                scores_of_presence(survey.matrix, presence) if presence else dict.fromkeys(PRESENCE)
            ),
            **survey.counts,
        }
        styles = dict.fromkeys(rasters, surface.legend)
        drawings: dict[str, Any] = dict.fromkeys(
            rasters, (surface.table, surface.dtype, surface.nodata)
        )
        if presence:
            styles["output"] = presence_legend(scores)
            drawings["output"] = partial(presence_table, presence=presence), "uint8", NODATA
        painters = [outputs.painter(name, comparison.stack, *drawings[name]) for name in rasters]
        if any(painters):
            tabulate(comparison.stack, runner.part(split, 1), *painters)
        outputs.finish(styles)

    tables: dict[str, Any] = {
        "matrix": partial(matrix.pair_table, surface.codes),
        "classes": matrix.scores_by_class,
    }
    result = with_remarks(survey, scores, tables, styles)
    (result.notes if presence else result.warnings).append(presence_note(survey, presence))
    return result
