"""The largest connected patches of a map that comes block by block."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.grid import Window
from .connected_components import roots


class Ranking(NamedTuple):
    """Picks the patches whose first total is highest and above 0: at most `most` of them.

    `least` has the lowest value of each total that a patch may have.
    """

    most: int
    least: Sequence[float]

    def best(self, totals: np.ndarray, first: np.ndarray) -> np.ndarray:
        """Indices into `totals` (patches, totals). Of equals, the `first` to start wins."""
        # Rounded, so that the order in which areas were added up cannot break a tie.
        order = np.lexsort((first, -totals[:, 0].astype(np.float32)))
        allowed = (totals[:, 0] > 0) & (totals >= self.least).all(axis=1)
        return order[allowed[order]][: self.most]


class BlockComponents(NamedTuple):
    """The pieces of one block that may yet win: those on its edge, and the best of the rest.

    `numbers` are their labels in the block. `rims` give the piece at each cell of its top, bottom,
    left and right edge, or -1. `totals` (pieces, totals) add up when pieces join. `first` is the
    flat position of each piece's first cell in the whole map.
    """

    numbers: np.ndarray
    rims: list[np.ndarray]
    totals: np.ndarray
    first: np.ndarray

    @classmethod
    def of(
        cls, labels: np.ndarray, totals: np.ndarray, first: np.ndarray, ranking: Ranking
    ) -> BlockComponents:
        rims = [labels[0], labels[-1], labels[:, 0], labels[:, -1]]
        kept = np.zeros(first.size + 1, bool)
        kept[np.concatenate(rims)] = True
        inner = np.flatnonzero(~kept[:-1])
        kept[inner[ranking.best(totals[inner], first[inner])]] = True
        numbers = np.flatnonzero(kept[:-1])
        index = np.full(kept.size, -1)
        index[numbers] = np.arange(numbers.size)
        return cls(numbers, [index[rim] for rim in rims], totals[numbers], first[numbers])


class LargestComponents:
    """Joins pieces across the seams of blocks that come in reading order, corners included."""

    def __init__(self, width: int) -> None:
        self._blocks: list[tuple[Window, int, BlockComponents]] = []
        self._links = [np.zeros((2, 0), np.int64)]
        self._above, self._below = np.full((2, width + 2), -1)
        self._left, self._count = np.zeros(0, np.int64), 0

    def add(self, window: Window, block: BlockComponents) -> None:
        top, bottom, left, right = (np.where(rim < 0, -1, rim + self._count) for rim in block.rims)
        if window.col:
            self._link(left, self._left)
        else:
            self._above = self._below.copy()
        self._link(top, self._above[window.col : window.right + 2])
        self._below[window.col + 1 : window.right + 1] = bottom
        self._left = np.pad(right, 1, constant_values=-1)
        self._blocks.append((window, self._count, block._replace(rims=[])))
        self._count += block.numbers.size

    def largest(self, ranking: Ranking) -> tuple[np.ndarray, dict[Window, dict[int, int]]]:
        """The totals of the largest patches, and for each block the rank of its pieces in them."""
        root = roots(self._count, *np.concatenate(self._links, axis=1))
        pieces = np.concatenate([block.totals for *_, block in self._blocks])
        totals = np.stack([np.bincount(root, column, self._count) for column in pieces.T], axis=1)
        first = np.concatenate([block.first for *_, block in self._blocks])
        np.minimum.at(first, root, first.copy())
        winners = ranking.best(totals, first)
        rank = np.full(self._count, -1)
        rank[winners] = np.arange(winners.size)
        members = {}
        for window, offset, block in self._blocks:
            ranks = rank[root[offset : offset + block.numbers.size]]
            if (ranks >= 0).any():
                members[window] = dict(
                    zip(block.numbers[ranks >= 0].tolist(), ranks[ranks >= 0].tolist())
                )
        return totals[winners], members

    def _link(self, rim: np.ndarray, neighbours: np.ndarray) -> None:
        """`neighbours` lie across the seam, with one more at each end."""
        for shift in range(3):
            pairs = np.stack([rim, neighbours[shift : shift + rim.size]])
            fresh = (pairs >= 0).all(axis=0) & (np.diff(pairs, prepend=-1) != 0).any(axis=0)
            self._links.append(pairs[:, fresh])
