"""Merging small pieces into their largest neighbour: strip by strip, and then across the seams.

GDAL's sieve leaves small pieces that have only small neighbours, and a noisy image has many.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .connected_components import numbered, painted, roots, touching
from .spans import Spans


class Patchwork(NamedTuple):
    """The sizes of pieces, and in two rows the pairs of them that touch."""

    sizes: np.ndarray
    borders: np.ndarray

    def grouped(self, links: np.ndarray) -> tuple[np.ndarray, Patchwork]:
        groups = numbered(roots(self.sizes.size, *links)).astype(np.int32)
        return groups, Patchwork(np.bincount(groups, self.sizes), groups[self.borders])

    def sieved(self, smallest: float, held: np.ndarray) -> tuple[np.ndarray, Patchwork]:
        """Each piece's new number, and what is left. `held` pieces join no other."""
        numbers, rest = np.arange(self.sizes.size, dtype=np.int32), self
        # Small pieces may join each other and still be small, so this takes a few rounds.
        while True:
            small, (first, second) = rest.sizes < smallest, rest.borders
            pending = (first != second) & (small[first] | small[second])
            rest = rest._replace(borders=rest.borders.compress(pending, axis=1))
            by_size = np.argsort(rest.sizes, kind="stable")
            ranks, best = np.argsort(by_size), np.full(small.size, -1)
            np.maximum.at(best, rest.borders.ravel(), ranks[rest.borders[::-1].ravel()])
            small[numbers[held]] = False
            joining = np.flatnonzero(small & (best >= 0))
            if not joining.size:
                return numbers, rest
            groups, rest = rest.grouped(np.stack([joining, by_size[best[joining]]]))
            numbers = groups[numbers]


class Strip(NamedTuple):
    """Whole rows of a map, of this `shape`. The owners of its `runs` are the pieces of `rest`.

    `labels` and `pieces` are (2, cols): those of the first and the last row, or -1.
    """

    shape: tuple[int, int]
    runs: Spans
    rest: Patchwork
    labels: np.ndarray
    pieces: np.ndarray


def sieve_strip(smallest: float, labels: np.ndarray) -> Strip:
    """Pieces in the first or last row may go on beyond it, and are left for `sieve_seams`."""
    runs, (height, width) = Spans.of_cells(labels), labels.shape
    lower, upper = touching(runs, width, diagonal=False)
    alike = runs.owners[lower] == runs.owners[upper]
    pieces = numbered(roots(runs.starts.size, lower[alike], upper[alike])).astype(np.int32)
    left = np.flatnonzero((runs.stops[:-1] == runs.starts[1:]) & (runs.starts[1:] % width > 0))
    borders = pieces[np.hstack([(lower[~alike], upper[~alike]), (left, left + 1)])]
    whole = Patchwork(np.bincount(pieces, runs.stops - runs.starts), borders)
    first, last = runs.starts < width, runs.starts >= labels.size - width
    numbers, rest = whole.sieved(smallest, pieces[first | last])
    runs = runs._replace(owners=numbers[pieces])
    ends = [_row(runs.where(first), 0, width), _row(runs.where(last), height - 1, width)]
    return Strip((height, width), runs, rest, labels[[0, -1]], np.stack(ends))


def _row(runs: Spans, row: int, width: int) -> np.ndarray:
    moved = Spans(runs.starts - row * width, runs.stops - row * width, runs.owners)
    return painted(moved, runs.owners, (1, width))[0]


def sieve_seams(smallest: float, strips: Iterable[Strip]) -> Iterator[np.ndarray]:
    """The ids of each strip in turn: from 1 in reading order, and 0 where there is no label."""
    seams = _Seams(smallest)
    for strip in strips:
        seams.add(strip)
        yield from seams.finished()
    seams.sieve(growing=np.zeros(0, int))
    yield from seams.finished()


class _Seams:
    """Joins strips from the top down. It keeps a strip only while one of its pieces may grow."""

    def __init__(self, smallest: float) -> None:
        self._smallest, self._count = smallest, 0
        self._rest = Patchwork(np.zeros(0), np.zeros((2, 0), np.int32))
        # For each piece of `_rest`: its id, or 0 as yet, and whether it reaches the last row.
        self._ids, self._growing = np.zeros(0, np.int32), np.zeros(0, bool)
        # The strips that are kept, each with the numbers that its pieces have in `_rest`.
        self._waiting: deque[tuple[Strip, np.ndarray]] = deque()
        self._last_row: tuple[np.ndarray, np.ndarray] | None = None

    def add(self, strip: Strip) -> None:
        start, added = self._rest.sizes.size, strip.rest.sizes.size
        pieces = np.where(strip.pieces >= 0, strip.pieces + start, -1)
        labels, above = self._last_row or (strip.labels[0], np.full_like(pieces[0], -1))
        facing = np.stack([above, pieces[0]])
        filled = (facing >= 0).all(axis=0)
        cut = Patchwork(
            np.concatenate([self._rest.sizes, strip.rest.sizes]),
            np.hstack([self._rest.borders, strip.rest.borders + start, facing[:, filled]]),
        )
        self._ids = np.pad(self._ids, (0, added))
        self._waiting.append((strip, np.arange(start, start + added)))
        self._last_row = strip.labels[1], pieces[1]
        self._renumber(*cut.grouped(facing[:, filled & (labels == strip.labels[0])]))
        self.sieve(growing=self._last_row[1][self._last_row[1] >= 0])

    def sieve(self, growing: np.ndarray) -> None:
        numbers, rest = self._rest.sieved(self._smallest, held=growing)
        self._renumber(numbers, rest)
        self._growing = np.zeros(rest.sizes.size, bool)
        self._growing[numbers[growing]] = True

    def finished(self) -> Iterator[np.ndarray]:
        """The ids of the first strips whose pieces are all complete."""
        while self._waiting and not self._growing[self._waiting[0][1]].any():
            strip, pieces = self._waiting.popleft()
            new = np.unique(pieces[self._ids[pieces] == 0])
            self._ids[new] = self._count + 1 + np.arange(new.size)
            self._count += new.size
            yield painted(strip.runs, self._ids[pieces][strip.runs.owners], strip.shape, 0)
        self._forget()

    def _forget(self) -> None:
        """Drop the pieces that no waiting strip has, and no small piece may yet join."""
        kept = np.zeros(self._ids.size, bool)
        for pieces in (self._rest.borders, *(pieces for _, pieces in self._waiting)):
            kept[pieces] = True
        numbers = np.where(kept, np.cumsum(kept) - 1, -1)
        self._renumber(numbers, Patchwork(self._rest.sizes[kept], numbers[self._rest.borders]))

    def _renumber(self, numbers: np.ndarray, rest: Patchwork) -> None:
        """`numbers` gives each piece its number in `rest`, or -1."""
        named = np.flatnonzero((self._ids > 0) & (numbers >= 0))
        ids = np.zeros(rest.sizes.size, np.int32)
        ids[numbers[named]] = self._ids[named]
        self._rest, self._ids = rest, ids
        self._waiting = deque((strip, numbers[pieces]) for strip, pieces in self._waiting)
        if self._last_row:
            labels, pieces = self._last_row
            self._last_row = labels, np.append(numbers, np.int32(-1))[pieces]
