"""The ground area of cells: planar where the projection allows, and else on the ellipsoid."""

from __future__ import annotations

import math

import numpy as np

from ..core.grid import Grid, Window, mesh
from ..io.crs import Projection, describe

MOST_PLANAR_DISTORTION = 0.01
NODES = 129
# Half the distance, in cells, over which the stretch of the projection is measured.
_STEP = 0.05
# Two-point Gauss quadrature, so that even cells of many degrees come out right.
_GAUSS = 0.5 / math.sqrt(3)


class CellAreas:
    """`typical` is a cell's area in square metres, and NaN without a CRS."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._crs = describe(grid.crs)
        self.typical = abs(grid.signed_cell_area) * self._crs.metres**2
        self.vary = False
        # How many times as large as the smallest cell the largest is.
        self.spread = 1.0
        if not self._crs.geographic:
            return
        sample = self._on_ellipsoid(*self._centres(9))
        measured = sample[np.isfinite(sample)]
        if (
            not measured.size
            or (np.abs(self.typical / measured - 1) < MOST_PLANAR_DISTORTION).all()
        ):
            return
        self.vary, self.typical = True, float(np.median(measured))
        self.spread = float(measured.max() / max(measured.min(), 1e-300))
        self._nodes = None
        if not np.allclose(sample, sample[:, :1], rtol=1e-5, atol=0):
            self._nodes = _filled(self._on_ellipsoid(*self._centres(NODES)), self.typical)

    def of(self, window: Window) -> np.ndarray | None:
        """Square metres for each row or each cell, or `None` where all cells are typical."""
        if not self.vary:
            return None
        if self._nodes is None:
            rows = window.rows[:, None] + 0.5
            return np.nan_to_num(self._on_ellipsoid(np.full(rows.shape, 0.5), rows))
        down = _interpolated(self._nodes.T, window.rows, self._grid.height).T
        return _interpolated(down, window.cols, self._grid.width)

    def _centres(self, points: int) -> tuple[np.ndarray, np.ndarray]:
        cols, rows = mesh(Window(0, 0, self._grid.height - 1, self._grid.width - 1), points)
        return cols + 0.5, rows + 0.5

    def _on_ellipsoid(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        rows = np.stack([rows - _GAUSS, rows + _GAUSS])
        cols = np.broadcast_to(cols, rows.shape)
        across = self._in_space(cols + _STEP, rows) - self._in_space(cols - _STEP, rows)
        down = self._in_space(cols, rows + _STEP) - self._in_space(cols, rows - _STEP)
        return np.linalg.norm(np.cross(across, down), axis=-1).mean(axis=0) / (2 * _STEP) ** 2

    def _in_space(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        crs = self._crs
        angles = self._grid.to_world(cols, rows)
        if not crs.turn:
            angles = Projection(self._grid.crs, crs.geographic, (crs.name, crs.name))(*angles)
        lon, lat = np.array(angles) * math.tau / describe(crs.geographic).turn
        squash = (crs.semi_minor / crs.semi_major) ** 2
        radius = crs.semi_major / np.sqrt(np.cos(lat) ** 2 + squash * np.sin(lat) ** 2)
        unit = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), squash * np.sin(lat)
        return np.stack(unit, axis=-1) * radius[..., None]


def _filled(nodes: np.ndarray, fallback: float) -> np.ndarray:
    """Nodes off the globe take the area of the nearest in their row that is on it."""
    index = np.arange(nodes.shape[1])
    for row, known in zip(nodes, np.isfinite(nodes)):
        row[:] = np.interp(index, index[known], row[known]) if known.any() else fallback
    return nodes


def _interpolated(nodes: np.ndarray, cells: np.ndarray, size: int) -> np.ndarray:
    """Each row of nodes, which spans `size` cells, at these ascending cells."""
    gaps = nodes.shape[1] - 1
    place = cells * (gaps / max(size - 1, 1))
    starts = np.searchsorted(place, np.arange(gaps)).tolist()
    values = np.empty((len(nodes), cells.size))
    for gap, (start, stop) in enumerate(zip(starts, [*starts[1:], cells.size])):
        if stop > start:
            share = place[start:stop] - gap
            np.matmul(nodes[:, gap : gap + 2], [1 - share, share], out=values[:, start:stop])
    return values
