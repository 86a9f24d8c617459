"""One round of SLIC (Achanta et al. 2012) on a block of tiles.

Each cell chooses among nine centres: that of its tile, and those of the tiles around it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.counting import highest_plane
from ..core.grid import Window
from .distances import SlicSettings

# Cells that are assigned at a time: few enough for the processor's cache.
_BATCH = 2**15
_FAR = 1e30
_NEIGHBOURS = [(down, across) for down in range(3) for across in range(3)]
# Centres this many tiles apart never get cells that touch, so they can have the same label.
_LABEL_PERIOD = 4


@dataclass(frozen=True)
class TileCells:
    """Cells of the `tiles`, at the same `places` in each.

    `places` is (2, cells): rows and columns within a tile. `values` is (tiles, 1 + bands, cells),
    and its first plane is 1 where the cell is valid. All planes are 0 where it is not.
    """

    tiles: Window
    places: np.ndarray
    values: np.ndarray

    def corners(self, step: int) -> np.ndarray:
        """The first row and column of each tile, as (2, down, across)."""
        return step * np.stack(np.meshgrid(self.tiles.rows, self.tiles.cols, indexing="ij"))

    def seed_sums(self, step: int) -> np.ndarray:
        """Each tile's count and sums of rows, columns and bands, as (3 + bands, down, across)."""
        count, *bands = self.values.sum(axis=2, dtype=float).T.reshape(-1, *self.tiles.shape)
        places = self.values[:, 0].astype(float) @ self.places.T
        within = places.T.reshape(2, *self.tiles.shape)
        return np.stack([count, *(within + count * self.corners(step)), *bands])


class Assignment:
    """The nearest centre of each cell.

    `centres` is (2 + bands, down + 2, across + 2): the row, column and values of the centres of
    the tiles and of one ring around them, or NaN. `compactness` is one such plane, or `None`
    for that of the settings.
    """

    def __init__(
        self,
        cells: TileCells,
        centres: np.ndarray,
        compactness: np.ndarray | None,
        settings: SlicSettings,
    ) -> None:
        self._cells, self._settings = cells, settings
        self._working = np.result_type(cells.values, np.float32)
        # Each tile counts from its corner and its centre's values, so that 32 bits suffice.
        origins = np.nan_to_num(centres[:, 1:-1, 1:-1]).astype(self._working).astype(float)
        origins[:2] = cells.corners(settings.step)
        if settings.distance == "jensen-shannon":  # The others depend on differences alone.
            origins[2:] = 0
        self._origins = origins
        self._candidates = _around(centres, origins)
        self._compactness = None if compactness is None else _around(compactness, 0)[0]

    def sums(self) -> np.ndarray:
        """What the cells add to each centre, as (3 + bands, down + 2, across + 2)."""
        (down, across), planes = self._cells.tiles.shape, 1 + len(self._origins)
        chosen = np.zeros((down * across, planes, 9), np.float32)
        for tiles, features, distances, valid in self._distances():
            nearest = distances.min(axis=0)
            nearest[~valid] = np.nan
            # A cell at an exact tie counts for both, which is as fair as any other rule.
            members = (distances == nearest).astype(np.float32)
            # Plane by plane: BLAS is slow at a product with so few rows and columns.
            chosen[tiles] += (members.swapaxes(0, 1)[:, None] @ features[..., None])[..., 0]
        sums = np.zeros((planes, down + 2, across + 2))
        for (row, col), each in zip(_NEIGHBOURS, chosen.T.reshape(9, planes, down, across)):
            target = sums[:, row : row + down, col : col + across]
            target += each
            target[1:] += each[0] * self._origins
        return sums

    def labels(self) -> np.ndarray:
        """As (tiles, cells), or -1. Cells that touch share a label if they share a centre."""
        window, places = self._cells.tiles.grown(1), self._cells.places.shape[1]
        own = window.rows[:, None] % _LABEL_PERIOD * _LABEL_PERIOD + window.cols % _LABEL_PERIOD
        choices = _around(own[None], 0)[0].T.astype(np.int8).ravel()
        labels = []
        for tiles, _, distances, valid in self._distances():
            first = 9 * np.arange(tiles.start, tiles.start + len(valid))[:, None]
            labels.append(np.where(valid, choices.take(first + highest_plane(-distances)), -1))
        return np.concatenate(labels, axis=None, dtype=np.int8).reshape(-1, places)

    def _distances(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """Batches of tiles, each with its features, its distances and its valid cells.

        Features are (tiles, 3 + bands, cells): 1, row, column and values. Distances are
        (9, tiles, cells): the squared combined distance, less what a cell adds to all nine.
        """
        settings, stored, places = self._settings, self._cells.values, self._cells.places
        missing, candidates = np.isnan(self._candidates[0]), self._candidates
        np.copyto(candidates, 0, where=missing)
        # |x - c|² is |x|² - 2c·x + |c|², so one matrix product ranks all the candidates.
        linear = settings.distance == "euclidean" and not settings.adaptive
        weights = np.zeros((len(candidates), 1, 1), np.float32)
        weights[:2], weights[2:] = 1, (settings.step / settings.compactness) ** 2 if linear else 0
        terms = np.concatenate([[missing], -2 * weights * candidates])
        terms[0] = np.where(missing, _FAR, (weights * candidates**2).sum(axis=0))
        terms = np.ascontiguousarray(terms.T)
        origins = self._origins[2:].reshape(len(stored[0]) - 1, -1).T.astype(self._working)

        size = max(1, _BATCH // places.shape[1])
        for start in range(0, len(stored), size):
            tiles = slice(start, start + size)
            for first in range(0, places.shape[1], _BATCH):
                cells = slice(first, first + _BATCH)
                values = stored[tiles, :, cells]
                features = np.empty((len(values), terms.shape[2], values.shape[2]), np.float32)
                features[:, 0], features[:, 1:3] = 1, places[:, cells]
                np.subtract(values[:, 1:], origins[tiles, :, None], out=features[:, 3:])
                distances = np.empty((9, len(values), values.shape[2]), np.float32)
                np.matmul(terms[tiles], features, out=distances.swapaxes(0, 1))
                if not linear:
                    distances += self._value_distances(tiles, features) ** 2
                yield tiles, features, distances, values[:, 0] != 0

    def _value_distances(self, tiles: slice, features: np.ndarray) -> np.ndarray:
        """As (9, tiles, cells), and scaled so that the compactness weighs as much as a step."""
        settings, adapted = self._settings, self._compactness
        compactness = settings.compactness if adapted is None else adapted[:, tiles, None]
        values = features[:, 3:].swapaxes(0, 1)
        centres = self._candidates[2:, :, tiles, None].swapaxes(0, 1)
        distances = np.stack([settings.between(values, centre) for centre in centres])
        return distances * (settings.step / compactness)


def _around(planes: np.ndarray, origins: np.ndarray | int) -> np.ndarray:
    """From (planes, down + 2, across + 2) to (planes, 9, tiles), less each tile's `origins`."""
    count, down, across = np.subtract(planes.shape, (0, 2, 2))
    around = np.empty((count, 9, down, across), np.float32)
    for index, (row, col) in enumerate(_NEIGHBOURS):
        around[:, index] = planes[:, row : row + down, col : col + across] - origins
    return around.reshape(count, 9, -1)
