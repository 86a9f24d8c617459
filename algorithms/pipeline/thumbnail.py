"""Small pictures of large maps, sampled from blocks as they pass."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..metrics.crosstab import PairBlock, pair_codes
from .block_pass import Block, Reducer, Stack, Task

LONGEST_SIDE = 560


@dataclass(frozen=True)
class Sampler:
    """Takes every `step`-th cell of a grid, so that classes are never blended."""

    grid: Grid

    @property
    def step(self) -> int:
        return math.ceil(max(self.grid.window.shape) / LONGEST_SIDE)

    def blank(self, fill: Any, dtype: Any) -> np.ndarray:
        return np.full(
            [math.ceil(side / self.step) for side in self.grid.window.shape], fill, dtype
        )

    def sample(self, window: Window, values: np.ndarray) -> np.ndarray:
        return values[
            -window.row % self.step :: self.step, -window.col % self.step :: self.step
        ].copy()

    def paste(self, picture: np.ndarray, window: Window, sample: np.ndarray) -> None:
        corner = math.ceil(window.row / self.step), math.ceil(window.col / self.step)
        picture[Window(*corner, *sample.shape).slices] = sample


class Thumbnails(Reducer):
    """Every map in small, from which any of the tools' maps can be painted."""

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._sampler = Sampler(stack.frame.grid)
        self._maps: list[tuple[np.ndarray, dict[Entry, int]]] = [
            (self._sampler.blank(0, np.uint16), {}) for _ in stack.maps
        ]
        return partial(_sampled, self._sampler)

    def reduce(self, window: Window, part: list[Categorical]) -> None:
        for (picture, index), sample in zip(self._maps, part):
            used = np.flatnonzero(sample.counts()).tolist()
            recode = np.zeros(len(sample.palette), picture.dtype)
            recode[used] = [index.setdefault(sample.palette[code], len(index)) for code in used]
            self._sampler.paste(picture, window, recode[sample.codes])

    def maps(self) -> list[Categorical]:
        return [Categorical(picture, tuple(index)) for picture, index in self._maps]

    def pair(self) -> PairBlock:
        reference, predicted = self.maps()[:2]
        return PairBlock(pair_codes(reference, predicted), reference.palette, predicted.palette)


def _sampled(sampler: Sampler, block: Block) -> list[Categorical]:
    return [Categorical(sampler.sample(block.window, m.codes), m.palette) for m in block.maps]
