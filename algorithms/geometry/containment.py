"""Which polygons hold each of many points."""

from __future__ import annotations

import numpy as np

from ..core.counting import distinct, run_heads, run_lengths, unroll
from .ring_index import RingIndex
from .rings import Bounds

_POINTS_AT_A_TIME = 1024


def containing(index: RingIndex, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a point's index and a feature that holds it.

    A point on an edge counts as lying just east and south of it. NaN is in no polygon.
    """
    order = np.flatnonzero(np.isfinite(x + y))
    order = order[np.argsort(y[order])]
    points, features = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for start in range(0, order.size, _POINTS_AT_A_TIME):
        band = order[start : start + _POINTS_AT_A_TIME]
        point, ring = _in_band(index, x[band], y[band])
        points.append(band[point])
        features.append(index.rings.features[ring])
    return np.concatenate(points), np.concatenate(features)


def _in_band(index: RingIndex, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For points in order of `y`: pairs of a point and a ring of a polygon that holds it."""
    box, size = Bounds.around(x, y), x.size
    rings = index.near(box)
    bounds, by_x = index.bounds.chosen(rings), np.argsort(x)
    rank, ring = unroll(*np.searchsorted(x[by_x], [bounds.x_min, bounds.x_max]))
    point = by_x[rank]
    within = (y[point] > bounds.y_min[ring]) & (y[point] <= bounds.y_max[ring])
    point, ring = point[within], rings[ring[within]]
    rings = distinct(ring)
    if not rings.size:
        return point, ring
    # Sorted by ring and then by y, the points level with an edge follow each other.
    pairs = np.sort(np.searchsorted(rings, ring).astype(np.int64) * size + point)
    ring, point = np.divmod(pairs, size)

    near = index.outlines(rings, box)
    x1, y1, x2, y2 = near.x, near.y, near.following(near.x), near.following(near.y)
    owner = np.repeat(np.arange(rings.size), np.diff(near.offsets))
    ends = np.searchsorted(y, [np.minimum(y1, y2), np.maximum(y1, y2)], "right")
    level = np.flatnonzero(ends[1] > ends[0])
    pair, edge = unroll(*np.searchsorted(pairs, owner[level] * np.int64(size) + ends[:, level]))
    x1, y1, x2, y2 = x1[level], y1[level], x2[level], y2[level]
    # From the lower end, so that two polygons agree on the edge that they share.
    low_x, low_y, slope = np.where(y1 < y2, x1, x2), np.minimum(y1, y2), (x2 - x1) / (y2 - y1)
    west = low_x[edge] + (y[point][pair] - low_y[edge]) * slope[edge] <= x[point][pair]
    inside = np.bincount(pair[west], minlength=pairs.size) % 2 == 1

    # A point in an even number of a polygon's rings is in a hole.
    point, ring = point[inside], rings[ring[inside]]
    keys = index.rings.parts[ring].astype(np.int64) * size + point
    order = np.argsort(keys)
    starts = np.flatnonzero(run_heads(keys[order]))
    held = order[starts[run_lengths(starts, keys.size) % 2 == 1]]
    return point[held], ring[held]
