"""A confusion matrix laid out for reading: predictions in rows, the reference in columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classes.values import ClassStyle
from ..metrics.scores import ratio

# Classes beyond which cells are too small for numbers, and beyond which only the largest show.
MOST_WITH_NUMBERS = 14
MOST_SHOWN = 80


class MatrixTable(NamedTuple):
    """Each cell is a count, and its share of the column as a shade from 0 to 9."""

    columns: list[ClassStyle]
    rows: list[tuple[ClassStyle, list[tuple[int, int]], int]]
    totals: list[int]
    hidden: int

    @property
    def dense(self) -> bool:
        return len(self.columns) > MOST_WITH_NUMBERS


def matrix_table(
    counts: np.ndarray, class_styles: Sequence[ClassStyle], extra_row: ClassStyle | None = None
) -> MatrixTable:
    """`counts` is square, or has one more row at the end."""
    size, totals = len(class_styles), counts.sum(axis=0)
    shown = np.sort(np.argsort(-(totals + counts[:size].sum(axis=1)), kind="stable")[:MOST_SHOWN])
    shades = np.ceil(9 * np.sqrt(np.nan_to_num(ratio(counts, totals)))).astype(int)
    titled = [(class_styles[row], row) for row in shown] + (
        [(extra_row, size)] if extra_row else []
    )
    rows = [
        (
            style,
            list(zip(counts[row, shown].tolist(), shades[row, shown].tolist())),
            int(counts[row].sum()),
        )
        for style, row in titled
    ]
    return MatrixTable(
        [class_styles[col] for col in shown], rows, totals[shown].tolist(), size - shown.size
    )
