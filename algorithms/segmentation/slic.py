"""SLIC clustering (Achanta et al. 2012), a tile of `step` by `step` cells at a time.

Each tile has a seed, and its cells choose among the nine centres that began in and around it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.counting import highest_plane
from ..core.grid import Window
from .distances import Centres, SlicSettings

ROUNDS = 10
# Cells assigned at a time: few enough for the processor's cache.
_BATCH = 2**16
_FAR = 1e30


class Candidates(NamedTuple):
    """The nine centres of each tile: their numbers, their rows, columns and values on the last
    axis, and their compactness. A centre that does not exist is NaN.
    """

    numbers: np.ndarray
    places: np.ndarray
    compactness: np.ndarray


@dataclass(frozen=True)
class Tiles:
    """Rows of tiles. `features` has, for each tile, planes of 1, row, column and each band, counted
    from that tile's `origins` so that 32 bits suffice. All are 0 for a cell that is empty.
    """

    window: Window
    first: int
    shape: tuple[int, int]
    features: np.ndarray
    origins: np.ndarray

    @classmethod
    def of(
        cls, window: Window, values: np.ndarray, valid: np.ndarray, settings: SlicSettings
    ) -> Tiles:
        """From a block of whole rows that starts on a multiple of the step."""
        tall, wide = (min(settings.step, side) for side in window.shape)
        down, across = -(-window.height // tall), -(-window.width // wide)

        def tiled(plane: np.ndarray) -> np.ndarray:
            padded = np.pad(
                plane, ((0, down * tall - window.height), (0, across * wide - window.width))
            )
            return (
                padded.reshape(down, tall, across, wide).swapaxes(1, 2).reshape(down * across, -1)
            )

        features = np.empty((down * across, 3 + len(values), tall * wide), np.float32)
        origins = np.zeros((down * across, 2 + len(values)))
        features[:, 0] = present = tiled(valid)
        features[:, 1], features[:, 2] = np.divmod(np.arange(tall * wide), wide)
        origins[:, 0], origins[:, 1] = np.divmod(np.arange(down * across), across)
        origins[:, :2] = origins[:, :2] * (tall, wide) + (window.row, 0)
        for band, plane in enumerate(map(tiled, values)):
            if settings.distance != "jensen-shannon":  # The others depend on differences alone.
                origins[:, 2 + band] = plane.sum(axis=1, dtype=float) / np.maximum(
                    present.sum(axis=1), 1
                )
            features[:, 3 + band] = plane - origins[:, 2 + band, None]
        features[:, 1:] *= present[:, None]
        return cls(window, window.row // settings.step * across, (tall, wide), features, origins)

    def seed_sums(self) -> np.ndarray:
        return self._absolute(self.features.sum(axis=2, dtype=float)[:, None])[:, 0]

    def sums(self, candidates: Candidates, settings: SlicSettings) -> np.ndarray:
        """For each tile and candidate, the count and the sums of the cells that choose it."""
        sums = np.empty((*candidates.numbers.shape, self.features.shape[1]))
        for batch, distances in self._distances(candidates, settings):
            # A cell at an exact tie counts for both, which is as fair as any other rule.
            chosen = (distances == distances.min(axis=0)).astype(np.float32)
            # Plane by plane: BLAS is slow at a product with so few rows and columns.
            products = chosen.swapaxes(0, 1)[:, None] @ self.features[batch, :, :, None]
            sums[batch] = products[..., 0].swapaxes(1, 2)
        return self._absolute(sums)

    def labels(self, candidates: Candidates, settings: SlicSettings) -> np.ndarray:
        """The number of each cell's nearest centre, or -1."""
        labels = np.empty(self.features[:, 0].shape, np.int32)
        for batch, distances in self._distances(candidates, settings):
            nearest = highest_plane(-distances)
            labels[batch] = np.take_along_axis(candidates.numbers[batch], nearest, axis=1)
        labels[self.features[:, 0] == 0] = -1
        tall, wide = self.shape
        across = -(-self.window.width // wide)
        cells = labels.reshape(-1, across, tall, wide).swapaxes(1, 2).reshape(-1, across * wide)
        return cells[: self.window.height, : self.window.width]

    def _absolute(self, sums: np.ndarray) -> np.ndarray:
        sums[..., 1:] += sums[..., :1] * self.origins[:, None]
        return sums

    def _distances(
        self, candidates: Candidates, settings: SlicSettings
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Squared combined distances by candidate, tile and cell, less what a cell adds to all."""
        missing = np.isnan(candidates.places[..., 0])
        places = np.nan_to_num(candidates.places - self.origins[:, None])
        # |x - c|² is |x|² - 2c·x + |c|², so one matrix product ranks all the candidates.
        linear = settings.distance == "euclidean" and not settings.adaptive
        weights = np.full(
            places.shape[-1], (settings.step / settings.compactness) ** 2 if linear else 0.0
        )
        weights[:2] = 1
        constant = np.where(missing, _FAR, places**2 @ weights)
        terms = np.concatenate([constant[..., None], -2 * places * weights], axis=-1).astype(
            np.float32
        )
        size = max(1, _BATCH // self.features.shape[2])
        for start in range(0, len(terms), size):
            batch = slice(start, start + size)
            features = self.features[batch]
            distances = np.empty((terms.shape[1], len(features), features.shape[2]), np.float32)
            np.matmul(terms[batch], features, out=distances.swapaxes(0, 1))
            if not linear:
                values = features[:, 3:].swapaxes(0, 1)[:, None]
                centres = places[batch, :, 2:].astype(np.float32).T[..., None]
                scale = (settings.step / candidates.compactness[batch].T).astype(np.float32)
                distances += (settings.between(values, centres) * scale[..., None]) ** 2
            yield batch, distances


class Clusters:
    """All centres, as sums: a row for the count, and one each for rows, columns and every band."""

    def __init__(self, strips: list[Tiles], settings: SlicSettings) -> None:
        self._across = -(-strips[0].window.width // strips[0].shape[1])
        self._sums = np.concatenate([strip.seed_sums() for strip in strips]).T
        self._next = np.zeros_like(self._sums)
        self.compactness = np.full(self._sums.shape[1], settings.compactness, float)
        self.centres = Centres.of(self._sums)

    def candidates(self, strip: Tiles) -> Candidates:
        row, col = np.divmod(strip.first + np.arange(len(strip.origins)), self._across)
        rows, cols = row[:, None] + np.repeat([-1, 0, 1], 3), col[:, None] + np.tile([-1, 0, 1], 3)
        numbers = rows * self._across + cols
        exists = (
            (cols >= 0) & (cols < self._across) & (numbers >= 0) & (numbers < self._sums.shape[1])
        )
        numbers = np.where(exists, numbers, (row * self._across + col)[:, None])
        centres = self.centres.chosen(numbers)
        places = np.stack([centres.rows, centres.cols, *centres.values], axis=-1)
        places[~exists] = np.nan
        return Candidates(numbers, places, self.compactness[numbers])

    def add(self, numbers: np.ndarray, sums: np.ndarray) -> None:
        numbers = numbers.ravel()
        lowest = numbers.min()
        for total, column in zip(self._next, sums.reshape(numbers.size, -1).T):
            added = np.bincount(numbers - lowest, column)
            total[lowest : lowest + added.size] += added

    def move(self) -> None:
        """Move each centre to the mean of what was added. One that got nothing stays."""
        self._sums = np.where(self._next[0] > 0, self._next, self._sums)
        self._next = np.zeros_like(self._sums)
        self.centres = Centres.of(self._sums)
