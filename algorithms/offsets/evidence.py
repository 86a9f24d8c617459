"""Whether the best move is a clear gain, or only the luck of trying many."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.grid import Window
from ..core.runner import Runner
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from .offset import Offset
from .search import Overlay

# Errors come in patches, so a gain is judged by how it varies among regions: this many each way.
REGIONS = 8
# The standard errors by which a move must beat staying, and beat the opposite move.
OVER_STAYING, OVER_OPPOSITE = 3.0, 5.0
# In a large map any gain beats its error. It must also be this share of the cells that change.
LEAST_NET_SHARE = 0.05
# In a small map one patch spans many regions. So at least this many cells count as one case.
CELLS_A_CASE = 6
# A move that leaves no more than this share of the disagreement is clear even in a small map.
LITTLE_LEFT, FEWEST_CELLS = 0.1, 20


@dataclass(frozen=True)
class Evidence:
    """Cells by region, among those that can be scored with no move, a move and its opposite.

    `counts` (5, regions, regions) has those that only the move gets right and those that only
    staying does; the same two against the opposite move; and those that the move gets wrong.
    """

    counts: np.ndarray

    @classmethod
    def count(cls, overlay: Overlay, move: Offset, window: Window, whole: Window) -> Evidence:
        """The overlay's inner cells are the `window` of the `whole` map."""
        views = [overlay.moved(times * move.rows, times * move.cols) for times in (1, 0, -1)]
        scored = np.logical_and.reduce([views[0][0] > 0, *(each > 1 for _, each in views)])
        moved, staying, opposite = (scored & (first == second) for first, second in views)
        planes = (
            moved > staying,
            moved < staying,
            moved > opposite,
            moved < opposite,
            scored > moved,
        )
        counts = np.zeros((len(planes), REGIONS, REGIONS), np.int64)
        tops, lefts = ([i * n // REGIONS for i in range(REGIONS + 1)] for n in whole.shape)
        for row, col in np.ndindex(REGIONS, REGIONS):
            region = Window.between(tops[row], lefts[col], tops[row + 1], lefts[col + 1])
            if (part := region.intersection(window)).cells:
                cells = part.within(window).slices
                counts[:, row, col] = [np.count_nonzero(plane[cells]) for plane in planes]
        return cls(counts)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(self.counts + other.counts)

    @property
    def is_clear(self) -> bool:
        """Blurred or swollen patches, unlike an offset, gain as much from the opposite move."""
        mended, spoilt, better, worse, wrong = self.counts.reshape(5, -1)
        gain = mended.sum() - spoilt.sum()
        if gain >= FEWEST_CELLS and wrong.sum() <= LITTLE_LEFT * (wrong.sum() + gain):
            return True
        return _exceeds(mended, spoilt, OVER_STAYING) and _exceeds(better, worse, OVER_OPPOSITE)


def _exceeds(wins: np.ndarray, losses: np.ndarray, standard_errors: float) -> bool:
    """Whether the wins of all regions clearly outnumber their losses."""
    gains, cases = wins - losses, wins + losses
    if gains.sum() <= LEAST_NET_SHARE * cases.sum():
        return False
    among_regions = ((gains - cases * (gains.sum() / cases.sum())) ** 2).sum()
    variance = max(among_regions, CELLS_A_CASE * cases.sum())
    return bool(gains.sum() >= standard_errors * np.sqrt(variance))


class EvidenceCount(Reducer):
    """Counts the `evidence` for a move over the whole map."""

    def __init__(self, move: Offset) -> None:
        self.halo, self._move = max(abs(move.rows), abs(move.cols)), move

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.evidence = Evidence(np.zeros((5, REGIONS, REGIONS), np.int64))
        return partial(_evidence, self._move)

    def reduce(self, window: Window, part: Evidence) -> None:
        self.evidence += part


def _evidence(move: Offset, block: Block) -> Evidence:
    overlay = Overlay.of(block.maps[0], block.maps[1], block.halo)
    return Evidence.count(overlay, move, block.window, move.grid.window)
