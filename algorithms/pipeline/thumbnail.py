"""Small pictures of large maps, sampled from blocks as they pass."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry
from ..core.grid import Grid, Window
from ..metrics.crosstab import PairBlock, pair_codes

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

    def sample_pairs(self, window: Window, block: PairBlock) -> PairBlock:
        return PairBlock(self.sample(window, block.codes), block.reference, block.predicted)


class PairThumbnail:
    """Both maps in small, from which any of the tools' maps can be painted."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._sides: list[tuple[np.ndarray, dict[Entry, int]]] = [
            (sampler.blank(0, np.uint32), {}) for _ in range(2)
        ]

    def take(self, window: Window, sample: PairBlock) -> None:
        codes = np.divmod(sample.codes.astype(np.int64), len(sample.predicted))
        for (picture, index), local, palette in zip(
            self._sides, codes, (sample.reference, sample.predicted)
        ):
            recode = np.array([index.setdefault(entry, len(index)) for entry in palette])
            self._sampler.paste(picture, window, recode[local])

    def sides(self) -> list[Categorical]:
        return [Categorical(picture, tuple(index)) for picture, index in self._sides]

    def block(self) -> PairBlock:
        reference, predicted = self.sides()
        return PairBlock(pair_codes(reference, predicted), reference.palette, predicted.palette)
