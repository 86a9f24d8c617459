"""Noticing an offset from a sample of tiles, at a small part of the cost of a full search."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..classes.values import Gap
from ..core.grid import Grid, Window
from ..pipeline.thumbnail import Sampler, Thumbnails
from .evidence import Evidence
from .offset import Offset
from .search import Overlay, Trials

# The wider search is made only if the first finds a clear gain at its limit.
REACHES = (4, 12)
TILE = 64
# Along each axis, the tiles cover a quarter of the map, but are within these numbers.
FEWEST_TILES, MOST_TILES = 6, 24


@dataclass(frozen=True)
class TileSampler(Sampler):
    """Takes evenly spread tiles, and all of an axis that is short."""

    def taken(self) -> list[np.ndarray]:
        return [_bands(size) for size in self.grid.window.shape]


def _bands(size: int) -> np.ndarray:
    count = min(max(size // (4 * TILE), FEWEST_TILES), MOST_TILES)
    if size <= count * TILE:
        return np.arange(size)
    starts = (2 * np.arange(count) + 1) * size // (2 * count) - TILE // 2
    return (starts[:, None] + np.arange(TILE)).ravel()


class OffsetSample(Thumbnails):
    """Keeps a mosaic of tiles from both maps."""

    def sampler_for(self, grid: Grid, maps: int) -> Sampler:
        return TileSampler(grid)

    def offset(self) -> Offset:
        """The best move in the sample, or none unless its gain is clear."""
        for reach in REACHES:
            overlay, whole = self._overlay(reach), Window(0, 0, *self.sampler.shape)
            best = Trials.count(overlay, reach).best(self.sampler.grid)
            if not (best and Evidence.count(overlay, best, whole, whole).is_clear):
                return Offset(best.grid)
            if not best.at_limit:
                break
        return best

    def _overlay(self, reach: int) -> Overlay:
        """The reference is blank where a move would bring cells over from another tile."""
        whole = Window(0, 0, *self.sampler.shape)
        first, second = (m.padded(whole, whole.grown(reach), Gap.OUTSIDE) for m in self.maps())
        overlay = Overlay.of(first, second, reach)
        reference = overlay.moved()[0]
        for along, taken in zip((reference, reference.T), self.sampler.taken()):
            for seam in np.flatnonzero(np.diff(taken) > 1) + 1:
                along[seam - reach : seam + reach] = 0
        return overlay
