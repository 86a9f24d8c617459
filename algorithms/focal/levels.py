"""The levels of a focal pyramid, as statistics and as surfaces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.grid import Window
from ..core.runner import Runner
from .metrics import Level, moments, summarise, window_scores
from .summed_area import WindowSums

BLOCK = (256, 2048)
# Cells scored at a time. More leave the processor's cache; fewer queue for the interpreter.
STRIP_CELLS = 2**17
# Sizes this close share one read of the tables.
SHARED_SPREAD = 128


@dataclass(frozen=True)
class Levels:
    """`clip` keeps windows that cross the edge; `drop` leaves out those without agreement."""

    sums: WindowSums
    whole: Window
    clip: bool
    drop: bool

    def centres(self, size: int) -> Window:
        return self.whole if self.clip else self.whole.grown(-(size // 2))

    def statistics(
        self, metrics: Sequence[str], sizes: Sequence[int], runner: Runner
    ) -> list[dict[int, Level]]:
        """For each metric, its level at each size."""
        totals = {size: np.zeros((len(metrics), 3)) for size in sizes}
        work = [
            (block, group)
            for block in self.whole.blocks(*(runner.block or BLOCK))
            for group in _groups(sizes)
            if block.intersection(self.centres(group[0])).cells
        ]
        for (_, group), found in runner.map(partial(self._moments, metrics), work):
            for size, each in zip(group, found):
                totals[size] += each
        return [
            {size: summarise(metric, self.centres(size).cells, totals[size][row]) for size in sizes}
            for row, metric in enumerate(metrics)
        ]

    def surfaces(
        self, metrics: Sequence[str], sizes: Sequence[int], runner: Runner
    ) -> Iterator[tuple[tuple[Window, int], np.ndarray]]:
        """For each size and block, a plane for each metric."""
        work = [
            (block, size) for size in sizes for block in self.whole.blocks(*(runner.block or BLOCK))
        ]
        return runner.map(partial(self._surface, metrics), work)

    def _moments(self, metrics: Sequence[str], work: tuple[Window, list[int]]) -> np.ndarray:
        block, sizes = work
        corners = self.sums.around(block, sizes)
        totals = np.zeros((len(sizes), len(metrics), 3))
        for strip in _strips(block):
            for total, size in zip(totals, sizes):
                if (centres := strip.intersection(self.centres(size))).cells:
                    total += moments(metrics, corners.sums(size, centres), self.drop)
        return totals

    def _surface(self, metrics: Sequence[str], work: tuple[Window, int]) -> np.ndarray:
        block, size = work
        corners = self.sums.around(block, [size])
        planes = np.full((len(metrics), *block.shape), np.nan, np.float32)
        for strip in _strips(block.intersection(self.centres(size))):
            sums = corners.sums(size, strip)
            for plane, metric in zip(planes, metrics):
                plane[strip.within(block).slices] = window_scores(metric, sums, self.drop)
        return planes


def _strips(block: Window) -> list[Window]:
    width = max(block.width, 1)
    return block.blocks(max(1, STRIP_CELLS // width), width)


def _groups(sizes: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for size in sizes:
        if not groups or size - groups[-1][0] > SHARED_SPREAD:
            groups.append([])
        groups[-1].append(size)
    return groups
