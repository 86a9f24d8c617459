"""Two aligned blocks as one array of pair codes, and their cross-tabulation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry, is_class
from ..core.counting import look_up, narrowest, tally


class Kind(IntEnum):
    """How the two maps stand to each other in a cell."""

    DIFFERS = 0
    SAME = 1
    UNPREDICTED = 2
    OUTSIDE = 3


def positions(entries: Sequence[Any], among: Sequence[Any]) -> np.ndarray:
    """The index of each entry in `among`, or `len(among)` for one that is not there."""
    index = {entry: place for place, entry in enumerate(among)}
    return np.array([index.get(entry, len(among)) for entry in entries], np.int64)


def passing(entries: Sequence[Entry], test: Callable[[Any], bool]) -> np.ndarray:
    """Which of the entries are classes that pass a test."""
    return np.array([is_class(entry) and test(entry) for entry in entries], bool)


def pair_codes(reference: Categorical, predicted: Categorical) -> np.ndarray:
    width = len(predicted.palette)
    dtype = narrowest(max(len(reference.palette) * width, width + 1))
    codes = reference.codes.astype(dtype, order="C")
    codes *= dtype.type(width)
    return np.add(codes, predicted.codes, out=codes, casting="unsafe")


@lru_cache(maxsize=8)  # Most blocks of a map have the same palette.
def _kinds(reference: tuple[Entry, ...], predicted: tuple[Entry, ...]) -> np.ndarray:
    same = positions(reference, predicted)[:, None] == positions(predicted, predicted)
    kinds = np.where(passing(predicted, is_class), same, Kind.UNPREDICTED)
    kinds = np.where(passing(reference, is_class)[:, None], kinds, Kind.OUTSIDE).astype(np.uint8)
    kinds.flags.writeable = False
    return kinds


@dataclass(frozen=True)
class PairBlock:
    """A cell with code `r * len(predicted) + p` holds `reference[r]` and `predicted[p]`.

    Every map that the tools draw is a small table over (r, p), painted onto the codes.
    """

    codes: np.ndarray
    reference: tuple[Entry, ...]
    predicted: tuple[Entry, ...]

    @cached_property
    def kinds(self) -> np.ndarray:
        """The `Kind` of each pair."""
        return _kinds(self.reference, self.predicted)

    def flags(self, test: Callable[[Any], bool]) -> tuple[np.ndarray, np.ndarray]:
        """A column and a row that tell which classes of each map pass a test."""
        return passing(self.reference, test)[:, None], passing(self.predicted, test)[None, :]

    def spread(self, table: np.ndarray) -> np.ndarray:
        """A table over (r, p), or a row or column of one, indexed by pair code."""
        return np.broadcast_to(table, (len(self.reference), len(self.predicted))).ravel()

    def paint(self, table: np.ndarray) -> np.ndarray:
        return look_up(self.spread(table), self.codes)


@dataclass(frozen=True)
class Crosstab:
    """Cells for each pair of entries and, where cells differ in size, their square metres."""

    reference: tuple[Entry, ...]
    predicted: tuple[Entry, ...]
    cells: np.ndarray
    areas: np.ndarray | None = None

    @classmethod
    def count(cls, block: PairBlock, weights: np.ndarray | None = None) -> Crosstab:
        shape = len(block.reference), len(block.predicted)
        cells = tally(block.codes, shape[0] * shape[1]).reshape(shape)
        rows, cols = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
        used = np.ix_(rows, cols)
        areas = None if weights is None else tally(block.codes, cells.size, weights)
        return cls(
            tuple(block.reference[row] for row in rows),
            tuple(block.predicted[col] for col in cols),
            cells[used],
            None if areas is None else areas.reshape(shape)[used],
        )

    @classmethod
    def of_pairs(cls, pairs: Iterable[tuple[Entry, Entry]]) -> Crosstab:
        """The counts of some pairs of entries, such as those at sample points."""
        counts = Counter(pairs)
        rows, cols = (tuple(dict.fromkeys(pair[side] for pair in counts)) for side in (0, 1))
        cells = np.zeros((len(rows), len(cols)), np.int64)
        at = positions([r for r, _ in counts], rows), positions([c for _, c in counts], cols)
        cells[at] = list(counts.values())
        return cls(rows, cols, cells)

    def onto(self, reference: Sequence[Entry], predicted: Sequence[Entry]) -> Crosstab:
        """The same counts on other axes. Repeated entries add up, and missing ones drop out."""
        if (self.reference, self.predicted) == (reference, predicted):
            return self
        shape = len(reference) + 1, len(predicted) + 1
        rows, cols = positions(self.reference, reference), positions(self.predicted, predicted)
        slots = (rows[:, None] * shape[1] + cols).ravel()

        def moved(counts: np.ndarray) -> np.ndarray:
            sums = np.bincount(slots, counts.ravel(), shape[0] * shape[1])
            return sums.reshape(shape)[:-1, :-1].astype(counts.dtype)

        areas = None if self.areas is None else moved(self.areas)
        return Crosstab(tuple(reference), tuple(predicted), moved(self.cells), areas)

    def renamed(
        self, reference: Callable[[Any], Entry], predicted: Callable[[Any], Entry]
    ) -> Crosstab:
        rows, cols = tuple(map(reference, self.reference)), tuple(map(predicted, self.predicted))
        return Crosstab(rows, cols, self.cells, self.areas)

    def __add__(self, other: Crosstab) -> Crosstab:
        rows = tuple(dict.fromkeys(self.reference + other.reference))
        cols = tuple(dict.fromkeys(self.predicted + other.predicted))
        mine, theirs = self.onto(rows, cols), other.onto(rows, cols)
        areas = theirs.areas if mine.areas is None else mine.areas + theirs.areas
        return Crosstab(rows, cols, mine.cells + theirs.cells, areas)

    def totals(self, side: int) -> dict[Entry, int]:
        """The cells of each entry of the reference (0) or the prediction (1)."""
        totals: dict[Entry, int] = {}
        entries = (self.reference, self.predicted)[side]
        for entry, cells in zip(entries, self.cells.sum(axis=1 - side).tolist()):
            if cells:
                totals[entry] = totals.get(entry, 0) + cells
        return totals

    def sum_where(self, reference: Callable[[Any], bool], predicted: Callable[[Any], bool]) -> int:
        """The cells whose two entries pass these tests."""
        rows = np.array([*map(reference, self.reference)], bool)
        cols = np.array([*map(predicted, self.predicted)], bool)
        return int(self.cells[np.ix_(rows, cols)].sum())

    def transposed(self) -> Crosstab:
        areas = None if self.areas is None else self.areas.T
        return Crosstab(self.predicted, self.reference, self.cells.T, areas)
