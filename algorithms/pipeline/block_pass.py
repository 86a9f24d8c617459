"""The one pass over the maps: count every block, and let others ride along."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..align.frame import Frame, block_shape
from ..align.maps import Classified, Map, PolygonMap
from ..classes.categorical import Categorical
from ..classes.values import MOST_CLASSES, Entry, Gap, is_class, without_mark
from ..core.counting import distinct
from ..core.errors import LimitExceeded
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.crosstab import Crosstab, PairBlock, pair_codes


class Rider(NamedTuple):
    """More work on each block. `make` is pure and picklable; `take` gets its results in order."""

    make: Callable[[Window, PairBlock], Any]
    take: Callable[[Window, Any], None]


@dataclass(frozen=True)
class Stack:
    """One or two maps in a frame. `settle` gives the class that each map's entries count as."""

    frame: Frame
    maps: tuple[Map, ...]
    settle: tuple[Callable[[Entry], Entry], Callable[[Entry], Entry]] = (without_mark, without_mark)
    most_classes: int = MOST_CLASSES

    def __enter__(self) -> Stack:
        return self

    def __exit__(self, *_: object) -> None:
        for part in (self.frame, *self.maps):
            part.close()

    def block_shape(self, runner: Runner) -> tuple[int, int]:
        return block_shape(self.frame.grid, self.maps, runner)

    def blocks(self, runner: Runner) -> list[Window]:
        return self.frame.grid.window.blocks(*self.block_shape(runner))


class Tabulation(NamedTuple):
    """Counts by the maps' own entries, before they are settled."""

    crosstab: Crosstab
    notes: list[str]


def tabulate(stack: Stack, runner: Runner, *riders: Rider | None) -> Tabulation:
    aboard = [rider for rider in riders if rider]
    stack.frame.areas  # noqa: B018 - worked out once, before the frame goes to the workers
    task = partial(_count_block, stack, [rider.make for rider in aboard])
    total = Crosstab((), (), np.zeros((0, 0), np.int64))
    polygons = {
        side: (layer, np.zeros(layer.source.count, bool), np.zeros(layer.source.count, bool))
        for side, layer in enumerate(stack.maps)
        if isinstance(layer, PolygonMap)
    }
    for window, (crosstab, features, extras) in runner.map(task, stack.blocks(runner)):
        total += crosstab
        for layer, entries in zip(stack.maps, (total.reference, total.predicted)):
            check_classes(entries, layer, stack.most_classes)
        for side, (_, covering, disputing) in polygons.items():
            covering[features[side][0]] = disputing[features[side][1]] = True
        for rider, extra in zip(aboard, extras):
            rider.take(window, extra)
    notes = [note for found in polygons.values() for note in _polygon_notes(stack.frame, *found)]
    return Tabulation(total, notes)


def _count_block(
    stack: Stack, makers: Sequence[Callable[[Window, PairBlock], Any]], window: Window
) -> tuple[Crosstab, list[Any], list[Any]]:
    blocks = stack.frame.read(window, *stack.maps)
    features = [block.features for block in blocks]
    first, *second = (_bounded(*each, stack.most_classes) for each in zip(blocks, stack.maps))
    codes = pair_codes(first, *second) if second else first.codes
    raw = PairBlock(codes, first.palette, second[0].palette if second else (Gap.UNKNOWN,))
    settled = PairBlock(
        codes,
        tuple(map(stack.settle[0], raw.reference)),
        tuple(map(stack.settle[1], raw.predicted)),
    )
    crosstab = Crosstab.count(raw, stack.frame.areas.of(window))
    return crosstab, features, [make(window, settled) for make in makers]


def _bounded(block: Categorical, layer: Map, most: int) -> Categorical:
    """The block with a palette small enough to be crossed with another."""
    if len(block.palette) > most:
        block = block.mapped(lambda entry: entry)
        check_classes(block.palette, layer, most)
    return block


def check_classes(entries: Sequence[Entry], layer: Classified, most: int = MOST_CLASSES) -> None:
    if len(entries) > most and len(set(filter(is_class, entries))) > most:
        raise LimitExceeded(
            tr(
                "“{layer}” has more than {most:,} classes. If it holds measurements or ids, group "
                "them with a class table, or choose another band or field.",
                layer=layer.name,
                most=most,
            )
        )


def _polygon_notes(
    frame: Frame, layer: PolygonMap, covering: np.ndarray, disputing: np.ndarray
) -> list[str]:
    near = distinct(layer.shapes.features_near(frame.grid.window))
    missed, disputed = np.count_nonzero(~covering[near]), np.count_nonzero(disputing)
    notes = {
        tr(
            "“{layer}”: {count:,} polygons overlap one of another class. The later feature wins.",
            layer=layer.name,
            count=disputed,
        ): disputed,
        tr(
            "“{layer}”: {count:,} polygons cover no cell centre. Smaller cells would show them.",
            layer=layer.name,
            count=missed,
        ): missed,
    }
    return [note for note, count in notes.items() if count]
