"""The way from another CRS to the cells of a tile, where that way is smooth."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.grid import Window
from ..geometry.polynomial import Polynomial
from ..geometry.rings import Bounds, Rings

# In cells: how far a chart may put a vertex from its place, and a chord from its curve.
TOLERANCE = 0.01
CHORD_TOLERANCE = 0.001
MESH_POINTS = 11


def bounds_of(window: Window) -> Bounds:
    """The window in fractional columns and rows."""
    return Bounds(window.col, window.row, window.right, window.bottom)


class Chart(NamedTuple):
    """Brings rings to the columns and rows of one tile.

    `flatten` is affine, so it keeps edges straight. Rings are then cut to `box`, their edges are
    divided until none is longer than `step`, and `bend` takes them the rest of the way.
    `inverse` leads back from cells to places.
    """

    flatten: Polynomial
    box: Bounds
    step: float
    bend: Polynomial
    inverse: Polynomial

    @staticmethod
    def mesh(tile: Window) -> np.ndarray:
        """The columns and rows, in and around a tile, to which its chart is fitted."""
        return bounds_of(tile).grown(_margin(tile), _margin(tile)).mesh(MESH_POINTS)

    @classmethod
    def fit(cls, tile: Window, places: np.ndarray) -> Chart | None:
        """`places` are the tile's mesh in the other CRS. A pole or a seam leaves it without one."""
        cells, margin = cls.mesh(tile), _margin(tile)
        if np.isnan(places).any():
            return None
        flatten = Polynomial.fit(places, cells, 1)
        flat = np.array(flatten(*places))
        bend = Polynomial.within(flat, cells, TOLERANCE) if flatten.error < margin / 3 else None
        if not bend:
            return None
        # A chord misses its curve by an eighth of the second differences along it.
        box = bounds_of(tile).grown(margin / 2, margin / 2)
        side = max(box.width, box.height)
        bent, (down, across) = np.array(bend(*box.mesh(5))), (side / box.height, side / box.width)
        curvature = (
            np.abs(np.diff(bent, 2, axis=1)).max() * down**2
            + np.abs(np.diff(bent, 2, axis=2)).max() * across**2
            + np.abs(np.diff(np.diff(bent, axis=1), axis=2)).max() * 2 * down * across
        )
        step = side / 4 * math.sqrt(8 * CHORD_TOLERANCE / (curvature + 1e-12))
        return cls(flatten, box, step, bend, Polynomial.fit(cells, places, 3))

    def box_around(self, part: Window) -> Bounds:
        """A box in the other CRS that holds this part of the tile."""
        box = Bounds.around(*self.inverse(*bounds_of(part).mesh(MESH_POINTS)))
        slack = 2 * self.inverse.error
        return box.grown(box.width / 32 + slack, box.height / 32 + slack)

    def __call__(self, rings: Rings) -> Rings:
        return rings.mapped(self.flatten).clamped(self.box).densified(self.step).mapped(self.bend)


def _margin(tile: Window) -> float:
    return max(tile.height, tile.width) / 5
