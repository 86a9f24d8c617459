"""How long the sides of a cell are on the ground."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..core.grid import Grid, mesh
from ..io.crs import Projection, describe, near_longitude

# Within this, a projection's own units are taken as lengths on the ground, as its users take them.
MOST_SCALE_ERROR = 0.02
# Half the distance, in cells, over which a length is measured.
_STEP = 0.05


class CellLengths(NamedTuple):
    """Metres at the centre of a grid, or NaN without a CRS. They `vary` if not so all over."""

    width: float
    height: float
    vary: bool = False


def cell_lengths(grid: Grid) -> CellLengths:
    crs = describe(grid.crs)
    nominal = np.array(grid.cell_size) * crs.metres
    if not crs.geographic:
        return CellLengths(*nominal.tolist())
    cols, rows = (each[1:-1, 1:-1].ravel() for each in mesh(grid.window, 9))
    lengths = np.stack([_length(grid, cols, rows, *step) for step in ((_STEP, 0), (0, _STEP))], 1)
    centre = lengths[len(lengths) // 2]
    if (np.abs(centre / nominal - 1) < MOST_SCALE_ERROR).all():
        centre = nominal
    steady = (np.abs(lengths / centre - 1) < MOST_SCALE_ERROR).all()
    return CellLengths(float(centre[0]), float(centre[1]), not steady)


def _length(
    grid: Grid, cols: np.ndarray, rows: np.ndarray, right: float, down: float
) -> np.ndarray:
    """Metres for each cell of a small step through these places."""
    crs = describe(grid.crs)
    ends = grid.to_world(
        np.stack([cols - right, cols + right]), np.stack([rows - down, rows + down])
    )
    if not crs.turn:
        ends = Projection(grid.crs, crs.geographic, (crs.name, crs.name))(*ends)
    lon, lat = np.array(ends) * math.tau / describe(crs.geographic).turn
    middle, squash = lat.mean(axis=0), (crs.semi_minor / crs.semi_major) ** 2
    bulge = np.cos(middle) ** 2 + squash * np.sin(middle) ** 2
    east = near_longitude(lon[1] - lon[0], 0, math.tau) * np.cos(middle)
    north = (lat[1] - lat[0]) * squash / bulge
    return np.hypot(east, north) * crs.semi_major / np.sqrt(bulge) / (2 * _STEP)
