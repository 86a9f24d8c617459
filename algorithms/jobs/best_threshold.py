"""How well a continuous map tells present from absent, and where to cut it."""

from __future__ import annotations

from collections.abc import Iterator

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..core.language import tr
from ..core.runner import Runner
from ..io.paths import FilePath
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_notes, idle_rows
from ..pipeline.provenance import comparison_provenance
from ..pipeline.result import Result
from ..report.result_json import result_json
from ..report.thresholds import threshold_report, threshold_summary
from ..thresholds.curve import Curve, ThresholdMetric
from ..thresholds.sweep import Sweep

# A threshold is degenerate if it leaves one side under this share of the reference's rarer side.
_NEXT_TO_NONE = 0.02


def best_threshold(
    pair: Pair,
    *,
    present: ClassList = "",
    lower_is_present: bool = False,
    metric: ThresholdMetric = ThresholdMetric.IOU,
    report: FilePath | None = None,
    json: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Score a continuous map, such as a depth or a probability, and find its best threshold.

    A cell is called present where its value is at or above the threshold. Of equally good
    thresholds, the one that calls least present wins.

    Parameters
    ----------
    pair : The reference, and a continuous prediction: a raster, or polygons with a number field.
        An absent class as the prediction's `empty` makes its empty cells absent at any threshold.
    present : The classes of the reference that mean present, such as [1, 2] or "90-95".
    lower_is_present : Call a cell present where its value is at or below the threshold.
    metric : The score that the threshold makes highest.
    report, json : Where to write the report, as HTML and as JSON.
    title : The report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The scores "auc", "average_precision" and "threshold", and the scores and cells at that
        threshold. The table "curve" has them at up to 1,000 thresholds, and "output_classes" is a
        class table that cuts the prediction at the best.

    Examples
    --------
    >>> pair = Pair(Raster("flood.tif"), Raster("depth.tif", empty=0))
    >>> best_threshold(pair).scores["threshold"]
    """
    metric = ThresholdMetric(metric)
    with (
        Outputs(pair.sources, runner, texts={"report": report, "json": json}) as outputs,
        Sweep(pair, present) as sweep,
    ):
        curve = sweep.run(runner, lower_is_present, "report" in outputs)
        best, counts, name = curve.best(metric), sweep.counts, pair.predicted.name
        settings = {"metric": metric.name.lower(), "lower_is_present": lower_is_present}
        rule = tr(
            "“{layer}” is present where its value is {rule}.", layer=name, rule=curve.rule(best)
        )
        result = Result(
            {**curve.areas(), **curve.at(best), **counts.cells},
            {"curve": curve.table(best), "output_classes": sweep.class_table(curve, best)},
            warnings=[*_warnings(curve, best, name), *idle_rows(counts.schemes[:1])],
            notes=[rule, *sweep.notes(), *comparison_notes(counts)],
            grid=sweep.comparison.grid,
            provenance=comparison_provenance(counts, settings),
        )
        summary = threshold_summary(result, curve, best, metric)
        outputs.text("json", lambda: result_json(result, summary))
        outputs.text("report", lambda: threshold_report(result, summary, sweep, curve, best, title))
        outputs.finish(result.styles)
    return result


def _warnings(curve: Curve, best: int, layer: str) -> Iterator[str]:
    auc, called = curve.areas()["auc"], curve.scores["share_called_present"][curve.step(best)]
    if curve.thresholds.size == 1 and not curve.cells[:, -1].any():
        yield tr("“{layer}” holds just one value. Check its band or field.", layer=layer)
    elif auc <= 0.5:
        yield tr(
            "“{layer}” tells present from absent no better than chance (AUC {auc:.2f}). If its "
            "values run the other way, switch “Lower values mean present”. If not, check the "
            "present classes and the CRSs.",
            layer=layer,
            auc=auc,
        )
    elif min(called, 1 - called) < _NEXT_TO_NONE * min(curve.prevalence, 1 - curve.prevalence):
        yield tr(
            "The best score comes from calling nearly all cells the same. Youden's J does not "
            "reward that, so try it as the score."
        )
