"""Scores as pure functions of counts. An undefined score is NaN, never 0.

Counts may be cells or areas. They may have leading axes, such as one for zones, and then the
scores have them too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


def ratio(part: Any, whole: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(part, whole, dtype=float)


class Margins(NamedTuple):
    """Cells by class, on the last axis. The first three count only cells that both maps class."""

    agreeing: np.ndarray
    reference: np.ndarray
    predicted: np.ndarray
    unpredicted: np.ndarray


def match_scores(margins: Margins) -> dict[str, Any]:
    """Equal cells over predicted cells (L), and over all reference cells (L + NL). From 0 to 1."""
    equal, predicted = margins.agreeing.sum(-1), margins.reference.sum(-1)
    return {
        "match": ratio(equal, predicted),
        "match_corrected": ratio(equal, predicted + margins.unpredicted.sum(-1)),
    }


def balanced_scores(margins: Margins) -> dict[str, Any]:
    """Means of recall in which every class weighs the same (Faye et al. 2024). From 0 to 1.

    NCBM leaves unpredicted cells out, CBM1 scales it by the predicted share, and CBM2 counts
    them as misses and as one more class whose recall is 0.
    """
    agreeing, reference, _, unpredicted = margins
    whole = reference + unpredicted
    ncbm = ratio(np.nansum(ratio(agreeing, reference), -1), (reference > 0).sum(-1))
    recalls, classes = np.nansum(ratio(agreeing, whole), -1), (whole > 0).sum(-1)
    return {
        "ncbm": ncbm,
        "cbm1": ncbm * ratio(reference.sum(-1), whole.sum(-1)),
        "cbm2": ratio(recalls, classes + (unpredicted.sum(-1) > 0)),
        "mean_recall_corrected": ratio(recalls, classes),
    }


def chance_scores(margins: Margins) -> dict[str, Any]:
    """Cohen's kappa and the multiclass Matthews correlation. From -1 to 1; chance is 0."""
    cells = margins.reference.sum(-1, keepdims=True)
    reference, predicted = ratio(margins.reference, cells), ratio(margins.predicted, cells)
    chance = (reference * predicted).sum(-1)
    gain = match_scores(margins)["match"] - chance
    spread = (1 - (reference**2).sum(-1)) * (1 - (predicted**2).sum(-1))
    return {"kappa": ratio(gain, 1 - chance), "mcc": ratio(gain, np.sqrt(spread))}


def disagreement_scores(cells: np.ndarray) -> dict[str, Any]:
    """Quantity, exchange and shift (Pontius and Santacruz 2014), which add up to 1 - match."""
    total, equal = cells.sum(), np.trace(cells)
    quantity = np.abs(cells.sum(0) - cells.sum(1)).sum() / 2
    exchange = np.minimum(cells, cells.T).sum() - equal
    return {
        "quantity": ratio(quantity, total),
        "exchange": ratio(exchange, total),
        "shift": ratio(max(total - equal - quantity - exchange, 0), total),
    }


# The numerator and denominator of each score of one class, from its cells in both maps, in the
# reference and in the prediction.
OVERLAP_FRACTIONS: dict[str, Callable[[Any, Any, Any], tuple[Any, Any]]] = {
    "precision": lambda both, reference, predicted: (both, predicted),
    "recall": lambda both, reference, predicted: (both, reference),
    "f1": lambda both, reference, predicted: (2 * both, reference + predicted),
    "iou": lambda both, reference, predicted: (both, reference + predicted - both),
}


class Outcomes(NamedTuple):
    """The two-by-two table of a presence question: true and false positives and negatives."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def of_each_class(cls, margins: Margins) -> Outcomes:
        """Each class against all the others."""
        agreeing, reference, predicted, _ = margins
        others = reference.sum(-1, keepdims=True) - reference
        fp = predicted - agreeing
        return cls(agreeing, fp, reference - agreeing, others - fp)


def presence_scores(outcomes: Outcomes) -> dict[str, Any]:
    """Precision, recall, F1, IoU, specificity, the false alarm ratio and the frequency bias."""
    tp, fp, fn, tn = outcomes
    return {
        **{
            name: ratio(*OVERLAP_FRACTIONS[name](tp, tp + fn, tp + fp))
            for name in OVERLAP_FRACTIONS
        },
        "specificity": ratio(tn, tn + fp),
        "false_alarm_ratio": ratio(fp, tp + fp),
        "frequency_bias": ratio(tp + fp, tp + fn),
    }


def association_scores(counts: np.ndarray) -> dict[str, Any]:
    """The V-measure and its parts (Rosenberg and Hirschberg 2007), from 0 to 1.

    `counts` has the reference's classes in rows, and those of any other legend in columns.
    """
    reference, predicted = _entropy(counts.sum(1)), _entropy(counts.sum(0))
    information = np.clip(reference + predicted - _entropy(counts), 0, min(reference, predicted))
    return {
        "v_measure": ratio(2 * information, reference + predicted),
        "homogeneity": ratio(information, reference),
        "completeness": ratio(information, predicted),
    }


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -(shares * np.log(shares)).sum()
