"""The levels of a focal pyramid: the sums in the windows of each size, and their statistics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.grid import Window
from ..core.runner import Runner
from .metrics import FOCAL_METRICS, Level
from .summed_area import SummedAreaTables

BLOCK_CELLS, WIDEST_BLOCK = 2**19, 4096
# Cells scored at a time. More leave the processor's cache; fewer queue for the interpreter.
STRIP_CELLS = 2**18
# Sizes this close share one read of the tables.
SHARED_SPREAD = 128
# A larger map is scored in 32-bit floats, which are twice as fast and right to six decimals.
MOST_CELLS_IN_DOUBLES = 2**20


@dataclass(frozen=True)
class Levels:
    """`clip` keeps windows that cross the edge; `drop` leaves out those without agreement."""

    tables: SummedAreaTables
    clip: bool
    drop: bool

    def centres(self, size: int) -> Window:
        """The cells that have a window of this size."""
        return self.tables.whole.grown(0 if self.clip else -(size // 2))

    def sums(self, block: Window, size: int) -> np.ndarray:
        """Floats (planes, rows, cols) for each cell of a block, and 0 where it has no window."""
        sums = np.zeros((len(self.tables.totals), *block.shape), np.float32)
        if (centres := block.intersection(self.centres(size))).cells:
            corners = self.tables.around(centres, [size])
            for strip in strips(centres):
                sums[(slice(None), *strip.within(block).slices)] = corners.sums(size, strip)
        return sums

    def statistics(
        self, metrics: Sequence[str], sizes: Sequence[int], runner: Runner
    ) -> list[dict[int | None, Level]]:
        """For each metric, its level at each size, and then over the whole map as `None`."""
        totals: dict[int | None, np.ndarray] = {size: np.zeros((len(metrics), 3)) for size in sizes}
        work = [
            (block, group)
            for group in self._groups(sizes)
            for block in self.centres(group[0]).blocks(*block_shape(self.tables.whole, runner))
        ]
        for (_, group), found in runner.map(partial(self._block_totals, metrics), work):
            for size, each in zip(group, found):
                totals[size] += each
        totals[None] = self._totals(metrics, np.array(self.tables.totals, float)[:, None, None])
        return [
            {
                size: FOCAL_METRICS[metric].level(self.centres(size).cells if size else 1, at[row])
                for size, at in totals.items()
            }
            for row, metric in enumerate(metrics)
        ]

    def _block_totals(self, metrics: Sequence[str], work: tuple[Window, list[int]]) -> np.ndarray:
        """Each metric's totals over one block, as (sizes, metrics, 3)."""
        block, sizes = work
        corners = self.tables.around(block, sizes)
        floats = np.float32 if self.tables.whole.cells > MOST_CELLS_IN_DOUBLES else np.float64
        totals = np.zeros((len(sizes), len(metrics), 3))
        for strip in strips(block):
            for total, size in zip(totals, sizes):
                if (centres := strip.intersection(self.centres(size))).cells:
                    total += self._totals(metrics, corners.sums(size, centres).astype(floats))
        return totals

    def _totals(self, metrics: Sequence[str], sums: np.ndarray) -> np.ndarray:
        return np.array([FOCAL_METRICS[name].totals(sums, self.drop) for name in metrics])

    def _groups(self, sizes: Sequence[int]) -> list[list[int]]:
        """The sizes that share a read: those that are close, and whose sums are of one type."""
        groups: list[list[int]] = []
        for size in sizes:
            if (
                not groups
                or size - groups[-1][0] > SHARED_SPREAD
                or self.tables.sum_type(size) != self.tables.sum_type(groups[-1][0])
            ):
                groups.append([])
            groups[-1].append(size)
        return groups


def block_shape(whole: Window, runner: Runner) -> tuple[int, int]:
    """Wide blocks, in which a window's western and eastern corners come with one read."""
    width = min(WIDEST_BLOCK, 1 << (whole.width - 1).bit_length())
    return runner.block or (BLOCK_CELLS // width, width)


def strips(block: Window) -> list[Window]:
    """A block in parts that fit the processor's cache."""
    return block.blocks(max(1, STRIP_CELLS // block.width), block.width)
