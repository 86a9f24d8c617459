"""Planes of numbers in a file, of which any rectangle is quick to read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.grid import Window

PANEL = 512


@dataclass(frozen=True)
class DiskArray:
    """An array (planes, rows, cols) over the window `whole`.

    The file holds upright panels of `panel` columns, one after another, each as (rows, planes,
    cols). A rectangle then takes one read for each panel, however wide the map is.
    """

    path: Path
    dtype: np.dtype
    planes: int
    whole: Window
    panel: int

    @classmethod
    def create(
        cls, path: Path, dtype: np.dtype, planes: int, whole: Window, block: Window
    ) -> DiskArray:
        """An array that is yet to be written, all of it, in blocks as wide as `block`."""
        path.touch()  # Writing over an earlier array is much faster than making room anew.
        fits = block.width == whole.width or block.width % PANEL == 0
        return cls(path, dtype, planes, whole, min(PANEL, block.width) if fits else block.width)

    def write(self, window: Window, values: np.ndarray) -> None:
        """`values` are (planes, rows, cols)."""
        with self.path.open("r+b") as file:
            for part, offset in self._panels(window):
                file.seek(offset)
                file.write(
                    np.ascontiguousarray(
                        values[:, :, part.within(window).slices[1]].swapaxes(0, 1)
                    ).data
                )

    def read(self, window: Window, dtype: np.dtype | None = None) -> np.ndarray:
        """The window as (planes, rows, cols). A narrower `dtype` keeps the low bits.

        Cells above or left of the array are 0, and those past it repeat its edge.
        """
        window = window._replace(
            row=min(window.row, self.whole.height - 1), col=min(window.col, self.whole.width - 1)
        )
        stored = window.intersection(self.whole)
        values = np.empty((self.planes, *window.shape), dtype or self.dtype)
        values[:, : max(-window.row, 0)] = values[:, :, : max(-window.col, 0)] = 0
        if not stored.cells:
            return values
        with self.path.open("rb", buffering=0) as file:
            for part, offset in self._panels(stored):
                rows = np.empty((part.height, self.planes, part.width), self.dtype)
                file.seek(offset)
                file.readinto(rows.data)
                wanted = part.intersection(stored)
                target = values[(slice(None), *wanted.within(window).slices)]
                target[:] = rows[:, :, wanted.within(part).slices[1]].swapaxes(0, 1)
        filled = stored.within(window)
        values[:, :, filled.right :] = values[:, :, filled.right - 1 : filled.right]
        values[:, filled.bottom :] = values[:, filled.bottom - 1 : filled.bottom]
        return values

    def _panels(self, window: Window) -> Iterator[tuple[Window, int]]:
        """The window's rows in each panel that it reaches, and the byte at which they start."""
        for col in range(window.col - window.col % self.panel, window.right, self.panel):
            width = min(self.panel, self.whole.width - col)
            cells = col * self.whole.height + window.row * width
            yield (
                Window(window.row, col, window.height, width),
                cells * self.planes * self.dtype.itemsize,
            )
