"""Confusion surfaces: a confusion matrix drawn on the map."""

from __future__ import annotations

from functools import partial
from typing import Any

from .core.class_surface import ClassSurface, looks_with_absent, merge_absent
from .core.matrix import Matrix
from .core.measures import PRESENCE
from .core.result import Result
from .core.surfaces import NODATA, presence_legend, presence_table
from .raster.comparison import Comparison
from .raster.outputs import Outputs, layers_of
from .raster.question import presence_note, presence_question, scores_of_presence
from .raster.remarks import with_remarks
from .raster.runner import Runner
from .raster.sources import FilePath, Pair
from .raster.survey import Survey
from .raster.tabulate import tabulate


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
        survey = Survey(comparison, runner.part(0, split))
        survey.check_scorable()
        presence = presence_question(survey)
        merge = merge_absent(survey.matrix, presence)
        looks = looks_with_absent(comparison.looks, merge[0])
        matrix = Matrix.of(survey.crosstab.renamed(*merge), comparison.frame.areas.typical, looks)
        surface = ClassSurface(matrix, merge, comparison.looks)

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
        "classes": matrix.class_table,
    }
    result = with_remarks(survey, scores, tables, styles)
    (result.notes if presence else result.warnings).append(presence_note(survey, presence))
    return result
