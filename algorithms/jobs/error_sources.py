"""Why two maps differ: an offset, near misses or real errors."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..align.pair import Pair
from ..classes.class_table_reader import read_rows
from ..classes.selection import ClassList
from ..classes.styles import Ramp, Style
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..io.paths import FilePath
from ..metrics.scores import chance_scores
from ..offsets.causes import Causes
from ..offsets.evidence import EvidenceCount
from ..offsets.findings import Findings
from ..offsets.fuzzy import FuzzyRule
from ..offsets.offset import Offset
from ..offsets.search import OffsetSearch
from ..offsets.similarity import SimilarityTable
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.result import Result
from ..report.error_sources import error_sources_report

RADIUS, HALVING, MOST_RADIUS = 4, 2, 32


def error_sources(
    pair: Pair,
    *,
    radius: float = RADIUS,
    halving: float = HALVING,
    similarity: SimilarityTable | FilePath | Iterable[Sequence[object]] | None = None,
    present: ClassList = "",
    output: FilePath | None = None,
    output_similarity: FilePath | None = None,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Find an offset between two maps, tell near misses from far ones, and give the fuzzy kappa.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    radius : How far to look, in cells, for a class and, along each axis, for an offset. Up to 32.
    halving : The distance, in cells, over which the credit for a near miss halves.
    similarity : Rows of two classes and how alike they are, from 0 to 1; or a CSV file of them.
    present : The classes that mean present, for maps whose legends have nothing else in common.
    output : Where to write the map of 0 agrees, 1 near miss, 2 far miss and 3 unpredicted.
    output_similarity : Where to write each cell's fuzzy similarity, from 0 to 1.
    report, title : Where to write the HTML report, and its heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : "offset_x" and "offset_y" are the move of the prediction, in map units, that clearly
        gives the best match, or 0. "match", "share_near" and "share_far" add up to 1. They and the
        fuzzy scores (Hagen-Zanker 2009) are of the maps as they lie. The table "tolerance" has the
        match by tolerated distance, overall and for each class.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> error_sources(pair, similarity=[(41, 43, 0.5)]).scores["fuzzy_kappa"]
    """
    _check(radius, halving)
    table = _as_table(similarity)
    rasters = {"output": output, "output_similarity": output_similarity}
    with (
        Outputs(pair.sources, runner, rasters, {"report": report}) as outputs,
        Comparison.of(pair, present=present) as comparison,
    ):
        search = OffsetSearch(math.floor(radius))
        counts = comparison.count(runner.part(0, 0.2), search)
        matrix, best = counts.matrix, search.trials.best(comparison.grid)
        alike, unknown = (
            table.matrix(matrix.class_styles) if table else (np.eye(len(matrix.classes)), [])
        )
        rule = FuzzyRule(alike, radius, halving)
        causes = Causes(matrix.classes, rule, best, matrix.by_area, outputs)
        gains = EvidenceCount(best)
        comparison.stack.run(runner.part(0.2, 1), causes, gains if best else None)
        offset = best if best and gains.evidence.is_clear else Offset(best.grid)
        findings = Findings(matrix, rule, search.trials, offset, causes.totals)

        scores: dict[str, Any] = {
            **findings.scores(),
            "kappa": chance_scores(matrix.margins)["kappa"],
            **counts.cells,
        }
        styles: dict[str, Style] = {"output": findings.legend(), "output_similarity": Ramp()}
        settings = {"radius": radius, "halving": halving, "similarity": table and table.name}
        result = comparison_result(
            counts, scores, {"tolerance": findings.tolerance_table()}, styles, settings
        )
        if offset:
            result.warnings.insert(0, offset.warning(pair.predicted.name))
        if table and unknown:
            result.warnings.append(
                tr(
                    "Neither map has these classes of the similarity table “{table}”: {classes}.",
                    table=table.name,
                    classes=comma_list(unknown),
                )
            )
        outputs.text(
            "report", lambda: error_sources_report(result, findings, causes.pictures, title)
        )
        outputs.finish(styles)
    return result


def _check(radius: float, halving: float) -> None:
    if not 0 <= radius <= MOST_RADIUS:
        raise InvalidSetting(
            tr(
                "The radius is {radius:g} cells. Give one from 0 to {most}; to look farther, set a "
                "larger cell size.",
                radius=radius,
                most=MOST_RADIUS,
            )
        )
    if not halving > 0:
        raise InvalidSetting(
            tr("The halving distance is {halving:g} cells. Give one above 0.", halving=halving)
        )


def _as_table(given: Any) -> SimilarityTable | None:
    if given is None or isinstance(given, SimilarityTable):
        return given
    if isinstance(given, (str, os.PathLike)):
        return SimilarityTable.from_rows(read_rows(given, columns=3), Path(given).name)
    return SimilarityTable.from_rows(given)
