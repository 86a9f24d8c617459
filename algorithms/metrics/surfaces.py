"""The status, match and presence maps: a table over pairs of classes, and a legend, for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..classes.selection import Selection
from ..classes.styles import Legend, Swatch
from ..core import colors
from ..core.language import tr
from ..core.text import percent
from .confusion_matrix import ConfusionMatrix
from .crosstab import Kind, PairBlock

NODATA = 255


def status_table(block: PairBlock) -> np.ndarray:
    """0 outside, 1 predicted, 2 unpredicted."""
    return np.array([1, 1, 2, 0], np.uint8)[block.kinds]


def match_table(block: PairBlock, corrected: bool = False) -> np.ndarray:
    """0 differs, 1 same, 2 unpredicted; `corrected` shows unpredicted cells as 0."""
    return np.array([0, 1, 0 if corrected else 2, NODATA], np.uint8)[block.kinds]


def presence_table(block: PairBlock, presence: Callable[[Any], bool]) -> np.ndarray:
    """0 both absent, 1 reference only, 2 prediction only, 3 both present, 4 unpredicted."""
    reference, predicted = block.flags(presence)
    table = np.where(block.kinds == Kind.UNPREDICTED, 4, reference + 2 * predicted)
    return np.where(block.kinds == Kind.OUTSIDE, NODATA, table).astype(np.uint8)


def status_legend(matrix: ConfusionMatrix, outside: int) -> Legend:
    predicted, unpredicted = matrix.margins.reference.sum(), matrix.margins.unpredicted.sum()
    scored = with_shares(
        [
            (Swatch(1, tr("Predicted"), colors.GREEN), predicted),
            (Swatch(2, tr("Unpredicted"), colors.ORANGE), unpredicted),
        ]
    )
    beyond = [Swatch(0, tr("Outside"), colors.CLEAR)] if outside else []
    return Legend((*scored.swatches, *beyond))


def match_legend(matrix: ConfusionMatrix, corrected: bool = False) -> Legend:
    agreeing, reference, _, gaps = matrix.margins
    same, differing, unpredicted = agreeing.sum(), (reference - agreeing).sum(), gaps.sum()
    merged = unpredicted if corrected else 0
    differs = tr("Differs or unpredicted") if merged else tr("Differs")
    return with_shares(
        [
            (Swatch(1, tr("Same class"), colors.GREEN), same),
            (Swatch(0, differs, colors.YELLOW), differing + merged),
            (Swatch(2, tr("Unpredicted"), colors.ORANGE), unpredicted - merged),
        ]
    )


def presence_legend(matrix: ConfusionMatrix, presence: Selection) -> Legend:
    tp, fp, fn, tn = matrix.outcomes(presence)
    unpredicted = matrix.margins.unpredicted.sum()
    return with_shares(
        [
            (Swatch(3, tr("Agree: both present (TP)"), colors.GREEN), tp),
            (Swatch(0, tr("Agree: both absent (TN)"), colors.WHITE), tn),
            (Swatch(2, tr("Disagree: prediction only (FP)"), colors.RED), fp),
            (Swatch(1, tr("Disagree: reference only (FN)"), colors.BLUE), fn),
            (Swatch(4, tr("Unpredicted"), colors.ORANGE), unpredicted),
        ]
    )


def with_shares(rows: Sequence[tuple[Swatch, Any]]) -> Legend:
    """The swatches that have cells, each labelled with its share of them all."""
    total = sum(cells for _, cells in rows)
    return Legend(
        tuple(
            swatch._replace(label=f"{swatch.label} · {percent(cells / total)}")
            for swatch, cells in rows
            if cells
        )
    )
