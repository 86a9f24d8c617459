"""What maps show at sample points."""

from __future__ import annotations

from functools import partial
from typing import cast

import numpy as np

from ..align.frame import Frame
from ..align.maps import Layer
from ..align.polygon_map import PolygonLayer
from ..align.target import Target
from ..align.warp import cell_index, place
from ..classes.values import Entry, Gap
from ..core.grid import SNAP, Grid, Window
from ..core.runner import Runner
from ..io.crs import Projection, as_wkt
from ..io.point_source import Points
from ..pipeline.block_pass import Block, Reducer, Stack, Task


class PointValues(Reducer):
    """After a pass, `entries[m][i]` is what map `m` stores in the cell of point `i`."""

    def __init__(self, points: Points, target: Target) -> None:
        grid, project = target.grid, target.projection_from(points.name, points.crs)
        x, y = points.positions
        cols, rows = place(grid, *project(x, y))
        is_placed = ~np.isnan(cols + rows)
        if not is_placed.any() and not np.isnan(x + y).all():
            raise project.failure()
        self._cells = (
            cell_index(np.nan_to_num(rows, nan=-1), grid.height),
            cell_index(np.nan_to_num(cols, nan=-1), grid.width),
        )
        self.beyond_grid = is_placed & ~_in_window(*self._cells, grid.window)

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.entries: list[list[Entry]] = [
            [Gap.OUTSIDE] * self.beyond_grid.size for _ in stack.maps
        ]
        return partial(_entries_at, *self._cells)

    def reduce(self, window: Window, part: list[dict[int, Entry]]) -> None:
        for entries, found in zip(self.entries, part):
            for index, entry in found.items():
                entries[index] = entry

    def has_points_in(self, window: Window) -> bool:
        return bool(_in_window(*self._cells, window).any())


def has_cells_of(layer: Layer, grid: Grid) -> bool:
    """Whether the grid's cells are the layer's own, so that a cell shows what its points do."""
    if not layer.grid or layer.crs != grid.crs:
        return False
    corners = np.array([[0, grid.width, 0], [0, 0, grid.height]])
    shifts = np.array(layer.grid.to_cell(*grid.to_world(*corners))) - corners
    return bool(np.abs(shifts - shifts[:, :1].round()).max() < SNAP)


def entries_at(points: Points, layer: Layer, target: Target, runner: Runner) -> list[Entry]:
    """What a layer stores at the very points, and not at the centres of the target's cells."""
    if not layer.grid:
        ends = (points.name, as_wkt(points.crs)), (layer.name, layer.crs)
        project = Projection.between(*ends, target.operations)
        return cast(PolygonLayer, layer).entries_at(*points.positions, project)
    own = Target(layer.grid, layer.name, target.operations)
    values = PointValues(points, own)
    with Stack.of_one(Frame(own), layer.on(own)) as stack:
        stack.run(runner, values, windows=[*filter(values.has_points_in, stack.blocks(runner))])
    return values.entries[0]


def _in_window(rows: np.ndarray, cols: np.ndarray, window: Window) -> np.ndarray:
    in_rows = (rows >= window.row) & (rows < window.bottom)
    return in_rows & (cols >= window.col) & (cols < window.right)


def _entries_at(rows: np.ndarray, cols: np.ndarray, block: Block) -> list[dict[int, Entry]]:
    here = np.flatnonzero(_in_window(rows, cols, block.window))
    cells = rows[here] - block.window.row, cols[here] - block.window.col
    return [
        {
            index: each.palette[code]
            for index, code in zip(here.tolist(), each.codes[cells].tolist())
        }
        for each in block.stored
    ]
