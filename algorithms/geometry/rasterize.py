"""The cells whose centres lie in polygons, by GDAL's rasterizing rule.

GDAL can only burn one value into a cell, from features copied into a layer one by one. Spans keep
every polygon's own cells, which overlapping zones need, and cost less than that copy.
"""

from __future__ import annotations

import numpy as np

from ..core.counting import unroll
from ..core.grid import Window
from .rings import Rings
from .spans import Spans


class Rasterizer:
    """Rings in a grid's columns and rows, indexed by their bounds."""

    def __init__(self, rings: Rings, north_up: bool = True) -> None:
        self.rings, self._north_up = rings, north_up
        self._left, self._right = rings.each(np.minimum, rings.x), rings.each(np.maximum, rings.x)
        top, self._bottom = rings.each(np.minimum, rings.y), rings.each(np.maximum, rings.y)
        self._by_top = np.argsort(top)
        self._tops = top[self._by_top]
        self._reach = np.maximum.accumulate(self._bottom[self._by_top])

    def near(self, window: Window) -> np.ndarray:
        """The rings whose bounds reach into the window."""
        first = np.searchsorted(self._reach, window.row)
        band = self._by_top[first : np.searchsorted(self._tops, window.bottom)]
        near = (self._left[band] < window.right) & (self._right[band] > window.col)
        return np.sort(band[near & (self._bottom[band] > window.row)])

    def spans(self, window: Window) -> Spans:
        """Spans owned by feature numbers. Those of one feature may overlap."""
        rings = self.rings.chosen(self.near(window))
        ring = np.repeat(np.arange(rings.parts.size), np.diff(rings.offsets))
        following = np.arange(1, ring.size + 1)
        following[rings.offsets[1:] - 1] = rings.offsets[:-1]
        edges = rings.x, rings.y, rings.x[following], rings.y[following]
        filled = _between_crossings(rings, ring, edges, window)
        ledges = _ledges(rings, ring, edges, window, self._north_up)
        spans = Spans(*map(np.concatenate, zip(filled, ledges)))
        return spans.where(spans.stops > spans.starts)


def _position(x: np.ndarray, row: np.ndarray, window: Window) -> np.ndarray:
    """The flat position of the first cell whose centre is to the right of `x`."""
    col = np.clip(np.floor(x + 0.5) - window.col, 0, window.width).astype(np.int64)
    return (row - window.row) * window.width + col


def _between_crossings(
    rings: Rings, ring: np.ndarray, edges: tuple[np.ndarray, ...], window: Window
) -> Spans:
    x1, y1, x2, y2 = edges
    down = y1 < y2
    top_x, top_y = np.where(down, x1, x2), np.minimum(y1, y2)
    run, fall = np.where(down, x2, x1) - top_x, np.abs(y2 - y1)
    first, last = (
        np.clip(np.ceil(y - 0.5), window.row, window.bottom).astype(np.int64)
        for y in (top_y, np.maximum(y1, y2))
    )
    row, edge = unroll(first, last)
    x = (row + 0.5 - top_y[edge]) * run[edge] / fall[edge] + top_x[edge]
    # Sorted by polygon and then position, crossings alternate between entering and leaving.
    leader = np.searchsorted(rings.parts, rings.parts)
    bits = window.cells.bit_length()
    keys = np.sort((leader[ring] << bits)[edge] + _position(x, row, window))
    positions = keys & ((1 << bits) - 1)
    return Spans(positions[::2], positions[1::2], rings.features[keys[::2] >> bits])


def _ledges(
    rings: Rings, ring: np.ndarray, edges: tuple[np.ndarray, ...], window: Window, north_up: bool
) -> Spans:
    """A ring's southern edge is inside it, where it runs exactly through cell centres."""
    x1, y1, x2, y2 = edges
    edge = np.flatnonzero((y1 == y2) & (y1 % 1 == 0.5) & (y1 > window.row) & (y1 < window.bottom))
    if edge.size:
        clockwise = (rings.each(np.add, (x1 - x2) * (y1 + y2)) > 0) == north_up
        edge = edge[(x1[edge] > x2[edge]) == clockwise[ring[edge]]]
    row = np.floor(y1[edge]).astype(np.int64)
    left, right = np.minimum(x1[edge], x2[edge]), np.maximum(x1[edge], x2[edge])
    return Spans(
        _position(left, row, window), _position(right, row, window), rings.features[ring[edge]]
    )
