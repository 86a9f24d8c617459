"""Lattices of cells, and rectangles of cells on them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

# An extent that passes a cell edge by less than this share of a cell does so by rounding.
SNAP = 1e-3


class Window(NamedTuple):
    row: int
    col: int
    height: int
    width: int

    @classmethod
    def between(cls, top: int, left: int, bottom: int, right: int) -> Window:
        return cls(int(top), int(left), max(int(bottom - top), 0), max(int(right - left), 0))

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def bottom(self) -> int:
        return self.row + self.height

    @property
    def right(self) -> int:
        return self.col + self.width

    @property
    def rows(self) -> np.ndarray:
        return np.arange(self.row, self.bottom)

    @property
    def cols(self) -> np.ndarray:
        return np.arange(self.col, self.right)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.row, self.bottom), slice(self.col, self.right)

    def within(self, outer: Window) -> Window:
        """This window, counted from the corner of `outer`."""
        return self._replace(row=self.row - outer.row, col=self.col - outer.col)

    def moved(self, by: Window) -> Window:
        """The reverse of `within`."""
        return self._replace(row=self.row + by.row, col=self.col + by.col)

    def union(self, other: Window) -> Window:
        return Window.between(
            min(self.row, other.row),
            min(self.col, other.col),
            max(self.bottom, other.bottom),
            max(self.right, other.right),
        )

    def intersection(self, to: Window) -> Window:
        return Window.between(
            max(self.row, to.row),
            max(self.col, to.col),
            min(self.bottom, to.bottom),
            min(self.right, to.right),
        )

    def grown(self, by: int) -> Window:
        return Window.between(self.row - by, self.col - by, self.bottom + by, self.right + by)

    def blocks(self, height: int, width: int) -> list[Window]:
        """This window cut into blocks, in reading order."""
        return [
            Window(row, col, min(height, self.bottom - row), min(width, self.right - col))
            for row in range(self.row, self.bottom, height)
            for col in range(self.col, self.right, width)
        ]


@dataclass(frozen=True)
class Grid:
    """Cells placed by a GDAL geotransform. `crs` is WKT, or empty where there is none."""

    transform: tuple[float, ...]
    height: int
    width: int
    crs: str = ""

    @property
    def window(self) -> Window:
        return Window(0, 0, self.height, self.width)

    @property
    def is_rotated(self) -> bool:
        _, across, skew_x, _, skew_y, down = self.transform
        drift = max(abs(skew_x / (across or 1)), abs(skew_y / (down or 1)))
        return not (across and down) or drift * max(self.height, self.width) > 1e-7

    @property
    def cell_size(self) -> tuple[float, float]:
        _, across, skew_x, _, skew_y, down = self.transform
        return math.hypot(across, skew_y), math.hypot(skew_x, down)

    @property
    def signed_cell_area(self) -> float:
        """In CRS units; negative on a north-up grid."""
        _, across, skew_x, _, skew_y, down = self.transform
        return across * down - skew_x * skew_y

    def to_world(self, col: Any, row: Any) -> tuple[Any, Any]:
        x, across, skew_x, y, skew_y, down = self.transform
        return x + col * across + row * skew_x, y + col * skew_y + row * down

    def to_cell(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The fractional column and row of a point; the first cell's centre is (0.5, 0.5)."""
        left, across, skew_x, top, skew_y, down = self.transform
        east, north = x - left, y - top
        if not self.is_rotated:
            return east / across, north / down
        area = self.signed_cell_area
        return (east * down - north * skew_x) / area, (north * across - east * skew_y) / area

    def cut(self, window: Window) -> Grid:
        """The same lattice over `window`, which may reach beyond this grid."""
        _, across, skew_x, _, skew_y, down = self.transform
        x, y = self.to_world(window.col, window.row)
        return Grid((x, across, skew_x, y, skew_y, down), *window.shape, self.crs)

    def scaled(self, wider: float, taller: float) -> Grid:
        """The same corner and extent, in cells that are `wider` and `taller` times the size."""
        x, across, skew_x, y, skew_y, down = self.transform
        return replace(
            self,
            transform=(x, across * wider, skew_x * taller, y, skew_y * wider, down * taller),
            height=math.ceil(self.height / taller - SNAP),
            width=math.ceil(self.width / wider - SNAP),
        )

    def around(self, x: np.ndarray, y: np.ndarray) -> Window:
        """The window of this lattice that holds all the points, snapped outward."""
        cols, rows = self.to_cell(x, y)
        return Window.between(
            math.floor(rows.min() + SNAP),
            math.floor(cols.min() + SNAP),
            math.ceil(rows.max() - SNAP),
            math.ceil(cols.max() - SNAP),
        )


def mesh(window: Window, points: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and rows of `points` by `points` places spread over a window, edges included."""
    cols, rows = np.meshgrid(
        np.linspace(window.col, window.right, points),
        np.linspace(window.row, window.bottom, points),
    )
    return cols, rows
