"""The shape of block in which files are best read."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.grid import Grid

# GeoTIFF tiles come in multiples of this.
SMALLEST_TILE = 16


def fitting_block(
    grid: Grid, layouts: Sequence[tuple[Grid, tuple[int, int]]], cells: float
) -> tuple[int, int]:
    """A block of about `cells`, for files that have these grids and shapes of tile or strip."""
    striped = any(width >= own.width > 2048 and height < 256 for own, (height, width) in layouts)
    if striped or grid.width <= 2048:
        return _power_of_two(cells / grid.width, 1), min(grid.width, 4 * int(cells))
    tallest = max([0, *(height for own, (height, width) in layouts if width < own.width)])
    height = _power_of_two(max((cells / 4) ** 0.5, min(2 * tallest, cells**0.5)))
    return height, _power_of_two(cells / height)


def sampling_block(grid: Grid, tile: tuple[int, int], bands: int) -> tuple[int, int]:
    """A small block that decodes few tiles or strips of this shape, and of which there are not
    too many to list.
    """
    wanted = min(max(tile[0] * tile[1], 2**16), 2**21 // bands)
    cells = max(wanted, grid.window.cells // 2**16)
    width = min(max(tile[1], cells // grid.height), cells)
    return cells // width, width


def _power_of_two(limit: float, least: int = SMALLEST_TILE) -> int:
    return max(least, 1 << int(max(limit, 1)).bit_length() - 1)
