"""Finding and reading the columns of a table that hold coordinates."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.language import tr

_WORDS = re.compile(r"[A-ZÀ-Þ]+(?![a-zß-ÿ])|[A-ZÀ-Þ]?[a-zß-ÿ]+|\d+")
# The words for each axis: in degrees, and then in any CRS.
_AXES = (
    (
        {"lon", "long", "lng", "longitude", "longitud", "longitudine", "länge", "längengrad"},
        {"lat", "latitude", "latitud", "latitudine", "breite", "breitengrad"},
    ),
    ({"x", "xcoord", "easting"}, {"y", "ycoord", "northing"}),
)
# Words that label a unit or an axis, and so may differ between the two columns.
_UNITS = {"e", "n", "w", "s", "x", "y", "east", "north", "west", "south"}
_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_ANGLE = re.compile(
    rf"(?P<before>[-+NSEW]?)\s*(?P<degrees>(?:{_NUMBER})(?:E[-+]\d+)?)"
    rf"(?:[\s°º:]+(?P<minutes>{_NUMBER})(?:[\s'\u2019\u2032:]+(?P<seconds>{_NUMBER}))?)?"
    r"[\s°º'\"\u2019\u201d\u2032\u2033]*(?P<after>[NSEW]?)"
)
_BLANK = re.compile(r"|#?N/?A|NAN|NULL|NONE|[-?]")


class CoordinateColumns(NamedTuple):
    """`in_degrees` tells whether their names say that they are longitude and latitude."""

    x: str
    y: str
    in_degrees: bool


def coordinate_columns(names: Iterable[str]) -> list[CoordinateColumns]:
    """The best pair of columns, such as lon and lat before gps_lon and gps_lat before x and y.

    There are several where none is better than another.
    """
    words = {name: [word.lower() for word in _WORDS.findall(name)] for name in names}
    for rank, axes in enumerate(_AXES):
        eastings, northings = (
            {frozenset(own) - axis - _UNITS: name for name, own in words.items() if axis & {*own}}
            for axis in axes
        )
        if shared := [rest for rest in eastings if rest in northings]:
            fewest = min(map(len, shared))
            return [
                CoordinateColumns(eastings[rest], northings[rest], not rank)
                for rest in shared
                if len(rest) == fewest
            ]
    return []


def parse_coordinate(cell: object) -> float:
    """Read 16.5, "16,5", "16.5° W" or "16°30'00\" W"; NaN if blank. Raises `ValueError`."""
    if isinstance(cell, (int, float)):
        return float(cell)
    text = "" if cell is None else str(cell).strip().upper().replace("\u2212", "-")
    if _BLANK.fullmatch(text):
        return math.nan
    if found := _ANGLE.fullmatch(text):
        parts = found.groupdict("0")
        degrees, minutes, seconds = (
            float(parts[name].replace(",", ".")) for name in ("degrees", "minutes", "seconds")
        )
        if max(minutes, seconds) <= 60:
            sign = -1 if {*"-SW"} & {parts["before"], parts["after"]} else 1
            return sign * (degrees + minutes / 60 + seconds / 3600)
    raise ValueError(tr("“{cell}” is no coordinate", cell=cell))
