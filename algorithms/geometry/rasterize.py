"""The cells whose centres lie in polygons, by GDAL's rasterizing rule.

GDAL can only burn one value into a cell, from features copied into a layer one by one. Spans keep
every polygon's own cells, which overlapping zones need, and cost less than that copy.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..core.counting import unroll
from ..core.grid import SNAP, Window
from .ring_index import Edges, RingIndex
from .rings import Bounds, Rings
from .spans import Spans


class Rasterizer:
    """Rings in a grid's columns and rows."""

    def __init__(self, rings: Rings, north_up: bool = True) -> None:
        self._index, self._north_up = RingIndex(rings), north_up

    def features_near(self, window: Window) -> np.ndarray:
        """The feature of each ring whose bounds reach into the window."""
        return self._index.rings.features[self._index.near(_interior(window))]

    def spans(self, window: Window) -> Spans:
        """Spans owned by feature numbers. Those of one feature may overlap."""
        rings, box = self._index.rings, _interior(window)
        near = self._index.near(box)
        edges = self._index.edges(near, box)
        filled = _between_crossings(edges, rings.parts[near], rings.features[near], window)
        spans = Spans.joined([filled, self._ledges(edges, near, window)])
        return spans.where(spans.stops > spans.starts)

    def _ledges(self, edges: Edges, near: np.ndarray, window: Window) -> Spans:
        """A ring's southern edge is inside it, where it runs exactly through cell centres."""
        x1, y1, x2, y2, ring = edges
        edge = np.flatnonzero(y1 == y2)
        y = y1[edge]
        edge = edge[(np.floor(y) + 0.5 == y) & (y > window.row) & (y < window.bottom)]
        if edge.size:
            edge = edge[(x1[edge] > x2[edge]) == self._clockwise[near[ring[edge]]]]
        row = np.floor(y1[edge]).astype(np.int64)
        left, right = np.minimum(x1[edge], x2[edge]), np.maximum(x1[edge], x2[edge])
        features = self._index.rings.features[near[ring[edge]]]
        return Spans(_position(left, row, window), _position(right, row, window), features)

    @cached_property
    def _clockwise(self) -> np.ndarray:
        rings = self._index.rings
        doubled = (rings.x - rings.following(rings.x)) * (rings.y + rings.following(rings.y))
        return (rings.each(np.add, doubled) > 0) == self._north_up


def _interior(window: Window) -> Bounds:
    """The window without its edges, so that rings which only touch it are not near."""
    return Bounds(window.col + SNAP, window.row + SNAP, window.right - SNAP, window.bottom - SNAP)


def _position(x: np.ndarray, row: np.ndarray, window: Window) -> np.ndarray:
    """The flat position of the first cell whose centre is to the right of `x`."""
    col = np.clip(np.floor(x + 0.5) - window.col, 0, window.width).astype(np.int64)
    return (row - window.row) * window.width + col


def _between_crossings(
    edges: Edges, parts: np.ndarray, features: np.ndarray, window: Window
) -> Spans:
    """`parts` and `features` have an item for each ring of the edges."""
    rows1, rows2 = np.ceil(edges.y1 - 0.5), np.ceil(edges.y2 - 0.5)
    crossing = np.flatnonzero(rows1 != rows2)
    x1, y1, x2, y2, ring = (each[crossing] for each in edges)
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
    leader = np.searchsorted(parts, parts)
    bits = window.cells.bit_length()
    keys = np.sort((leader[ring] << bits)[edge] + _position(x, row, window))
    positions = keys & ((1 << bits) - 1)
    return Spans(positions[::2], positions[1::2], features[keys[::2] >> bits])
