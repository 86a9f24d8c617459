"""The rings of WKB polygons, as arrays."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from osgeo import ogr

from ..core.counting import unroll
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
    """Curves, surfaces and collections as a plain multipolygon."""
    result = ogr.Geometry(ogr.wkbMultiPolygon)
    pending = [ogr.CreateGeometryFromWkb(wkb).GetLinearGeometry(_CURVE_STEP_DEGREES)]
    if pending[0].GetDimension() < 2 and not pending[0].IsEmpty():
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
    """Geometries end to end: the byte at which each vertex starts, and the rings that they form."""

    buffer: bytearray
    vertices: np.ndarray
    rings: np.ndarray

    @property
    def numbers(self) -> np.ndarray:
        """The float that starts at each byte."""
        return _at_every_byte(self.buffer, "<f8")


def _at_every_byte(buffer: bytearray, dtype: str) -> np.ndarray:
    return np.ndarray(len(buffer) - 7, dtype, buffer, strides=1)


def _lay_out(geometries: Sequence[bytes], layer: str) -> _Layout:
    """Each ring is its feature, whether it leads a polygon, its offset, vertices and numbers."""
    lengths = np.fromiter(map(len, geometries), int, len(geometries))
    starts = np.cumsum(lengths) - lengths
    buffer = bytearray().join([*geometries, bytes(32)])
    words = _at_every_byte(buffer, "<u4")
    # Most features are one 2D ring, and those are all found at once.
    inner = starts + np.where(words[starts + 1] == ogr.wkbMultiPolygon, _HEADER.size, 0)
    offsets, vertices = inner + _HEADER.size + _COUNT.size, words[inner + _HEADER.size].astype(int)
    simple = (words[inner + 1] == ogr.wkbPolygon) & (offsets + 16 * vertices == starts + lengths)
    ones = np.ones_like(starts)
    found = np.stack([np.arange(starts.size), ones, offsets, vertices, 2 * ones])[:, simple]
    del words
    others = []
    for feature in np.flatnonzero(~simple & (lengths > 0)).tolist():
        wkb, start = geometries[feature], int(starts[feature])
        little_endian, kind, _ = _HEADER.unpack_from(wkb)
        if not little_endian or not (kind in _POLYGONS or kind in _MULTIPOLYGONS):
            wkb, start = _linear(wkb, layer), len(buffer)
            buffer += wkb
        others += [(feature, leads, start + at, *size) for leads, at, *size in _rings(wkb)]
    rings = np.concatenate([found, np.array(others, int).reshape(-1, 5).T], axis=1)
    rings = rings[:, np.argsort(rings[0], kind="stable")]
    _, _, offsets, vertices, numbers = rings = rings[:, rings[3] > 0]
    steps, ring = unroll(np.zeros_like(vertices), vertices)
    return _Layout(buffer, offsets[ring] + 8 * numbers[ring] * steps, rings)


def read_rings(geometries: Sequence[bytes], layer: str) -> Rings:
    layout = _lay_out(geometries, layer)
    features, leads, _, vertices, _ = layout.rings
    x, y = layout.numbers[layout.vertices], layout.numbers[8:][layout.vertices]
    return Rings(x, y, np.concatenate([[0], np.cumsum(vertices)]), np.cumsum(leads), features)


def cells_to_world(geometries: Sequence[bytes], grid: Grid) -> list[bytes]:
    """Polygons that were drawn in a grid's columns and rows, in the grid's CRS."""
    layout = _lay_out(geometries, "")
    x, y, at = layout.numbers, layout.numbers[8:], layout.vertices
    x[at], y[at] = grid.to_world(x[at], y[at])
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
