"""The cells of a source grid under a window's centres, interpolated between exact nodes.

Nodes are fixed on the grid, and the arithmetic is in whole numbers, so a centre's cell does not
depend on the window.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..core.grid import Window

# From fractional columns and rows of a grid to those of the source, or to NaN.
Exact = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

# A centre this close to an edge, in cells, is on it, and goes to the higher row or column.
TIE = 1e-6
# Between nodes, centres are interpolated to within this many source cells.
TOLERANCE = 0.0005
# Cells located at a time: few enough for the processor's cache.
_STRIP_CELLS = 2**16


class Centres:
    """`reach` is the window of the source, or of the rim around it, in which the centres lie.

    A centre that has no place there is put in the row below `reach`; `frame` then includes that
    row. Nodes are `spacing` cells apart, and places are kept to `bits` binary digits.
    """

    def __init__(
        self, exact: Exact, window: Window, source: Window, spacing: int, bits: int
    ) -> None:
        self.window, self._spacing, self._bits = window, spacing, bits
        top, left = window.row // spacing, window.col // spacing
        bottom, right = math.ceil(window.bottom / spacing), math.ceil(window.right / spacing)
        self._tiles = Window.between(*(spacing * side for side in (top, left, bottom, right)))
        cols, rows = np.meshgrid(np.arange(left - 1, right + 2), np.arange(top - 1, bottom + 2))
        nodes = np.array(exact(cols * spacing + 0.5, rows * spacing + 0.5)) + TIE
        smooth = _at_all_corners(is_smooth(nodes, TOLERANCE))
        nodes = nodes[:, 1:-1, 1:-1]
        lost = _at_all_corners(np.isnan(nodes[0]))

        # The centres of all other tiles are placed one by one.
        self._odd = np.zeros((2, 0), np.int64)
        places = np.zeros((2, 0))
        if not smooth.all():
            local = window.within(self._tiles)
            down, across = local.rows // spacing, local.cols // spacing
            self._odd = rows, cols = np.array(np.nonzero(~smooth[:, across][down]))
            rough = np.flatnonzero(~lost[down[rows], across[cols]])
            places = np.full(self._odd.shape, np.nan)
            places[:, rough] = exact(cols[rough] + window.col + 0.5, rows[rough] + window.row + 0.5)
        placed = np.isfinite(places[0])
        places = np.floor(places[:, placed] + TIE)

        used = _at_any_corner(smooth)
        known = np.hstack([nodes[:, used] - TOLERANCE, nodes[:, used] + TOLERANCE, places])
        ends = np.array([[source.width], [source.height]])
        known = np.floor(known if known.size else -ends)
        spread = np.array([known.min(axis=1), known.max(axis=1)]).T
        (left, right), (top, bottom) = limits = spread.clip(-1, ends).astype(np.int64)
        self.reach = Window.between(top, left, bottom + 1, right + 1)
        self.frame = self.reach._replace(height=self.reach.height + (not placed.all()))
        self._leaves_source = bool((spread != limits).any())
        self._corner = corner = limits[:, :1]
        self._nodes = np.where(used, nodes, corner[..., None])
        is_small = np.abs(spread - corner).max() + 2 < 2 ** (31 - bits) and self.frame.cells < 2**31
        self._dtype = np.int32 if is_small else np.int64
        self._odd_cells = np.repeat([[0], [self.reach.height]], placed.size, axis=1)
        self._odd_cells[:, placed] = places.clip(-1, ends) - corner

    def strips(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Some rows of the window, and their columns and rows in `frame`: (2, height, width)."""
        spacing, local = self._spacing, self.window.within(self._tiles)
        share = np.arange(spacing) / spacing
        along = self._nodes[..., :-1, None] + np.diff(self._nodes)[..., None] * share
        along = along.reshape(*along.shape[:2], -1)[..., local.col : local.right]
        along = np.floor(along * 2**self._bits).astype(np.int64)
        along -= self._corner[..., None] << self._bits
        steps = ((np.diff(along, axis=1) + spacing // 2) // spacing).astype(self._dtype)
        along, counts = along.astype(self._dtype), np.arange(spacing, dtype=self._dtype)[:, None]
        tiles = max(1, _STRIP_CELLS // (spacing * local.width))
        for first in range(0, steps.shape[1], tiles):
            some = np.s_[:, first : min(first + tiles, steps.shape[1]), None]
            cells = steps[some] * counts
            cells += along[some]
            cells >>= self._bits
            top = first * spacing - local.row
            cells = cells.reshape(2, -1, local.width)[:, max(-top, 0) : local.height - top]
            rows = slice(max(top, 0), max(top, 0) + cells.shape[1])
            if self._leaves_source:
                for plane, size in zip(cells, self.reach.shape[::-1]):
                    plane.clip(0, size - 1, out=plane)
            odd = slice(*np.searchsorted(self._odd[0], [rows.start, rows.stop]))
            cells[:, self._odd[0, odd] - rows.start, self._odd[1, odd]] = self._odd_cells[:, odd]
            yield rows, cells

    def flat_strips(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The same, as flat positions in `frame`."""
        for rows, (across, down) in self.strips():
            down *= self.frame.width
            down += across
            yield rows, down


def is_smooth(nodes: np.ndarray, tolerance: float) -> np.ndarray:
    """Around which inner nodes interpolation is good: it errs by 1/8 of the second differences."""
    across, down = np.diff(nodes[..., 1:-1, :], 2, axis=-1), np.diff(nodes[..., 1:-1], 2, axis=-2)
    return (np.abs(across) + np.abs(down)).max(axis=0) / 8 <= tolerance


def _at_all_corners(nodes: np.ndarray) -> np.ndarray:
    return nodes[:-1, :-1] & nodes[1:, :-1] & nodes[:-1, 1:] & nodes[1:, 1:]


def _at_any_corner(tiles: np.ndarray) -> np.ndarray:
    return ~_at_all_corners(~np.pad(tiles, 1))
