"""Which places are on the globe. The corners of a world map, for one, are not."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from ..core.errors import CrsError
from ..core.grid import Grid, Window, mesh
from ..io.crs import Projection, describe, near_longitude, period

# Some inverse projections are this inexact. A point that is off the globe lands much farther away.
ROUND_TRIP_METRES = 250
_EQUATOR_METRES = 4e7
_SURVEY_POINTS = 33
# Cells are tested one by one only near the edge, which is found on nodes this many cells apart.
_NODE_SPACING = 16


def period_at(crs: str, y: float) -> float:
    """The CRS's `period`; 0 if `y` is so far beyond the pole that the CRS must be wrong."""
    return period(crs) if abs(y) <= period(crs) / 2 else 0.0


def period_of(grid: Grid) -> float:
    return period_at(grid.crs, grid.to_world(grid.width / 2, grid.height / 2)[1])


def round_trip(project: Projection, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The projected points, in the shape (2, ...), and NaN for those that do not come back."""
    crs, moved = describe(project.source), np.array(project(x, y))
    back_x, back_y = project.inverse(*moved)
    missed = np.hypot(near_longitude(back_x - x, 0, period(project.source)), back_y - y)
    metres = _EQUATOR_METRES / crs.turn if crs.turn else crs.metres
    return np.where(missed * metres <= ROUND_TRIP_METRES, moved, np.nan)


class Globe:
    """The part of a grid that is on the globe.

    If no part is, the CRS is wrong or has no inverse. It `is_missed`, and all cells count.
    """

    def __init__(self, grid: Grid) -> None:
        self._grid, self._crs = grid, describe(grid.crs)
        self.has_edge = self.is_missed = False
        if self._crs.geographic:
            cols, rows = mesh(Window(0, 0, grid.height - 1, grid.width - 1), _SURVEY_POINTS)
            with suppress(CrsError):
                held = np.isfinite(self._longitudes(cols + 0.5, rows + 0.5))
                self.has_edge, self.is_missed = bool(held.any() and not held.all()), not held.any()

    def holds(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Which of these fractional columns and rows are on the globe."""
        return np.isfinite(self._longitudes(cols, rows) if self.has_edge else cols)

    def beyond(self, window: Window) -> np.ndarray | None:
        """The cells whose centre is off the globe; `None` if the grid has none."""
        if not self.has_edge:
            return None
        step = _NODE_SPACING
        top, left = window.row // step, window.col // step
        cols, rows = np.meshgrid(
            np.arange(left - 2, math.ceil(window.right / step) + 3),
            np.arange(top - 1, math.ceil(window.bottom / step) + 2),
        )
        longitudes = self._longitudes(cols * step + 0.5, rows * step + 0.5)
        nodes = np.isfinite(longitudes).astype(np.uint8)
        # The gaps of an interrupted map taper to less than a step, and show as kinks in longitude.
        steps = near_longitude(np.diff(longitudes), 0, describe(self._crs.geographic).turn)
        nodes[:, 1:-1] += np.abs(np.diff(steps)) * 4 * step < np.abs(steps[:, 1:])
        # For each tile: 0 if all nodes around it are off the globe, 2 if all are plainly on it.
        around = np.lib.stride_tricks.sliding_window_view(nodes[:, 1:-1], (4, 4))
        kinds = np.maximum(around.min((2, 3)), around.any((2, 3)))
        kinds = kinds[:, window.cols // step - left][window.rows // step - top]
        beyond = kinds == 0
        rows, cols = np.nonzero(kinds == 1)
        beyond[rows, cols] = ~self.holds(cols + window.col + 0.5, rows + window.row + 0.5)
        return beyond

    def _longitudes(self, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those of some places, and NaN for any that is off the globe."""
        x, y = self._grid.to_world(cols, rows)
        if self._crs.turn:
            return np.where(np.abs(y) <= self._crs.turn / 4 * (1 + 1e-7), x, np.nan)
        return round_trip(Projection(self._grid.crs, self._crs.geographic, ("", "")), x, y)[0]
