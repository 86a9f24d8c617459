"""The rings of WKB polygons, as arrays."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from osgeo import ogr

from ..core.errors import MapAgreementError, UnsuitableInput
from ..core.grid import Grid
from ..core.language import tr
from .rings import Rings

_HEADER = struct.Struct("<BII")
_COUNT = struct.Struct("<I")
# Numbers in a vertex, by little-endian WKB type: plain, with Z, with M, with both, and 2.5D.
_POLYGONS = {3: 2, 1003: 3, 2003: 3, 3003: 4, 0x80000003: 3}
_MULTIPOLYGONS = {kind + 3: numbers for kind, numbers in _POLYGONS.items()}
_CURVE_STEP_DEGREES = 1
# With fewer geometries than this, a Python loop is faster than a round of array operations.
_FEWEST_AT_ONCE = 32


def _rings(wkb: bytes) -> Iterator[tuple[bool, int, int, int]]:
    """For each ring: whether it starts a polygon, its offset, its vertices, their numbers."""
    _, kind, count = _HEADER.unpack_from(wkb)
    numbers = _POLYGONS.get(kind) or _MULTIPOLYGONS[kind]
    offset, polygons = (0, 1) if kind in _POLYGONS else (_HEADER.size, count)
    for _ in range(polygons):
        rings = _HEADER.unpack_from(wkb, offset)[2]
        offset += _HEADER.size
        for ring in range(rings):
            (vertices,) = _COUNT.unpack_from(wkb, offset)
            yield ring == 0, offset + _COUNT.size, vertices, numbers
            offset += _COUNT.size + 8 * numbers * vertices


def _linear(wkb: bytes, layer: str) -> bytes:
    """Curves, surfaces and collections as a plain multipolygon.

    Points, such as the pins in a KML file, are left out. A line may be meant as an outline.
    """
    result = ogr.Geometry(ogr.wkbMultiPolygon)
    pending = [ogr.CreateGeometryFromWkb(wkb).GetLinearGeometry(_CURVE_STEP_DEGREES)]
    if pending[0].GetDimension() == 1 and not pending[0].IsEmpty():
        raise not_a_map(layer)
    while pending:
        geometry = pending.pop()
        geometry.FlattenTo2D()
        if geometry.GetGeometryType() in (ogr.wkbPolygon, ogr.wkbTriangle):
            result.AddGeometry(ogr.ForceToPolygon(geometry))
        else:
            pending += [part.Clone() for part in geometry]
    return bytes(result.ExportToWkb(ogr.wkbNDR))


def not_a_map(layer: str) -> MapAgreementError:
    return UnsuitableInput(
        tr(
            "“{layer}” holds points, lines or no geometry, which cover no area. Use polygons or "
            "a raster; for sample points, use the tool “Accuracy from points”.",
            layer=layer,
        )
    )


class _Layout(NamedTuple):
    """Geometries end to end, and the byte at which each vertex starts.

    Each ring has a feature and a size, and `leads` if it is the first of its polygon.
    """

    buffer: bytearray
    vertices: np.ndarray
    features: np.ndarray
    leads: np.ndarray
    sizes: np.ndarray

    @property
    def points(self) -> np.ndarray:
        """The x and y that start at each byte, as one complex number."""
        return _at_every_byte(self.buffer, "<c16")


def _at_every_byte(buffer: bytearray, dtype: str) -> np.ndarray:
    return np.ndarray(len(buffer) - 15, dtype, buffer, strides=1)


def _lay_out(buffer: bytearray, lengths: np.ndarray, layer: str) -> _Layout:
    """`buffer` has the geometries end to end, and grows by what they are converted to."""
    starts = np.cumsum(lengths) - lengths
    buffer += bytes(32)
    found, others = _walk(buffer, starts, lengths)
    rest = []
    for feature in others.tolist():
        start = int(starts[feature])
        wkb = bytes(buffer[start : start + lengths[feature]])
        little_endian, kind, _ = _HEADER.unpack_from(wkb)
        if not little_endian or not (kind in _POLYGONS or kind in _MULTIPOLYGONS):
            wkb, start = _linear(wkb, layer), len(buffer)
            buffer += wkb + bytes(16)
        rest += [(feature, leads, start + at, *size) for leads, at, *size in _rings(wkb)]
    rings = np.hstack([found, np.array(rest, np.int64).reshape(-1, 5).T])
    order = np.argsort(rings[0], kind="stable")
    features, leads, offsets, sizes, numbers = rings.take(order[rings[3, order] > 0], axis=1)
    # Each vertex lies one step after the last, except for the first of a ring.
    steps = np.repeat(8 * numbers, sizes)
    lasts = offsets + 8 * numbers * (sizes - 1)
    steps[np.cumsum(sizes) - sizes] = offsets - np.append(0, lasts)[:-1]
    return _Layout(buffer, np.cumsum(steps, out=steps), features, leads, sizes)


def _walk(
    buffer: bytearray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Steps through all plain geometries at once, by one ring in each round.

    Gives a column for each ring, with its feature and then what `_rings` tells of it; and the
    features that are left to be read one by one.
    """
    words = _at_every_byte(buffer, "<u4")
    kinds = words[starts + 1]
    numbers, is_multiple = np.zeros_like(starts), np.zeros(starts.size, bool)
    for kind, count in _POLYGONS.items():
        is_multiple |= kinds == kind + 3
        numbers[(kinds == kind) | (kinds == kind + 3)] = count
    is_left = lengths > 0
    features = np.flatnonzero(is_left & (numbers > 0) & (words[starts] & 255 == 1))
    is_left[features] = False
    at, stops = (starts + _HEADER.size * is_multiple)[features], (starts + lengths)[features]
    rings_left, found = np.zeros_like(at), [np.zeros((5, 0), np.int64)]
    while True:
        going = np.flatnonzero(at < stops)
        features, at, stops, rings_left = (v[going] for v in (features, at, stops, rings_left))
        if features.size <= _FEWEST_AT_ONCE:
            break
        leads = rings_left == 0
        rings_left = np.where(leads, words[at + 5], rings_left)
        at = at + _HEADER.size * leads
        has_ring = rings_left > 0
        sizes = words[at].astype(np.int64) * has_ring
        at = at + _COUNT.size * has_ring
        found.append(np.array([features, leads, at, sizes, numbers[features]]))
        at, rings_left = at + 8 * numbers[features] * sizes, rings_left - has_ring
    is_left[features] = True
    rings = np.hstack(found)
    rings[3] *= ~is_left[rings[0]]
    return rings, np.flatnonzero(is_left)


def read_rings(buffer: bytearray, lengths: np.ndarray, layer: str, first: int = 0) -> Rings:
    """The rings of geometries that lie end to end, with features numbered from `first`."""
    layout = _lay_out(buffer, lengths, layer)
    points = layout.points[layout.vertices]
    offsets, features = np.append(0, np.cumsum(layout.sizes)), layout.features + first
    x, y = points.real.copy(), points.imag.copy()
    rings = Rings(x, y, offsets, np.cumsum(layout.leads), features)
    if np.isfinite(x).all() and np.isfinite(y).all():
        return rings
    # A failed reprojection leaves infinite vertices behind, and their rings are no shapes.
    return rings.where(np.logical_and.reduceat(np.isfinite(points), offsets[:-1]))


def cells_to_world(geometries: Sequence[bytes], grid: Grid) -> list[bytes]:
    """Polygons that were drawn in a grid's columns and rows, in the grid's CRS."""
    lengths = np.fromiter(map(len, geometries), np.int64, len(geometries))
    layout = _lay_out(bytearray().join(geometries), lengths, "")
    points = layout.points[layout.vertices]
    points.real, points.imag = grid.to_world(points.real, points.imag)
    layout.points[layout.vertices] = points
    ends = [0, *accumulate(map(len, geometries))]
    return [bytes(layout.buffer[start:stop]) for start, stop in zip(ends, ends[1:])]


def point(x: float, y: float) -> bytes:
    return struct.pack("<BIdd", 1, ogr.wkbPoint, x, y)


def multipolygon(polygons: Sequence[bytes]) -> bytes:
    return _HEADER.pack(1, ogr.wkbMultiPolygon, len(polygons)) + b"".join(polygons)


def polygon(rings: Sequence[bytes]) -> bytes:
    return _HEADER.pack(1, ogr.wkbPolygon, len(rings)) + b"".join(rings)


def split_rings(wkb: bytes) -> list[bytes]:
    """The reverse of `polygon`, in 2D."""
    return [
        wkb[offset - _COUNT.size : offset + 16 * vertices] for _, offset, vertices, _ in _rings(wkb)
    ]
