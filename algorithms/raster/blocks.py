"""The shape of block in which files are best read."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.grid import Grid

# GeoTIFF tiles come in multiples of this, and a block must hold whole tiles of an output.
SMALLEST_SIDE = 16


def fitting_block(
    grid: Grid, layouts: Sequence[tuple[Grid, tuple[int, int]]], cells: float
) -> tuple[int, int]:
    """A block of about `cells`, for files that have these grids and shapes of tile or strip."""
    striped = any(width >= own.width > 2048 and height < 256 for own, (height, width) in layouts)
    if striped or grid.width <= 2048:
        height = _power_of_two(cells / grid.width)
        return height, min(grid.width, 256 * max(1, int(4 * cells) // height // 256))
    tallest = max([0, *(height for own, (height, width) in layouts if width < own.width)])
    height = _power_of_two(max((cells / 4) ** 0.5, min(2 * tallest, cells**0.5)))
    return height, _power_of_two(cells / height)


def _power_of_two(limit: float) -> int:
    return max(SMALLEST_SIDE, 1 << int(max(limit, 1)).bit_length() - 1)
