"""The one pass: read aligned maps block by block, and hand each block to the reducers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..align.cell_areas import CellAreas
from ..align.frame import Frame, block_shape
from ..align.maps import Map
from ..classes.categorical import Categorical
from ..classes.scheme import check_class_count
from ..classes.values import MOST_CLASSES, Gap
from ..core.grid import Window
from ..core.runner import Runner
from ..meaning.meaning import Meaning, Recode
from ..metrics.crosstab import PairBlock, pair_codes


@dataclass(frozen=True)
class Block:
    """The same cells of every map. Arrays cover `window` and `halo` more cells on each side.

    `stored` has each map's own entries, and `maps` what they count as. The first map also shows
    the cells that are outside or excluded; beyond the grid, all are outside.
    """

    window: Window
    halo: int
    stored: Sequence[Categorical]
    meaning: Meaning
    cell_areas: CellAreas
    _pair_codes: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)

    @cached_property
    def maps(self) -> list[Categorical]:
        return [
            replace(each, palette=tuple(map(recode, each.palette)))
            for each, recode in zip(self.stored, self.meaning.recodes)
        ]

    @cached_property
    def areas(self) -> np.ndarray | None:
        """Square metres for each row or each cell of `window`; `None` if all cells are alike."""
        return self.cell_areas.of(self.window)

    def pair(self, first: int = 0, second: int = 1, stored: bool = False) -> PairBlock:
        """Two of the maps as one array of pair codes."""
        maps = self.stored if stored else self.maps
        if (first, second) not in self._pair_codes:
            self._pair_codes[first, second] = pair_codes(maps[first], maps[second])
        return PairBlock(self._pair_codes[first, second], maps[first].palette, maps[second].palette)

    def trimmed(self, halo: int) -> Block:
        """The same block with a narrower halo."""
        if halo == self.halo:
            return self
        kept = self.window.grown(halo).within(self.window.grown(self.halo)).slices
        stored = [
            replace(each, codes=np.ascontiguousarray(each.codes[kept])) for each in self.stored
        ]
        return Block(self.window, halo, stored, self.meaning, self.cell_areas)


# The map step of a reducer. It runs on any thread or process, so it is pure and picklable.
Task = Callable[[Block], Any]


class Reducer(ABC):
    """Work that is done on each block, and then added up. `halo` asks for cells around each."""

    halo = 0

    @abstractmethod
    def start(self, stack: Stack, runner: Runner) -> Task:
        """Forget any earlier pass, and give the task for each block of this one."""

    @abstractmethod
    def reduce(self, window: Window, part: Any) -> None:
        """Take in what the task made of a block. Blocks come in reading order."""


@dataclass(frozen=True)
class Stack:
    """Any number of maps in one frame, and what their classes mean. Leaving it closes them."""

    frame: Frame
    maps: Sequence[Map]
    meaning: Meaning
    most_classes: int = MOST_CLASSES

    @classmethod
    def of_one(cls, frame: Frame, only: Map, most_classes: int = MOST_CLASSES) -> Stack:
        """A lone map, whose classes mean just what they are."""
        return cls(frame, [only], Meaning((Recode(),)), most_classes)

    def __enter__(self) -> Stack:
        return self

    def __exit__(self, *_: object) -> None:
        self.frame.close()
        for each in self.maps:
            each.close()

    def block_shape(self, runner: Runner) -> tuple[int, int]:
        return block_shape(self.frame.grid, self.maps, runner)

    def blocks(self, runner: Runner) -> list[Window]:
        return self.frame.grid.window.blocks(*self.block_shape(runner))

    def run(
        self, runner: Runner, *reducers: Reducer | None, windows: Sequence[Window] | None = None
    ) -> None:
        """One pass over the whole grid, or over some `windows` of it."""
        active = [reducer for reducer in reducers if reducer]
        tasks = [(reducer.halo, reducer.start(self, runner)) for reducer in active]
        self.frame.areas  # noqa: B018 - worked out once, before the frame goes to the workers
        blocks = self.blocks(runner) if windows is None else windows
        for window, parts in runner.map(partial(self._work, tasks), blocks):
            for reducer, part in zip(active, parts):
                reducer.reduce(window, part)

    def read(self, window: Window, halo: int = 0) -> Block:
        wanted = window.grown(halo)
        on_grid = wanted.intersection(self.frame.grid.window)
        blocks = zip(self.frame.read(on_grid, self.maps), self.maps)
        stored = [self._bounded(*each).padded(on_grid, wanted, Gap.OUTSIDE) for each in blocks]
        return Block(window, halo, stored, self.meaning, self.frame.areas)

    def _work(self, tasks: Sequence[tuple[int, Task]], window: Window) -> list[Any]:
        halos = {halo for halo, _ in tasks}
        widest = self.read(window, max(halos))
        blocks = {halo: widest.trimmed(halo) for halo in halos}
        return [task(blocks[halo]) for halo, task in tasks]

    def _bounded(self, block: Categorical, source: Map) -> Categorical:
        """The block with a palette that is small enough to be crossed with another."""
        if len(block.palette) <= self.most_classes:
            return block
        used = block.mapped(lambda entry: entry)
        check_class_count(used.palette, source.name, self.most_classes)
        return replace(used, features=block.features)
