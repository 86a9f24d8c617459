"""Polygons around labelled cells, block by block."""

from __future__ import annotations

import operator
import threading
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from osgeo import gdal, gdal_array, ogr

from ..core.counting import distinct
from ..core.errors import MapAgreementError
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..geometry.wkb import cells_to_world, multipolygon, polygon, split_rings
from .gdal_calls import checked, quietly

_BATCH = 1000
# Threads that make many tiny GDAL calls at once do little but hand the interpreter back and forth.
_one_at_a_time = threading.Lock()


class Piece(NamedTuple):
    """A 4-connected piece of one label, as WKB in columns and rows.

    Whole numbers make the pieces of neighbouring blocks meet exactly.
    """

    label: int
    wkb: bytes
    on_seam: bool


def trace(window: Window, labels: np.ndarray, whole: Window) -> list[Piece]:
    """The pieces of the labels that are not negative, in one block of the `whole` grid."""
    used = labels >= 0
    rows, cols = np.flatnonzero(used.any(axis=1)), np.flatnonzero(used.any(axis=0))
    if not rows.size:
        return []
    part = Window.between(rows[0], cols[0], rows[-1] + 1, cols[-1] + 1)
    edges = (window.col, window.right, window.row, window.bottom)
    seams = [
        None if edge == limit else edge
        for edge, limit in zip(edges, (0, whole.width, 0, whole.height))
    ]
    rims = labels[:, 0], labels[:, -1], labels[0], labels[-1]
    at_rim = {label for rim, seam in zip(rims, seams) if seam for label in distinct(rim).tolist()}
    with quietly():
        raster = gdal_array.OpenArray(np.ascontiguousarray(labels[part.slices], np.int32))
        raster.SetGeoTransform((window.col + part.col, 1, 0, window.row + part.row, 0, 1))
        band = raster.GetRasterBand(1)
        band.SetNoDataValue(-1)
        vectors = ogr.GetDriverByName("Memory").CreateDataSource("")
        layer = vectors.CreateLayer("pieces")
        layer.CreateField(ogr.FieldDefn("label", ogr.OFTInteger))
        checked(
            MapAgreementError,
            gdal.Polygonize,
            band,
            None if used.all() else band.GetMaskBand(),
            layer,
            0,
        )
        pieces = []
        with _one_at_a_time:
            for feature in layer:
                label, shape = feature.GetFieldAsInteger(0), feature.GetGeometryRef()
                on_seam = label in at_rim and any(map(operator.eq, shape.GetEnvelope(), seams))
                pieces.append(Piece(label, bytes(shape.ExportToWkb(ogr.wkbNDR)), on_seam))
    return pieces


def join(pieces: Iterable[Piece], grid: Grid, runner: Runner) -> dict[int, bytes]:
    """One multipolygon in the grid's CRS for each label."""
    whole, cut = defaultdict[int, list[bytes]](list), defaultdict[int, list[bytes]](list)
    for piece in pieces:
        (cut if piece.on_seam else whole)[piece.label].append(piece.wkb)
    labels = list({**whole, **cut})
    shapes: dict[int, bytes] = {}
    for start in range(0, len(labels), _BATCH):
        batch = []
        for label in labels[start : start + _BATCH]:
            runner.check()
            parts = cut.pop(label, [])
            batch.append(
                multipolygon(whole.pop(label, []) + (_mended(parts) if parts[1:] else parts))
            )
        shapes.update(zip(labels[start : start + _BATCH], cells_to_world(batch, grid)))
        runner.progress(len(shapes) / len(labels))
    return shapes


def _mended(cut: list[bytes]) -> list[bytes]:
    """The union of pieces. Their holes never reach a seam, and would slow it down many times."""
    rings = [split_rings(piece) for piece in cut]
    with quietly():
        shells = ogr.CreateGeometryFromWkb(multipolygon([polygon(each[:1]) for each in rings]))
        union = ogr.ForceToMultiPolygon(shells.UnionCascaded())
        parts = [
            (part, part.GetEnvelope(), split_rings(part.ExportToWkb(ogr.wkbNDR))) for part in union
        ]
        for shell, (_, *holes) in zip(shells, rings):
            if holes:
                inside = shell.PointOnSurface()
                x, y = inside.GetPoint_2D()
                near = [
                    each
                    for each in parts
                    if each[1][0] < x < each[1][1] and each[1][2] < y < each[1][3]
                ]
                next(
                    (kept for part, _, kept in near[:-1] if part.Contains(inside)), near[-1][2]
                ).extend(holes)
    return [polygon(kept) for *_, kept in parts]
