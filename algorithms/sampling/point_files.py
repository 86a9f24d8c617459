"""Sample points from files as people have them: points, plots, or rows of coordinates."""

from __future__ import annotations

import csv
import math
import os
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, ogr

from ..classes.class_table_reader import delimited_rows
from ..core.decoding import decode
from ..core.errors import NothingToScore, UnsuitableInput
from ..core.language import tr
from ..core.table import from_spreadsheet_text
from ..core.text import comma_list
from ..io.crs import as_wkt, describe
from ..io.gdal_calls import checked, quietly
from ..io.paths import FilePath, find_field, shareable, unreadable
from ..io.point_source import Points
from . import sample_fields as fields
from .coordinates import CoordinateColumns, coordinate_columns, parse_coordinate

_DELIMITED = (".csv", ".tsv", ".txt")
_DEGREES = "EPSG:4326"
_GEOMETRY_COLUMNS = ("wkt", "wkt_geom", "geometry", "geom", ".geo")
_SIZE_COLUMNS = (fields.STRATUM_CELLS, fields.STRATUM_HECTARES, fields.STRATUM_SHARE)
_DECIMAL = re.compile(r"-?\d+[.,]\d+")

Rows = Sequence[Sequence[object]]


class NoPositions(UnsuitableInput):
    """A table has neither geometries nor columns of coordinates."""


def read_points(
    path: FilePath, field: str = fields.REFERENCE, *, layer: int | str = 0, **options: Any
) -> Points:
    """Read a sample from a delimited file, or from anything that OGR opens.

    Parameters
    ----------
    path : Points; polygon plots, which are read at their centre; or a table with longitude and
        latitude columns, in WGS 84.
    field : The field that has the labels.
    layer : The layer, in a file that has several.
    **options : `name`, `classes` or `class_styles`, as in `Points`; and `crs`, for a file that
        does not state its own.

    Returns
    -------
    Points : With all their fields as attributes.

    Examples
    --------
    >>> points = read_points("field_visits.csv", "cover")
    >>> points = read_points("eastings_and_northings.csv", "cover", crs="EPSG:27700")
    """
    options = {"name": shareable(os.fspath(path)), "path": os.fspath(path), **options}
    if Path(path).suffix.lower() in _DELIMITED:
        rows, shapes, crs = _read_delimited(Path(path), options["name"])
    else:
        explain = partial(unreadable, options["name"])
        rows, shapes, crs = checked(explain, _read_features, path, layer, options["name"])
    return points_from_rows(rows, field, shapes, **{"crs": crs, **options})


def points_from_rows(
    rows: Rows,
    field: str,
    shapes: Sequence[bytes] = (),
    *,
    crs: str = "",
    name: str = "points",
    **options: Any,
) -> Points:
    """`rows` start with their header, or in a table without `shapes`, with any title above it.

    `shapes` has the WKB of each row after the header. `options` go to `Points`.
    """
    start = 0 if any(shapes) else next((i for i, row in enumerate(rows) if _is_header(row)), 0)
    names = _field_names(rows[start] if rows else ())
    body = rows[start + 1 :]
    if not any(shapes):  # Sheets that were joined repeat their header.
        body = [row for row in body if any(map(_is_filled, row)) and row != rows[start]]
    if long := next((row for row in body if any(map(_is_filled, row[len(names) :]))), None):
        raise _bad_row(name, long, tr("it has more cells than the header"))
    if not body:
        raise NothingToScore(
            tr("“{layer}” has no points. Check its filter and its selection.", layer=name)
        )
    columns = {
        own: [row[index] if index < len(row) else None for row in body]
        for index, own in enumerate(names)
    }
    places, crs = _places(columns, body, shapes, crs, name)
    field = find_field(field, names, name)
    owners = [row for row, own in enumerate(places) for _ in own]
    x, y = np.reshape([place for own in places for place in own], (-1, 2)).T.tolist()
    attributes = {own: [cells[row] for row in owners] for own, cells in columns.items()}
    return Points(
        x, y, attributes[field], crs, name=name, field=field, attributes=attributes, **options
    )


def _places(
    columns: dict[str, list[Any]], body: Rows, shapes: Sequence[bytes], crs: str, name: str
) -> tuple[list[list[tuple[float, float]]], str]:
    """The positions of each row, and their CRS.

    Geometries with a CRS come first, then longitude and latitude, then all that has no CRS.
    """
    pairs = [pair for pair in coordinate_columns(columns) if any(map(_is_filled, columns[pair.x]))]
    geometries: Any = shapes if any(shapes) else None
    geometries = geometries or next(
        (cells for own, cells in columns.items() if own.lower() in _GEOMETRY_COLUMNS), None
    )
    if geometries and (crs or not (pairs and pairs[0].in_degrees)):
        with quietly():
            places = [_positions(each, row, name) for each, row in zip(geometries, body)]
        is_geojson = any(str(each).startswith("{") for each in geometries[:1])
        return places, crs or _DEGREES * is_geojson
    if len(pairs) != 1:
        raise _no_single_pair(name, columns, pairs)

    x, y, in_degrees = pairs[0]
    crs = "" if in_degrees and not describe(as_wkt(crs)).turn else crs
    places = []
    for row, *cells in zip(body, columns[x], columns[y]):
        try:
            places.append([(parse_coordinate(cells[0]), parse_coordinate(cells[1]))])
        except ValueError as error:
            raise _bad_row(name, row, str(error)) from None
    beyond = np.flatnonzero((np.abs(places) > (360, 90)).any(axis=(1, 2)))
    if beyond.size and in_degrees and not crs:
        cause = tr("“{x}” and “{y}” are swapped, or are not in degrees", x=x, y=y)
        raise _bad_row(name, body[beyond[0]], cause)
    if any("," in str(cell) for cell in columns[x]):  # The sizes have decimal commas too.
        for own in (own for own in columns if own.lower() in _SIZE_COLUMNS):
            columns[own] = [cell and str(cell).replace(",", ".") for cell in columns[own]]
    return places, crs or ("" if beyond.size else _DEGREES)


def _positions(shape: Any, row: Sequence[object], name: str) -> list[tuple[float, float]]:
    """Of WKB, WKT or GeoJSON. A plot is at its centroid, or if that is outside it, near it."""
    if not shape:
        return [(math.nan, math.nan)]
    parse = ogr.CreateGeometryFromJson if shape[:1] == "{" else ogr.CreateGeometryFromWkt
    try:
        geometry = (ogr.CreateGeometryFromWkb if isinstance(shape, bytes) else parse)(shape)
    except RuntimeError:
        geometry = None
    if geometry is None:
        raise _bad_row(name, row, tr("its geometry is not valid"))
    if geometry.IsEmpty():
        return [(math.nan, math.nan)]
    if geometry.GetDimension() == 1:
        raise UnsuitableInput(
            tr("“{layer}” holds lines. Use points, or polygon plots.", layer=name)
        )
    if geometry.GetDimension() == 2:
        plot = geometry.GetLinearGeometry()
        geometry = plot.Centroid()
        if plot.IsValid() and not plot.Intersects(geometry):
            geometry = plot.PointOnSurface()
    points = list(geometry) if geometry.GetGeometryCount() else [geometry]
    return [point.GetPoint_2D() for point in points]


def _read_delimited(path: Path, name: str) -> tuple[Rows, list[bytes], str]:
    try:
        text = decode(path.read_bytes())
        if text is None:
            raise UnicodeError(tr("its encoding is unknown"))
        cells = delimited_rows(text, [_is_header, lambda row: len(row) > 1])
        rows = [[from_spreadsheet_text(cell.strip()) for cell in row] for row in cells]
        sidecar = path.with_suffix(".prj")
        return rows, [], sidecar.read_text(errors="replace").strip() if sidecar.is_file() else ""
    except (OSError, UnicodeError, csv.Error) as error:
        raise unreadable(name, getattr(error, "strerror", None) or str(error)) from None


def _read_features(path: FilePath, layer: int | str, name: str) -> tuple[Rows, list[bytes], str]:
    dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
    features = dataset and dataset.GetLayer(layer)
    if features is None:
        cause = gdal.GetLastErrorMsg() or tr("it has no layer {layer}", layer=layer)
        raise unreadable(name, cause)
    rows, shapes = [[column.name for column in features.schema]], []
    for feature in features:
        geometry = feature.GetGeometryRef()
        rows.append([*map(feature.GetField, range(len(rows[0])))])
        shapes.append(b"" if geometry is None else bytes(geometry.ExportToIsoWkb()))
    crs = features.GetSpatialRef()
    return rows, shapes, crs.ExportToWkt(["FORMAT=WKT2"]) if crs else ""


def _is_header(row: Sequence[object]) -> bool:
    """Whether a row names the columns of the positions."""
    if len(row) < 2 or any(_DECIMAL.fullmatch(str(cell)) for cell in row):
        return False
    names = _field_names(row)
    has_pair = any(pair.x != pair.y for pair in coordinate_columns(names))
    return has_pair or any(name.lower() in _GEOMETRY_COLUMNS for name in names)


def _field_names(header: Sequence[object]) -> list[str]:
    """A name for each column, of which no two are equal."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = re.sub(r"\s+", " ", str(cell)).strip() if _is_filled(cell) else f"field_{number}"
        while name.casefold() in names:
            name += f"_{number}"
        names[name.casefold()] = name
    return list(names.values())


def _is_filled(cell: object) -> bool:
    return cell is not None and cell != ""


def _bad_row(name: str, row: Sequence[object], cause: str) -> UnsuitableInput:
    return UnsuitableInput(
        tr(
            "In “{layer}”, a row cannot be read as a point: {cause}. Correct or delete the row "
            "that starts with {cells}.",
            layer=name,
            cause=cause,
            cells=" | ".join(str(cell)[:30] for cell in row[:5]),
        )
    )


def _no_single_pair(
    name: str, names: Iterable[str], pairs: Sequence[CoordinateColumns]
) -> UnsuitableInput:
    problem = (
        tr("“{layer}” has several pairs of coordinates.", layer=name)
        if pairs
        else tr("“{layer}” has neither geometries nor coordinates.", layer=name)
    )
    remedy = tr(
        "Name the columns of its positions “longitude” and “latitude”. It has: {fields}.",
        fields=comma_list(names),
    )
    return (UnsuitableInput if pairs else NoPositions)(f"{problem} {remedy}")
