"""The reducers that most jobs use: counting, checking polygons, and painting a map."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..classes.scheme import check_class_count
from ..classes.values import Gap
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.crosstab import Crosstab, PairBlock
from ..output.outputs import Outputs
from .block_pass import Block, Reducer, Stack, Task


class CrossTabulation(Reducer):
    """`crosstabs` cross the first map with each of the others, by their own entries.

    A lone map is crossed with nothing, and so simply counted.
    """

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._stack, nothing = stack, Crosstab((), (), np.zeros((0, 0), np.int64))
        self.crosstabs = [nothing] * max(len(stack.maps) - 1, 1)
        return _crosstabs

    def reduce(self, window: Window, part: list[Crosstab]) -> None:
        self.crosstabs = [total + more for total, more in zip(self.crosstabs, part)]
        entries = [self.crosstabs[0].reference, *(each.predicted for each in self.crosstabs)]
        for own, source in zip(entries, self._stack.maps):
            check_class_count(own, source.name, self._stack.most_classes)


def _crosstabs(block: Block) -> list[Crosstab]:
    first = block.stored[0]
    pairs = [block.pair(0, other, stored=True) for other in range(1, len(block.stored))]
    alone = PairBlock(first.codes, first.palette, (Gap.UNKNOWN,))
    return [Crosstab.count(pair, block.areas) for pair in pairs or [alone]]


def census(stack: Stack, runner: Runner, *reducers: Reducer | None) -> Crosstab:
    """The cells and areas of each entry of a lone map, from a pass with any other reducers."""
    counting = CrossTabulation()
    stack.run(runner, counting, *reducers)
    return counting.crosstabs[0]


class PolygonNotes(Reducer):
    """Counts the polygons that cover no cell centre, and those that overlap another class."""

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._stack = stack
        self._flags = [np.zeros((2, each.feature_count), bool) for each in stack.maps]
        return _features

    def reduce(self, window: Window, part: list[Any]) -> None:
        for flags, features in zip(self._flags, part):
            for row, numbers in zip(flags, features or ()):
                row[numbers] = True

    def notes(self) -> Iterator[str]:
        for source, (covering, overlapping) in zip(self._stack.maps, self._flags):
            if count := int(overlapping.sum()):
                yield tr(
                    "“{layer}”: {count:,} polygons overlap one of another class. The later feature "
                    "wins.",
                    layer=source.name,
                    count=count,
                )
            if count := source.count_features(~covering):
                yield tr(
                    "“{layer}”: {count:,} polygons cover no cell centre. Smaller cells would show "
                    "them.",
                    layer=source.name,
                    count=count,
                )


def _features(block: Block) -> list[Any]:
    return [each.features for each in block.stored]


class Painter(Reducer):
    """Writes the raster output `name`, whose cells `paint` gives for each block."""

    def __init__(
        self, outputs: Outputs, name: str, paint: Task, dtype: Any, nodata: float | None
    ) -> None:
        self._open = partial(outputs.raster, name, dtype=dtype, nodata=nodata)
        self._paint = paint

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._writer = self._open(stack.frame.grid, stack.block_shape(runner))
        return self._paint

    def reduce(self, window: Window, part: np.ndarray) -> None:
        self._writer.write(window, part)


def pair_painter(
    outputs: Outputs,
    name: str,
    table: Callable[[PairBlock], np.ndarray],
    dtype: Any,
    nodata: float | None,
) -> Painter | None:
    """For the map that `table` gives to each pair of classes; `None` if it was not asked for."""
    return (
        Painter(outputs, name, partial(_painted, table), dtype, nodata) if name in outputs else None
    )


def _painted(table: Callable[[PairBlock], np.ndarray], block: Block) -> np.ndarray:
    pair = block.pair()
    return pair.paint(table(pair))
