"""The cells whose centres lie in polygons, by GDAL's rasterizing rule.

GDAL can only burn one value into a cell, from features copied into a layer one by one. Spans keep
every polygon's own cells, which overlapping zones need, and cost less than that copy.

Rings are in a grid's columns and rows. Spans are owned by feature numbers.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..core.counting import run_heads, run_lengths, unroll
from ..core.grid import Window
from .rings import Rings
from .spans import Spans


def scan(rings: Rings, window: Window) -> Spans:
    """The cells between the edges that cross each row. Spans of one feature may overlap."""
    rows = np.ceil(rings.y - 0.5).clip(window.row, window.bottom).astype(np.int32)
    next_rows = rings.following(rows)
    start = np.flatnonzero(rows != next_rows)
    ring = np.repeat(np.arange(rings.parts.size, dtype=np.int32), np.diff(rings.offsets))[start]
    end = start + 1
    closing = np.flatnonzero(end == rings.offsets[1:][ring])
    end[closing] = rings.offsets[ring[closing]]
    # From the upper end, so that two polygons agree on the edge that they share.
    up = rows[start] > next_rows[start]
    top, bottom = np.where(up, end, start), np.where(up, start, end)
    top_x, top_y = rings.x[top], rings.y[top]
    run, fall = rings.x[bottom] - top_x, rings.y[bottom] - top_y
    row, edge = unroll(rows[top], rows[bottom])
    x = top_x[edge]
    if run.any():  # Outlines that were traced from a raster have only upright edges here.
        x += (row + 0.5 - top_y[edge]) * run[edge] / fall[edge]
    # Sorted by polygon and then position, crossings alternate between entering and leaving.
    firsts = np.flatnonzero(run_heads(rings.parts))
    leader = np.repeat(firsts.astype(np.int64), run_lengths(firsts, rings.parts.size))
    bits = int(window.cells).bit_length()
    keys = np.sort((leader[ring] << bits)[edge] + _position(x, row, window))
    positions = keys & ((1 << bits) - 1)
    spans = Spans(positions[::2], positions[1::2], rings.features[keys[::2] >> bits])
    return spans.where(spans.stops > spans.starts)


def ledges(rings: Rings, window: Window, clockwise: Callable[[], np.ndarray]) -> Spans:
    """A ring's southern edge is inside it, where it runs exactly through cell centres.

    `clockwise` gives the direction of each whole ring, and is called only if there is such an edge.
    """
    x, y = rings.x, rings.y
    edge = np.flatnonzero(np.floor(y) + 0.5 == y)
    edge = edge[(y[edge] > window.row) & (y[edge] < window.bottom)]
    if not edge.size:
        return Spans.joined([])
    edge = edge[y[edge] == rings.following(y)[edge]]
    ring = np.searchsorted(rings.offsets, edge, "right") - 1
    ends = np.array([x[edge], rings.following(x)[edge]])
    left, right = _position(np.sort(ends, axis=0), np.floor(y[edge]).astype(np.int64), window)
    southern = (ends[0] > ends[1]) == clockwise()[ring]
    return Spans(left, right, rings.features[ring]).where(southern & (right > left))


def _position(x: np.ndarray, row: np.ndarray, window: Window) -> np.ndarray:
    """The flat position of the first cell whose centre is to the right of `x`."""
    col = np.clip(np.floor(x + 0.5) - window.col, 0, window.width).astype(np.int64)
    return (row - window.row) * window.width + col
