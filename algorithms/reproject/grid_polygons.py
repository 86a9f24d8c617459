"""Polygons laid on a grid. A cell is in a polygon when its centre is, in the polygon's own CRS.

In another CRS, the grid is halved again and again, until each tile has a chart that brings rings
to its cells. That leaves small tiles along poles, seams and the edge of the globe, whose centres
are looked up one by one. Tiles do not depend on the blocks that a job reads, so results do not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..core.grid import Grid, Window
from ..geometry.rasterize import ledges, scan
from ..geometry.ring_index import RingIndex
from ..geometry.ring_store import RingStore
from ..geometry.rings import Bounds, Rings
from ..geometry.spans import Overlay, Spans
from ..io.crs import Projection, near_longitude
from .charts import Chart, bounds_of
from .extents import common, extent, outline, snapped
from .globe import Globe, period_of
from .own_crs import PolygonLookup

SMALLEST_TILE_CELLS = 2**11
_CENTRES_AT_A_TIME = 2**17


class GridPolygons:
    """`project` leads from the grid's CRS to that of the rings, of which there must be some.

    `reach` is a window outside which they have nothing.
    """

    def __init__(self, rings: RingStore, project: Projection, grid: Grid) -> None:
        self._lookup, self._grid = PolygonLookup(rings, project), grid
        self._globe = None if project.is_identity else Globe(grid)
        self._charts: dict[Window, tuple[Chart | None, bool]] = {}
        box = extent(outline(rings.bounds), project.inverse, grid)
        self.reach = snapped(common(bounds_of(grid.window), box, grid))

    def spans(self, window: Window) -> Spans:
        """Spans owned by feature numbers. Those of one feature may overlap."""
        if self._lookup.project.is_identity:
            return Spans.joined(list(self._in_same_crs(window)))
        found, torn = [], []
        for tile, chart in self._tiles(self.reach, window):
            part = tile.intersection(window)
            if chart:
                found += [spans.placed(part, window) for spans in self._on_chart(chart, part)]
            else:
                torn.append(part)
        step = _CENTRES_AT_A_TIME // SMALLEST_TILE_CELLS
        found += [
            self._by_centres(torn[at : at + step], window) for at in range(0, len(torn), step)
        ]
        return Spans.joined(found)

    def overlay(self, window: Window) -> Overlay:
        return Overlay.of(self.spans(window), window.cells)

    def uncovered(self, window: Window) -> np.ndarray:
        overlay = self.overlay(window)
        return overlay.paint(overlay.top < 0, window.shape)

    def count_on_grid(self, wanted: np.ndarray) -> int:
        """How many of the features that are `wanted` have the middle of a ring on the grid."""
        grid, count = self._grid, 0
        middle, _ = grid.to_world(grid.width / 2, grid.height / 2)
        for index in self._lookup.rings:
            chosen = np.flatnonzero(wanted[index.rings.features])
            x, y = self._lookup.project.inverse(*index.bounds.chosen(chosen).centre)
            cells = grid.to_cell(near_longitude(x, middle, period_of(grid)), y)
            count += np.unique(
                index.rings.features[chosen[bounds_of(grid.window).holds(*cells)]]
            ).size
        return count

    def _in_same_crs(self, window: Window) -> Iterator[Spans]:
        box = Bounds.around(*self._grid.to_world(*bounds_of(window).mesh(2)))
        for index, chosen, own in self._rings_near(box):
            rings = own.mapped(self._grid.to_cell)
            yield scan(rings, window)
            yield ledges(rings, window, partial(_clockwise, index, chosen))

    def _on_chart(self, chart: Chart, part: Window) -> Iterator[Spans]:
        for *_, rings in self._rings_near(chart.box_around(part)):
            yield scan(chart(rings), part)

    def _by_centres(self, parts: list[Window], window: Window) -> Spans:
        places = [np.add.outer(part.rows * np.int64(self._grid.width), part.cols) for part in parts]
        rows, cols = np.divmod(np.concatenate(places, axis=None), self._grid.width)
        points, features = self._lookup.containing(*self._on_globe(cols + 0.5, rows + 0.5))
        starts = ((rows - window.row) * window.width + cols - window.col)[points]
        return Spans(starts, starts + 1, features)

    def _rings_near(self, box: Bounds) -> Iterator[tuple[RingIndex, np.ndarray, Rings]]:
        """Chunk by chunk: its index, the numbers of the rings near the box, and their outlines."""
        for index, shift in self._lookup.near(box):
            chosen = index.near(box.shifted(shift))
            if chosen.size:
                rings = index.outlines(chosen, box.shifted(shift))
                yield index, chosen, replace(rings, x=rings.x - shift) if shift else rings

    def _tiles(self, tile: Window, window: Window) -> Iterator[tuple[Window, Chart | None]]:
        """The tiles within `tile` that meet the window and the globe, each with any chart."""
        if not tile.intersection(window).cells:
            return
        if tile not in self._charts:
            places = self._in_own_crs(Chart.mesh(tile))
            self._charts[tile] = Chart.fit(tile, places), bool(np.isnan(places).all())
        chart, is_void = self._charts[tile]
        if is_void and tile != self.reach:
            return
        if chart or tile.cells <= SMALLEST_TILE_CELLS:
            yield tile, chart
        else:
            for half in halves(tile):
                yield from self._tiles(half, window)

    def _in_own_crs(self, cells: np.ndarray) -> np.ndarray:
        """Longitudes are counted on from that of the middle place."""
        x, y = self._lookup.project(*self._on_globe(*cells))
        middle = np.nan_to_num(x.flat[x.size // 2])
        return np.array([near_longitude(x, middle, self._lookup.period), y])

    def _on_globe(self, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self._globe
        return self._grid.to_world(np.where(self._globe.holds(cols, rows), cols, np.nan), rows)


def halves(window: Window) -> list[Window]:
    """The window cut across its longer side."""
    if window.width > window.height:
        return window.blocks(window.height, -(-window.width // 2))
    return window.blocks(-(-window.height // 2), window.width)


def _clockwise(index: RingIndex, chosen: np.ndarray) -> np.ndarray:
    return index.rings.clockwise[chosen]
