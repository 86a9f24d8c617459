"""The report of a continuous map: its ROC and TOC curves, and the scores by threshold."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..classes.selection import Selection
from ..classes.values import Gap
from ..core import colors
from ..core.language import tr
from ..core.text import percent
from ..measures.catalogue import measures
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.crosstab import Crosstab
from ..metrics.surfaces import presence_legend, presence_table
from ..pipeline.result import Result
from ..thresholds.curve import SCORES_AT_THRESHOLD, Curve, ThresholdMetric
from ..thresholds.sweep import Sweep
from .charts import Axis, Chart, Trace
from .page import render
from .pictures import Picture, picture

# The chart by threshold leaves out this share of the curve at either end, where outliers lie.
_TAIL = 0.005


def threshold_summary(
    result: Result, curve: Curve, best: int, metric: ThresholdMetric
) -> list[str]:
    scores, inputs, name = result.scores, result.provenance["inputs"], metric.name.lower()
    return [
        tr(
            "“{predicted}” is best cut at {rule}. {metric} is then {score:.3f}.",
            predicted=inputs["predicted"]["name"],
            rule=_rule(curve, best),
            metric=measures()[name].title,
            score=scores[name],
        ),
        *filter(None, [result.provenance.get("extent_note")]),
        tr(
            "The map finds {recall} of what is present in “{reference}”, and {precision} of what "
            "it calls present really is.",
            reference=inputs["reference"]["name"],
            recall=percent(scores["recall"]),
            precision=percent(scores["precision"]),
        ),
        tr(
            "The threshold was chosen on this reference, which flatters its scores. To report "
            "them, test it in another area."
        ),
    ]


def threshold_report(
    result: Result, summary: Sequence[str], sweep: Sweep, curve: Curve, best: int, title: str
) -> str:
    shown = curve.shown(best)
    return render(
        "thresholds.html",
        result,
        title,
        summary=summary,
        rule=_rule(curve, best),
        names=[*SCORES_AT_THRESHOLD, "tp", "fp", "fn", "tn"],
        at_threshold=[_by_threshold(curve, shown, best), _outcome_map(sweep, curve, best)],
        curves=_curves(curve, shown, best),
    )


def _rule(curve: Curve, best: int) -> str:
    return curve.rule(best).replace(">=", "≥ ").replace("<=", "≤ ")


def _curves(curve: Curve, shown: np.ndarray, best: int) -> list[Chart]:
    # The curves start before the strictest threshold, and end with all cells called present.
    steps, scores, share = np.r_[curve.step(shown), -1], curve.scores, curve.prevalence
    recall, called = scores["recall"], scores["share_called_present"]

    def traces(x: np.ndarray, y: np.ndarray, *start: tuple[float, float]) -> list[Trace]:
        chosen = curve.step(best)
        return [
            Trace(tr("This map"), colors.GREEN, [*start, *zip(x[steps], y[steps])]),
            Trace(tr("Best threshold"), colors.RED, [(x[chosen], y[chosen])], line=False),
        ]

    def chance(*ends: tuple[float, float]) -> Trace:
        return Trace(tr("Chance"), colors.GREY, ends, "4 4")

    def axis(title: str, high: float = 1) -> Axis:
        return Axis.spanning(title, 0, high, percent=True)

    corners = (0, 0), (share, share), (1, share), (1 - share, 0), (0, 0)
    bounds = [
        Trace("" if index else tr("Best and worst possible"), colors.BLUE, ends)
        for index, ends in enumerate(zip(corners, corners[1:]))
    ]
    return [
        Chart(
            tr("Receiver operating characteristic (ROC)"),
            axis(tr("Absent that is called present")),
            axis(tr("Present that is found")),
            [chance((0, 0), (1, 1)), *traces(1 - scores["specificity"], recall, (0, 0))],
        ),
        Chart(
            tr("Total operating characteristic (TOC)"),
            axis(tr("Called present, of all that is scored")),
            axis(tr("Hits, of all that is scored"), share),
            [*bounds, chance((0, 0), (1, share)), *traces(called, recall * share, (0, 0))],
        ),
        Chart(
            tr("Precision against recall"),
            axis(tr("Recall")),
            axis(tr("Precision")),
            [chance((0, share), (1, share)), *traces(recall, scores["precision"])],
        ),
    ]


def _by_threshold(curve: Curve, shown: np.ndarray, best: int) -> Chart:
    values, known = curve.thresholds.astype(float), measures()
    cut = int(_TAIL * shown.size)
    ends = values[[shown[cut], shown[-1 - cut], best]]
    across = Axis.spanning(tr("Threshold"), ends.min(), ends.max())
    within = shown[(values[shown] >= across.ticks[0]) & (values[shown] <= across.ticks[-1])]
    scores = curve.at(within)
    lines = (
        ("iou", colors.GREEN, ""),
        ("youden_j", colors.RED, ""),
        ("match", colors.ORANGE, ""),
        ("precision", colors.GREY, "5 3"),
        ("recall", colors.GREY, "2 3"),
    )
    return Chart(
        tr("Scores by threshold"),
        across,
        Axis.spanning(tr("Score"), scores["youden_j"].min(initial=0).round(2), 1),
        [
            Trace(known[name].title, color, list(zip(values[within], scores[name])), dashes)
            for name, color, dashes in lines
        ],
        (values[best], _rule(curve, best)),
    )


def _outcome_map(sweep: Sweep, curve: Curve, best: int) -> Picture:
    block, presence = sweep.outcomes(curve, best), Selection()
    tp, fp, fn, tn = curve.outcomes(best)
    margins = sweep.counts.matrix.margins
    unpredicted = (tp + fp + fn + tn) * margins.unpredicted.sum() / margins.reference.sum()
    weights = np.array([[tn, fp, unpredicted], [fn, tp, 0]])
    matrix = ConfusionMatrix.of(Crosstab((0, 1), (0, 1, Gap.UNKNOWN), weights), np.nan, {})
    return picture(
        tr("Presence at the best threshold"),
        block.paint(presence_table(block, presence)),
        sweep.comparison.grid,
        presence_legend(matrix, presence),
    )
