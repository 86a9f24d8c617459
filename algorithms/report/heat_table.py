"""A confusion matrix laid out for reading: predictions in rows, the reference in columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.classes import Look
from ..core.scores import ratio

# Classes beyond which cells are too small for numbers, and beyond which only the largest show.
MOST_WITH_NUMBERS = 14
MOST_SHOWN = 80


class HeatTable(NamedTuple):
    """Each cell is a count, and its share of the column as a shade from 0 to 9."""

    columns: list[Look]
    rows: list[tuple[Look, list[tuple[int, int]], int]]
    totals: list[int]
    hidden: int

    @property
    def dense(self) -> bool:
        return len(self.columns) > MOST_WITH_NUMBERS


def heat_table(
    counts: np.ndarray, looks: Sequence[Look], extra_row: Look | None = None
) -> HeatTable:
    """`counts` is square, or has one more row at the end."""
    size, totals = len(looks), counts.sum(axis=0)
    shown = np.sort(np.argsort(-(totals + counts[:size].sum(axis=1)), kind="stable")[:MOST_SHOWN])
    shades = np.ceil(9 * np.sqrt(np.nan_to_num(ratio(counts, totals)))).astype(int)
    titled = [(looks[row], row) for row in shown] + ([(extra_row, size)] if extra_row else [])
    rows = [
        (
            look,
            list(zip(counts[row, shown].tolist(), shades[row, shown].tolist())),
            int(counts[row].sum()),
        )
        for look, row in titled
    ]
    return HeatTable([looks[col] for col in shown], rows, totals[shown].tolist(), size - shown.size)
