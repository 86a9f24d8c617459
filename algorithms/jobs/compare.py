"""The whole comparison in one pass: every score, the match map, a report and its JSON."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..core.language import tr
from ..core.runner import Runner
from ..io.paths import FilePath
from ..metrics.class_surface import ClassSurface
from ..metrics.scores import balanced_scores, chance_scores, disagreement_scores
from ..metrics.surfaces import NODATA, match_legend, match_table
from ..offsets.sample import OffsetSample
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.reducers import pair_painter
from ..pipeline.resolution_ceiling import ResolutionCeiling
from ..pipeline.result import Result
from ..pipeline.thumbnail import Thumbnails
from ..report.comparison import comparison_json, comparison_report


def compare(
    pair: Pair,
    *,
    present: ClassList = "",
    output: FilePath | None = None,
    output_classes: FilePath | None = None,
    report: FilePath | None = None,
    json: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Compare two maps: every score, the match map and a report.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    present : The classes that mean present, such as [1, 2] or "90-95". Without it, the presence
        scores are `None` unless the maps make plain what is present.
    output : Where to write the map of `match_score`.
    output_classes : Where to write the class surface, which has a value for each pair of classes.
        The matrix then lists those values as "code".
    report, json : Where to write the report, as HTML and as JSON.
    title : The report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : All scores, and the tables "matrix" and "classes". "offset_x" and "offset_y" are as
        in `error_sources`, but from a sample of the map.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> compare(pair, report="report.html").scores["match"]
    """
    rasters = {"output": output, "output_classes": output_classes}
    texts = {"report": report, "json": json}
    with (
        Outputs(pair.sources, runner, rasters, texts) as outputs,
        Comparison.of(pair, present=present) as comparison,
    ):
        painter = pair_painter(outputs, "output", match_table, "uint8", NODATA)
        thumbnails, ceiling = Thumbnails(), ResolutionCeiling.of(comparison)
        sample, split = OffsetSample(), 0.5 if output_classes else 1
        reducers = painter, thumbnails if report else None, ceiling, sample
        counts = comparison.count(runner.part(0, split), *reducers)
        matrix, presence, offset = counts.matrix, counts.meaning.presence, sample.offset()
        scores: dict[str, Any] = {
            **counts.match_scores(),
            **balanced_scores(matrix.margins),
            **chance_scores(matrix.margins),
            **disagreement_scores(matrix.weights[:, :-1]),
            "match_ceiling": ceiling and ceiling.match(counts),
            **offset.scores(),
            **matrix.presence_scores(presence),
            **counts.cells,
        }
        tables: dict[str, Any] = {"matrix": matrix.pair_table, "classes": matrix.scores_by_class}
        styles = {"output": match_legend(matrix)}
        if output_classes:
            surface = ClassSurface(matrix, counts.meaning.class_styles)
            drawing = surface.table, surface.dtype, surface.nodata
            painter = pair_painter(outputs, "output_classes", *drawing)
            comparison.stack.run(runner.part(split, 1), painter)
            styles["output_classes"] = surface.legend
            tables["matrix"] = partial(matrix.pair_table, code=surface.codes)
        result = comparison_result(counts, scores, tables, styles)
        if offset:
            result.warnings.insert(0, offset.warning(pair.predicted.name))
        if not presence:
            result.notes.append(
                tr("No class is named as present, so the presence scores are undefined.")
            )
        outputs.text("json", lambda: comparison_json(result, matrix, offset))
        content = result, counts, offset, thumbnails, title
        outputs.text("report", lambda: comparison_report(*content, runner.part(1, 1)))
        outputs.finish(result.styles)
    return result
