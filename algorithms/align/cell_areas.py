"""The ground area of cells: planar where the projection allows, and else on the ellipsoid."""

from __future__ import annotations

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.grid import Grid, Window, mesh
from ..io.crs import Projection, describe
from ..reproject.globe import Globe

MOST_PLANAR_DISTORTION = 0.01
NODES = 129
# Between nodes, areas are interpolated to within this share, and else measured cell by cell.
TOLERANCE = 0.001
# Half the distance, in cells, over which the stretch of the projection is measured.
_STEP = 0.05
# Two-point Gauss quadrature, so that even cells of many degrees come out right.
_GAUSS = 0.5 / math.sqrt(3)
_CELLS_AT_A_TIME = 2**15


class CellAreas:
    """The areas of a grid's cells, in square metres.

    `typical` is that of one cell, and NaN without a CRS. If they `vary`, the largest is `spread`
    times the smallest.
    """

    def __init__(self, grid: Grid, globe: Globe) -> None:
        self._grid, self._globe, self._crs = grid, globe, describe(grid.crs)
        self.typical = abs(grid.signed_cell_area) * self._crs.metres**2
        self.vary, self.spread = False, 1.0
        if not self._crs.geographic or globe.is_missed:
            return
        cols, rows = self._centres(33 if globe.has_edge else 9)
        sample = self._on_globe(cols, rows)
        known = np.isfinite(sample)
        measured = sample[known]
        if (np.abs(self.typical - measured) < MOST_PLANAR_DISTORTION * measured).all():
            return
        self.vary, self.typical = True, float(np.median(measured))
        self.spread = float(measured.max() / max(measured.min(), 1e-300))
        # In lon/lat and on most world maps, all cells of a row are alike.
        self._column, self._nodes = cols[0, _fullest_column(known)], None
        if (np.abs(np.diff(sample)) > 1e-5 * sample[:, 1:]).any() or known.sum(axis=1).max() < 2:
            self._nodes = self._on_globe(*self._centres(NODES))
            self._rough = _rough_tiles(self._nodes)

    def of(self, window: Window) -> np.ndarray | None:
        """Square metres for each row or each cell, or `None` where all cells are typical."""
        if not self.vary:
            return None
        if self._nodes is None:
            rows = window.rows[:, None] + 0.5
            return np.nan_to_num(self._measured(np.full(rows.shape, self._column), rows))
        height, width = self._grid.window.shape
        down = _interpolated(np.nan_to_num(self._nodes.T), window.rows, height).T
        areas = _interpolated(down, window.cols, width)
        if self._rough.any():
            tiles = np.ix_(_tiles(window.rows, height), _tiles(window.cols, width))
            rough = np.argwhere(self._rough[tiles])
            for start in range(0, len(rough), _CELLS_AT_A_TIME):
                rows, cols = rough[start : start + _CELLS_AT_A_TIME].T
                found = self._on_globe(cols + window.col + 0.5, rows + window.row + 0.5)
                areas[rows, cols] = np.nan_to_num(found)
        return areas

    def _centres(self, points: int) -> tuple[np.ndarray, np.ndarray]:
        cols, rows = mesh(Window(0, 0, self._grid.height - 1, self._grid.width - 1), points)
        return cols + 0.5, rows + 0.5

    def _on_globe(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The areas of the cells with these centres, and NaN for those off the globe."""
        areas, held = np.full(cols.shape, np.nan), self._globe.holds(cols, rows)
        areas[held] = self._measured(cols[held], rows[held])
        return areas

    def _measured(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        levels = np.stack([rows - _GAUSS, rows + _GAUSS])
        areas = self._stretch(np.broadcast_to(cols, levels.shape), levels, _STEP).mean(axis=0)
        cut = np.isnan(areas)  # By the edge of the globe, which leaves only the centre to go by.
        areas[cut] = self._stretch(cols[cut], rows[cut], _STEP / 100)
        return areas

    def _stretch(self, cols: np.ndarray, rows: np.ndarray, step: float) -> np.ndarray:
        """Square metres of the ellipsoid to a cell, at these places."""
        across = self._in_space(cols + step, rows) - self._in_space(cols - step, rows)
        down = self._in_space(cols, rows + step) - self._in_space(cols, rows - step)
        return np.linalg.norm(np.cross(across, down), axis=-1) / (2 * step) ** 2

    def _in_space(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        crs = self._crs
        angles = self._grid.to_world(cols, rows)
        if not crs.turn:
            angles = Projection(self._grid.crs, crs.geographic, ("", ""))(*angles)
        lon, lat = np.array(angles) * math.tau / describe(crs.geographic).turn
        squash = (crs.semi_minor / crs.semi_major) ** 2
        radius = crs.semi_major / np.sqrt(np.cos(lat) ** 2 + squash * np.sin(lat) ** 2)
        unit = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), squash * np.sin(lat)
        return np.stack(unit, axis=-1) * radius[..., None]


def _fullest_column(known: np.ndarray) -> int:
    """The middle one of the columns that have the most places on the globe."""
    counts = known.sum(axis=0)
    fullest = np.flatnonzero(counts == counts.max())
    return int(fullest[fullest.size // 2])


def _rough_tiles(nodes: np.ndarray) -> np.ndarray:
    """The tiles between nodes where interpolation errs, as it does by 1/8 of second differences."""
    padded = np.pad(nodes, 1, "reflect", reflect_type="odd")
    bends = np.abs(np.diff(padded[1:-1], 2)) + np.abs(np.diff(padded[:, 1:-1], 2, axis=0))
    smooth = bends / 8 <= TOLERANCE * nodes
    is_void = sliding_window_view(np.isnan(padded), (4, 4)).all(axis=(2, 3))
    return ~(sliding_window_view(smooth, (2, 2)).all(axis=(2, 3)) | is_void)


def _tiles(cells: np.ndarray, size: int) -> np.ndarray:
    """The tile of each row or column, on a side of `size` cells."""
    return (cells * ((NODES - 1) / max(size - 1, 1))).astype(np.int64).clip(0, NODES - 2)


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
