"""Confusion surfaces: a confusion matrix drawn on the map."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..classes.values import Gap
from ..core.runner import Runner
from ..io.paths import FilePath
from ..meaning.meaning import Purpose
from ..metrics.class_surface import ClassSurface, merge_absent, styles_with_absent
from ..metrics.crosstab import PairBlock
from ..metrics.surfaces import NODATA, presence_legend, presence_table
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.reducers import pair_painter
from ..pipeline.result import Result


def confusion_surface(
    pair: Pair,
    *,
    present: ClassList = "",
    output: FilePath | None = None,
    output_classes: FilePath | None = None,
    runner: Runner = Runner(),
) -> Result:
    """Map where two layers agree that something is present, and where only one shows it.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    present : The classes that mean present, such as [1, 2] or "90-95". If none is named and the
        maps do not make it plain, the presence scores are `None` and `output` is the class surface.
    output : Where to write the presence surface: 0 both absent, 1 reference only, 2 prediction
        only, 3 both present, 4 unpredicted.
    output_classes : Where to write the class surface, which has a code for each pair of classes.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The presence scores, the counts of cells, and the tables "matrix" and "classes".
        The matrix's "presence_code" is each pair's value on the presence surface. Its "code" is
        the value on the class surface if that is written, and else the same.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> confusion_surface(pair, present=[1, 2], output="surface.tif").scores["f1"]
    """
    rasters = {"output": output, "output_classes": output_classes}
    with (
        Outputs(pair.sources, runner, rasters) as outputs,
        Comparison.of(pair, Purpose.PRESENCE, present) as comparison,
    ):
        split = 0.4 if any(rasters.values()) else 1
        counts = comparison.count(runner.part(0, split))
        presence, class_styles = counts.meaning.presence, counts.meaning.class_styles
        merge = merge_absent(counts.matrix, presence)
        matrix = counts.matrix_of(
            counts.crosstab.renamed(merge, merge), styles_with_absent(class_styles, merge)
        )
        surface = ClassSurface(matrix, class_styles, merge)

        styles = dict.fromkeys(rasters, surface.legend)
        drawings: dict[str, Any] = dict.fromkeys(
            rasters, (surface.table, surface.dtype, surface.nodata)
        )
        if presence:
            styles["output"] = presence_legend(counts.matrix, presence)
            drawings["output"] = partial(presence_table, presence=presence), "uint8", NODATA
        painters = [pair_painter(outputs, name, *drawings[name]) for name in rasters]
        if any(painters):
            comparison.stack.run(runner.part(split, 1), *painters)
        outputs.finish(styles)

    scores = {**counts.matrix.presence_scores(presence), **counts.cells}
    codes = {"code": surface.codes}
    if presence:
        pairs = PairBlock(np.zeros(0), matrix.classes, (*matrix.classes, Gap.UNKNOWN))
        codes["presence_code"] = presence_table(pairs, merge.is_present)
        codes["code"] = surface.codes if output_classes else codes["presence_code"]
    tables: dict[str, Any] = {
        "matrix": partial(matrix.pair_table, **codes),
        "classes": matrix.scores_by_class,
    }
    return comparison_result(counts, scores, tables, styles)
