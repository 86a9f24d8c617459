"""What a map shows at sample points."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..align.maps import Layer
from ..align.target import Target
from ..align.warp import cell_index, place
from ..classes.values import Entry, Gap
from ..core.grid import Window
from ..core.runner import Runner
from ..io.point_source import Points
from ..pipeline.block_pass import Block, Reducer, Stack, Task

# A point is looked up in polygons on a grid that is this many times as fine.
_MAGNIFICATION = 10_000


class PointValues(Reducer):
    """After a pass, `entries[m][i]` is what map `m` stores at point `i`."""

    def __init__(self, points: Points, target: Target) -> None:
        self._target, grid = target, target.grid
        project = target.projection_from(points.name, points.crs)
        x, y = np.asarray(points.x, float), np.asarray(points.y, float)
        self._cols, self._rows = place(grid, *project(x, y))
        if np.isnan(self._cols).all() and not np.isnan(x).all():
            raise project.failure()

    def start(self, stack: Stack, runner: Runner) -> Task:
        grid = self._target.grid
        rows = cell_index(np.nan_to_num(self._rows, nan=-1), grid.height)
        cols = cell_index(np.nan_to_num(self._cols, nan=-1), grid.width)
        self.entries: list[list[Entry]] = [[Gap.OUTSIDE] * rows.size for _ in stack.maps]
        return partial(_entries_at, rows, cols)

    def reduce(self, window: Window, part: list[dict[int, Entry]]) -> None:
        for entries, found in zip(self.entries, part):
            for index, entry in found.items():
                entries[index] = entry

    def refine(self, side: int, polygons: Layer, runner: Runner) -> None:
        """Near an edge, a point and the centre of its cell may be in different polygons."""
        grid = self._target.grid.scaled(1 / _MAGNIFICATION, 1 / _MAGNIFICATION)
        magnified, entries = polygons.on(self._target.with_grid(grid)), self.entries[side]
        for index, entry in enumerate(entries):
            if entry is not Gap.OUTSIDE:
                row, col = (int(axis[index] * _MAGNIFICATION) for axis in (self._rows, self._cols))
                block = magnified.read(Window(row, col, 1, 1))
                entries[index] = block.palette[block.codes[0, 0]]
            runner.progress((index + 1) / len(entries))
            runner.check()


def _entries_at(rows: np.ndarray, cols: np.ndarray, block: Block) -> list[dict[int, Entry]]:
    window = block.window
    here = np.flatnonzero(
        (rows >= window.row) & (rows < window.bottom) & (cols >= window.col) & (cols < window.right)
    )
    cells = rows[here] - window.row, cols[here] - window.col
    return [
        {
            index: each.palette[code]
            for index, code in zip(here.tolist(), each.codes[cells].tolist())
        }
        for each in block.stored
    ]
