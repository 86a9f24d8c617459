"""Which cell of another grid lies under each cell centre.

The answer is a function of the cell alone, so it cannot depend on how the grid is cut into blocks,
and values are only ever copied. GDAL's warper promises neither.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.grid import SNAP, Grid, Window, mesh
from ..io.crs import Projection, near_longitude
from ..reproject.centres import TIE, TOLERANCE, Centres, is_smooth
from ..reproject.globe import Globe, period_of

NODE_SPACINGS = (64, 32, 16, 8, 4)
SURVEY_POINTS = 17


@dataclass(frozen=True)
class Warp:
    """From the cells of `grid` to those of `source`. `project` leads from CRS to CRS."""

    grid: Grid
    source: Grid
    project: Projection

    @cached_property
    def inverse(self) -> Warp:
        return Warp(self.source, self.grid, self.project.inverse)

    @cached_property
    def source_globe(self) -> Globe:
        return Globe(self.source)

    @property
    def is_separable(self) -> bool:
        """Whether rows map to rows and columns to columns."""
        return self.project.is_identity and not (self.grid.is_rotated or self.source.is_rotated)

    @cached_property
    def offset(self) -> Window | None:
        """Where the grid starts on the source, if their cells match one to one."""
        if not self.is_separable:
            return None
        ends = np.array([[0, self.grid.width - 1], [0, self.grid.height - 1]])
        (col, last_col), (row, last_row) = np.floor(np.array(self.exact(*ends + 0.5)) + TIE) - ends
        return Window(int(row), int(col), 0, 0) if (col, row) == (last_col, last_row) else None

    def exact(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fractional source columns and rows of places on the grid; NaN where there are none."""
        return place(self.source, *self.project(*self.grid.to_world(cols, rows)))

    @cached_property
    def footprint(self) -> Window:
        """A window of the grid outside which the source has nothing."""
        whole = self.grid.window
        cols, rows = self.inverse.exact(*mesh(self.source.window, SURVEY_POINTS))
        if np.isnan(cols).any():
            return whole
        # The source may bulge between two of the points, by less than their distance.
        slack_x, slack_y = (
            1 + max(np.abs(np.diff(along, axis=axis)).max() for axis in (0, 1))
            for along in (cols, rows)
        )
        return Window.between(
            rows.min() - slack_y,
            cols.min() - slack_x,
            rows.max() + slack_y + 1,
            cols.max() + slack_x + 1,
        ).intersection(whole)

    @cached_property
    def shared_places(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows of some places on both grids; none if the grids do not overlap."""
        own_cols, own_rows = _inner_mesh(self.grid)
        forward = self.exact(own_cols, own_rows)
        cols, rows = self.inverse.exact(*_inner_mesh(self.source))
        if np.isnan(forward[0]).all() and np.isnan(cols).all():
            raise self.project.failure()
        found = [
            (own_cols, own_rows, _on(self.source, *forward)),
            (cols, rows, _on(self.grid, cols, rows)),
        ]
        if self.footprint.cells:  # Two strips may cross where neither has a point.
            cols, rows = mesh(self.footprint, 2 * SURVEY_POINTS)
            found.append(
                (cols, rows, _on(self.grid, cols, rows) & _on(self.source, *self.exact(cols, rows)))
            )
        return (
            np.concatenate([cols[shared] for cols, _, shared in found]),
            np.concatenate([rows[shared] for _, rows, shared in found]),
        )

    @cached_property
    def density(self) -> float:
        """How many source cells there typically are to one cell of the grid."""
        cols, rows = self.shared_places
        if self.project.is_identity or not cols.size:
            same = self.project.is_identity
            return abs(self.grid.signed_cell_area / self.source.signed_cell_area) if same else 1.0
        x, y = self.exact(cols + np.array([[0], [0.01], [0]]), rows + np.array([[0], [0], [0.01]]))
        areas = np.abs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 0.01**2
        return float(np.median(np.nan_to_num(areas, nan=1.0)))

    def cells(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Source rows and columns under the window's centres, as arrays that broadcast to it.

        A centre off the source gets a row or column of -1, or of the source's height or width.
        """
        if self.is_separable:
            cols = self.exact(window.cols + 0.5, np.array(0.5))[0][None, :]
            rows = self.exact(np.array(0.5), window.rows + 0.5)[1][:, None]
            return cell_index(rows, self.source.height), cell_index(cols, self.source.width)
        centres, cells = self.centres(window), np.empty((2, *window.shape), np.int32)
        for strip, found in centres.strips():
            cells[:, strip] = found
        reach, (cols, rows) = centres.reach, cells
        rows[rows == reach.height] = -1 - reach.row
        return rows + reach.row, cols + reach.col

    def reach(self, window: Window) -> Window:
        """A window of the source, or of the rim around it, that holds all those cells."""
        if self.offset:
            return window.moved(self.offset)
        if not self.is_separable:
            return self.centres(window).reach
        rows, cols = self.cells(window)
        return Window.between(rows.min(), cols.min(), rows.max() + 1, cols.max() + 1)

    def centres(self, window: Window) -> Centres:
        """The same as `cells`, strip by strip, for grids that are not separable."""
        # Within one CRS, centres may lie exactly on edges, which takes more digits to tell.
        bits = 30 if self.project.is_identity else 18
        return Centres(self.exact, window, self.source.window, self._spacing, bits)

    @cached_property
    def _spacing(self) -> int:
        """The widest spacing of nodes that suits most of the map, or else the narrowest."""
        cols, rows = self.shared_places
        for spacing in NODE_SPACINGS:
            steps = spacing * np.arange(-1, 2)
            around = np.broadcast_arrays(
                cols[::7, None, None] + steps, rows[::7, None, None] + steps[:, None]
            )
            smooth = is_smooth(np.array(self.exact(*around)), TOLERANCE / 1.5)
            if not cols.size or smooth.mean() > 0.9:
                break
        return spacing


def place(grid: Grid, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fractional columns and rows of points in the grid's CRS, however it counts longitude."""
    middle, _ = grid.to_world(grid.width / 2 - TIE, grid.height / 2)
    return grid.to_cell(near_longitude(x, middle, period_of(grid)), y)


def cell_index(places: np.ndarray, size: int) -> np.ndarray:
    """The row or column of each fractional one, from -1 to `size`. Overwrites `places`."""
    places += 1 + TIE
    index = np.clip(places, 0, size + 1, out=places).astype(np.int32)
    index -= 1
    return index


def _inner_mesh(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    cols, rows = mesh(grid.window, SURVEY_POINTS)
    inset = 2 * SNAP
    return cols.clip(inset, grid.width - inset), rows.clip(inset, grid.height - inset)


def _on(grid: Grid, cols: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (cols > SNAP) & (cols < grid.width - SNAP) & (rows > SNAP) & (rows < grid.height - SNAP)
