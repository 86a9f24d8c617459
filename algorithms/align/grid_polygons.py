"""Polygons laid on a grid."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.grid import Grid, Window
from ..geometry.rasterize import Rasterizer
from ..geometry.rings import Rings
from ..geometry.spans import Overlay
from ..io.crs import Projection, describe, near_longitude
from ..io.polygon_source import Polygons


def projected(polygons: Polygons, project: Projection) -> Rings:
    """The rings in another CRS. As in QGIS and GDAL, edges stay straight between vertices."""
    rings = polygons.rings
    if project.is_identity or not rings.x.size:
        return rings
    x, y = project(rings.x, rings.y)
    lost = np.isnan(x)
    if lost.any():
        # Whole rings on the far side of the world do no harm, but half a ring is no shape.
        whole = ~rings.each(np.logical_or, lost)
        if not whole.any() or (rings.each(np.logical_and, lost) == whole).any():
            raise project.failure()
        return replace(rings, x=x, y=y).chosen(np.flatnonzero(whole))
    turn = describe(project.target).turn
    if turn and not describe(project.source).turn:
        x = _unbroken(rings, x, turn)
    return replace(rings, x=x, y=y)


def _unbroken(rings: Rings, x: np.ndarray, turn: float) -> np.ndarray:
    """Longitudes that carry on past the antimeridian, in rings that cross it."""
    turns = np.cumsum(np.round(np.diff(x, prepend=x[0]) / turn))
    return x - turn * (turns - np.repeat(turns[rings.offsets[:-1]], np.diff(rings.offsets)))


def vertices_near(rings: Rings, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """All vertices, with each ring moved to the grid's way of counting longitude."""
    turn = describe(grid.crs).turn
    if not turn:
        return rings.x, rings.y
    west, east = rings.each(np.minimum, rings.x), rings.each(np.maximum, rings.x)
    middles = (west + east) / 2
    shifts = near_longitude(middles, grid.to_world(grid.width / 2, 0)[0], turn) - middles
    return rings.x + np.repeat(shifts, np.diff(rings.offsets)), rings.y


class GridPolygons:
    def __init__(self, rings: Rings, grid: Grid) -> None:
        """`rings` are in the grid's CRS."""
        rings = at_every_turn(rings, grid)
        cols, rows = grid.to_cell(rings.x, rings.y)
        self.rasterizer = Rasterizer(replace(rings, x=cols, y=rows), grid.signed_cell_area < 0)

    def features_near(self, window: Window) -> np.ndarray:
        return self.rasterizer.features_near(window)

    def overlay(self, window: Window) -> Overlay:
        return Overlay.of(self.rasterizer.spans(window), window.cells)

    def uncovered(self, window: Window) -> np.ndarray:
        overlay = self.overlay(window)
        return overlay.paint(overlay.top < 0, window.shape)


def at_every_turn(rings: Rings, grid: Grid) -> Rings:
    """On a lon/lat grid, also the copies that are a full circle east or west and reach it."""
    turn = describe(grid.crs).turn
    if not turn or not rings.x.size:
        return rings
    corners, _ = grid.to_world(np.array([0, grid.width] * 2), np.repeat([0, grid.height], 2))
    west, east = rings.each(np.minimum, rings.x), rings.each(np.maximum, rings.x)
    copies = []
    for index, shift in enumerate((-turn, 0, turn)):
        copy = rings.chosen(
            np.flatnonzero((east + shift > corners.min()) & (west + shift < corners.max()))
        )
        copies.append(
            replace(copy, x=copy.x + shift, parts=copy.parts + index * (rings.parts[-1] + 1))
        )
    sizes = np.concatenate([[0], *(np.diff(copy.offsets) for copy in copies)])
    x, y, parts, features = (
        np.concatenate([getattr(copy, name) for copy in copies])
        for name in ("x", "y", "parts", "features")
    )
    return Rings(x, y, np.cumsum(sizes), parts, features)
