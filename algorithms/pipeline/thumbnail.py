"""Small pictures of large maps, sampled from blocks as they pass."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry
from ..core.counting import look_up
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..metrics.crosstab import PairBlock, pair_codes
from .block_pass import Block, Reducer, Stack, Task

# Enough for 12 cm at 300 dots an inch.
LONGEST_SIDE = 1400
# For all the pictures of a report together, which bounds its memory, time and size.
MOST_PIXELS = 10_000_000


@dataclass(frozen=True)
class Sampler:
    """Takes evenly spread cells of a grid, so that classes are never blended.

    The more `pictures` a report has, the smaller each is.
    """

    grid: Grid
    pictures: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        rows, cols = self.taken()
        return rows.size, cols.size

    def blank(self, fill: Any, dtype: Any) -> np.ndarray:
        return np.full(self.shape, fill, dtype)

    def sample(self, window: Window, values: np.ndarray) -> np.ndarray:
        rows, cols = self.taken()
        down, across = self._part(window).slices
        return values.take(rows[down] - window.row, 0).take(cols[across] - window.col, 1)

    def paste(self, picture: np.ndarray, window: Window, sample: np.ndarray) -> None:
        picture[self._part(window).slices] = sample

    def taken(self) -> list[np.ndarray]:
        """The grid's row under each row of the picture, and likewise for columns."""
        whole = self.grid.window
        room = math.sqrt(MOST_PIXELS / max(self.pictures, 1) / whole.cells)
        scale = min(1, LONGEST_SIDE / max(whole.shape), room)
        sides = [(max(round(many * scale), 1), many) for many in whole.shape]
        return [((np.arange(few) + 0.5) * many / few).astype(np.int64) for few, many in sides]

    def _part(self, window: Window) -> Window:
        """The part of the picture that a window of the grid fills."""
        rows, cols = self.taken()
        top, bottom = rows.searchsorted([window.row, window.bottom])
        left, right = cols.searchsorted([window.col, window.right])
        return Window.between(top, left, bottom, right)


class Thumbnails(Reducer):
    """Every map in small, from which any of the tools' maps can be painted.

    `pictures` is how many will be, where that is more than there are maps.
    """

    def __init__(self, pictures: int = 1) -> None:
        self._pictures = pictures

    def sampler_for(self, grid: Grid, maps: int) -> Sampler:
        return Sampler(grid, max(self._pictures, maps))

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.sampler = self.sampler_for(stack.frame.grid, len(stack.maps))
        self._maps: list[tuple[np.ndarray, dict[Entry, int]]] = [
            (self.sampler.blank(0, np.uint16), {}) for _ in stack.maps
        ]
        return partial(_sampled, self.sampler)

    def reduce(self, window: Window, part: list[Categorical]) -> None:
        for (picture, index), sample in zip(self._maps, part):
            used = np.flatnonzero(sample.counts()).tolist()
            recode = np.zeros(len(sample.palette), picture.dtype)
            recode[used] = [index.setdefault(sample.palette[code], len(index)) for code in used]
            self.sampler.paste(picture, window, look_up(recode, sample.codes))

    def maps(self) -> list[Categorical]:
        return [Categorical(picture, tuple(index)) for picture, index in self._maps]

    def pair(self) -> PairBlock:
        reference, predicted = self.maps()[:2]
        return PairBlock(pair_codes(reference, predicted), reference.palette, predicted.palette)


def _sampled(sampler: Sampler, block: Block) -> list[Categorical]:
    return [Categorical(sampler.sample(block.window, m.codes), m.palette) for m in block.maps]
