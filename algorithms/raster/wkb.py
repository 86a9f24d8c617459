"""The rings of WKB polygons, as arrays."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence

import numpy as np
from osgeo import ogr

from ..core.errors import MapAgreementError
from ..core.grid import Grid
from ..core.language import tr
from ..core.scanline import Rings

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
    return MapAgreementError(
        tr(
            "“{layer}” holds points, lines or no geometry, which cover no area. Use polygons or "
            "a raster; for sample points, use the tool “Accuracy from points”.",
            layer=layer,
        )
    )


def read_rings(geometries: Sequence[bytes], layer: str) -> Rings:
    coordinates = bytearray()
    sizes, leads, features = [0], [], []
    for feature, wkb in enumerate(geometries):
        if not wkb:
            continue
        little_endian, kind, _ = _HEADER.unpack_from(wkb)
        if not little_endian or not (kind in _POLYGONS or kind in _MULTIPOLYGONS):
            wkb = _linear(wkb, layer)
        for leading, offset, vertices, numbers in _rings(wkb):
            if not vertices:
                continue
            ring = wkb[offset : offset + 8 * numbers * vertices]
            coordinates += (
                ring if numbers == 2 else np.frombuffer(ring).reshape(-1, numbers)[:, :2].tobytes()
            )
            sizes.append(vertices)
            leads.append(leading)
            features.append(feature)
    x, y = np.frombuffer(coordinates).reshape(-1, 2).T
    return Rings(x, y, np.cumsum(sizes), np.cumsum(leads, dtype=int), np.array(features, int))


def cells_to_world(wkb: bytes, grid: Grid) -> bytes:
    """A 2D polygon that was drawn in a grid's columns and rows, in the grid's CRS."""
    moved = bytearray(wkb)
    for _, offset, vertices, _ in _rings(wkb):
        points = np.frombuffer(moved, float, 2 * vertices, offset).reshape(-1, 2)
        points[:, 0], points[:, 1] = grid.to_world(*points.T)
    return bytes(moved)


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
