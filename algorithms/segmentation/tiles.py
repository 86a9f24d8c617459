"""An image cut into tiles of `step` by `step` cells. SLIC has one centre for each tile."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.grid import Window
from ..focal.disk_array import DiskArray

# A centre stays within one tile of its own, and looks one step further when compactness adapts.
REACH = 2


@dataclass(frozen=True)
class Tiling:
    """The tiles of the `image`. Windows named `tiles` count tiles, and not cells."""

    image: Window
    step: int

    @property
    def tile(self) -> Window:
        return Window(0, 0, self.step, self.step).intersection(self.image)

    @property
    def tiles(self) -> Window:
        return Window(0, 0, *(-(-side // self.step) for side in self.image.shape))

    def blocks(self, count: int) -> list[Window]:
        """All tiles, in blocks of at most `count` that are as wide as can be."""
        across = min(count, self.tiles.width)
        return self.tiles.blocks(count // across, across)

    def cells_of(self, tiles: Window) -> Window:
        return Window(*(self.step * each for each in tiles)).intersection(self.image)

    def split(self, planes: np.ndarray, tiles: Window) -> np.ndarray:
        """From (planes, rows, cols) to (tiles, planes, cells). Cells past the image are 0."""
        (tall, wide), (_, rows, cols) = self.tile.shape, planes.shape
        edges = (0, 0), (0, tiles.height * tall - rows), (0, tiles.width * wide - cols)
        whole = np.pad(planes, edges).reshape(len(planes), tiles.height, tall, tiles.width, wide)
        return whole.transpose(1, 3, 0, 2, 4).reshape(tiles.cells, len(planes), -1)

    def joined(self, cells: np.ndarray, tiles: Window) -> np.ndarray:
        """From (tiles, cells) to (rows, cols)."""
        (tall, wide), window = self.tile.shape, self.cells_of(tiles)
        rows = cells.reshape(*tiles.shape, tall, wide).swapaxes(1, 2)
        return rows.reshape(tiles.height * tall, -1)[: window.height, : window.width]


class TilePlanes:
    """Numbers for each tile, in a file. Windows may lie up to `REACH` tiles beyond the image."""

    def __init__(self, path: Path, planes: int, tiling: Tiling) -> None:
        self._all = tiling.tiles.grown(REACH)
        whole = self._all.within(self._all)
        self._array = DiskArray.create(path, np.dtype(float), planes, whole, whole)

    def fill(self, value: float) -> None:
        whole = self._array.whole
        for rows in whole.blocks(max(1, 2**20 // (whole.width * self._array.planes)), whole.width):
            self._array.write(rows, np.full((self._array.planes, *rows.shape), value))

    def read(self, tiles: Window) -> np.ndarray:
        return self._array.read(tiles.within(self._all))

    def update(self, tiles: Window, merge: Callable[..., np.ndarray], planes: np.ndarray) -> None:
        """Replace what is there with `merge(old, planes)`."""
        window, panel = tiles.within(self._all), self._array.panel
        left, right = window.col // panel * panel, -(-window.right // panel) * panel
        panels = Window.between(window.row, left, window.bottom, right)
        panels = panels.intersection(self._array.whole)
        values = self._array.read(panels)
        part = values[:, :, window.within(panels).slices[1]]
        part[:] = merge(part, planes)
        self._array.write(panels, values)
