"""What a map shows at sample points."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..align.frame import Frame
from ..align.maps import PolygonMap
from ..align.warp import cell_index, place
from ..classes.values import Entry, Gap
from ..core.grid import Window
from ..core.runner import Runner
from ..io.point_source import Points
from ..metrics.crosstab import PairBlock
from ..pipeline.block_pass import Rider

# A point is looked up in polygons on a grid that is this many times as fine.
_MAGNIFICATION = 10_000


class PointValues:
    """`entries` has the map's entry at each point, once `rider` has passed over the map."""

    def __init__(self, points: Points, frame: Frame) -> None:
        self._frame = frame
        project = frame.projection_from(points.name, points.crs)
        x, y = np.asarray(points.x, float), np.asarray(points.y, float)
        self._cols, self._rows = place(frame.grid, *project(x, y))
        if np.isnan(self._cols).all() and not np.isnan(x).all():
            raise project.failure()
        rows = cell_index(np.nan_to_num(self._rows, nan=-1), frame.grid.height)
        cols = cell_index(np.nan_to_num(self._cols, nan=-1), frame.grid.width)
        self.entries: dict[int, Entry] = dict.fromkeys(range(x.size), Gap.OUTSIDE)
        self.rider = Rider(
            partial(_entries_at, rows, cols), lambda _, here: self.entries.update(here)
        )

    def refine(self, polygons: PolygonMap, runner: Runner) -> None:
        """Near an edge, a point and the centre of its cell may be in different polygons."""
        frame = self._frame
        polygons.lay_on(
            frame.grid.scaled(1 / _MAGNIFICATION, 1 / _MAGNIFICATION), frame.owner, frame.operations
        )
        for index, entry in self.entries.items():
            if entry is not Gap.OUTSIDE:
                row, col = (int(axis[index] * _MAGNIFICATION) for axis in (self._rows, self._cols))
                block = polygons.read(Window(row, col, 1, 1))
                self.entries[index] = block.palette[block.codes[0, 0]]
            runner.progress((index + 1) / len(self.entries))
            runner.check()


def _entries_at(
    rows: np.ndarray, cols: np.ndarray, window: Window, block: PairBlock
) -> list[tuple[int, Entry]]:
    here = np.flatnonzero(
        (rows >= window.row) & (rows < window.bottom) & (cols >= window.col) & (cols < window.right)
    )
    codes = block.codes[rows[here] - window.row, cols[here] - window.col]
    return [(index, block.reference[code]) for index, code in zip(here.tolist(), codes.tolist())]
