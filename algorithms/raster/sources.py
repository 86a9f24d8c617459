"""What a job is given: plain descriptions of maps, and of how to compare them."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Union

from osgeo import gdal

from ..core.class_table import ClassTable
from ..core.classes import Class, Looks, listing
from ..core.errors import MapAgreementError
from ..core.language import tr
from ..core.patterns import Range
from ..core.scanline import Rings
from .crs import Operations
from .gdal_calls import checked
from .wkb import read_rings

FilePath = Union[str, "os.PathLike[str]"]


@dataclass(frozen=True)
class Raster:
    """A band of anything that GDAL opens.

    `empty` is the class that nodata stands for, or "unknown". `crs` replaces the file's own.
    `nodata` adds ranges of empty values, and `use_nodata` tells whether the file's own counts.
    For jobs that read all bands, `nodata_by_band` gives other such pairs by band number.
    """

    path: FilePath
    band: int = 1
    classes: ClassTable | None = None
    empty: Class | None = None
    name: str = ""
    crs: str | None = None
    nodata: tuple[Range, ...] = ()
    use_nodata: bool = True
    looks: Looks = field(default_factory=dict)
    open_options: tuple[str, ...] = ()
    nodata_by_band: Mapping[int, tuple[tuple[Range, ...], bool]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or shareable(os.fspath(self.path)))


@dataclass(frozen=True)
class Polygons:
    """`count` features. With `values` from a class `field` they are a map of those classes;
    without, they are class 1 and their gaps class 0. `empty` is the class of the gaps.
    """

    name: str
    crs: str
    rings: Rings
    count: int
    values: tuple[object, ...] | None = None
    classes: ClassTable | None = None
    empty: Class | None = None
    looks: Looks = field(default_factory=dict)
    path: str = ""
    field: str = ""
    fields: tuple[str, ...] = ()
    filter: str = ""

    @classmethod
    def from_wkb(
        cls,
        geometries: Sequence[bytes],
        values: Iterable[object] | None = None,
        *,
        name: str = "polygons",
        crs: str = "",
        **options: Any,
    ) -> Polygons:
        classes = None if values is None else tuple(values)
        return cls(name, crs, read_rings(geometries, name), len(geometries), classes, **options)

    @classmethod
    def read(
        cls, path: FilePath, field: str = "", *, layer: int | str = 0, **options: Any
    ) -> Polygons:
        """Read a layer of anything that OGR opens."""
        name = options.pop("name", shareable(os.fspath(path)))
        dataset = checked(
            lambda cause: unreadable(name, cause),
            gdal.OpenEx,
            os.fspath(path),
            gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR,
        )
        features = dataset.GetLayer(layer)
        if features is None:
            raise unreadable(name, tr("it has no layer {layer}", layer=layer))
        fields = tuple(column.name for column in features.schema)
        column = find_field(field, fields, name) if field else ""
        rows = checked(
            lambda cause: unreadable(name, cause),
            lambda: [(_wkb(f.GetGeometryRef()), column and f[column]) for f in features],
        )
        crs = features.GetSpatialRef()
        return cls.from_wkb(
            [geometry for geometry, _ in rows],
            [value for _, value in rows] if column else None,
            name=name,
            crs=crs.ExportToWkt(["FORMAT=WKT2"]) if crs else "",
            path=os.fspath(path),
            field=column,
            fields=fields,
            **options,
        )


@dataclass(frozen=True)
class Points:
    """Sample points, each with the class that was found there. A position may be NaN."""

    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[object]
    crs: str = ""
    classes: ClassTable | None = None
    name: str = "points"
    looks: Looks = field(default_factory=dict)
    path: str = ""
    field: str = ""

    def __post_init__(self) -> None:
        if not len(self.x) == len(self.y) == len(self.values):
            raise MapAgreementError(
                tr("“{layer}” needs one x, one y and one value for each point.", layer=self.name)
            )


Source = Union[Raster, Polygons]


class GridChoice(IntEnum):
    """The map on whose grid both are compared."""

    FINER = 0
    REFERENCE = 1
    PREDICTED = 2


@dataclass(frozen=True)
class Pair:
    """Two maps, and the rules by which they are laid on one grid.

    `exclude` leaves out its polygons, or a raster's non-zero cells. `majority` gives a cell the
    commonest class of a finer raster. `operations` picks the PROJ pipelines between CRSs.
    """

    reference: Source
    predicted: Source
    area: Polygons | None = None
    exclude: Source | None = None
    grid: GridChoice = GridChoice.FINER
    majority: bool = False
    cell_size: float | None = None
    operations: Operations = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "grid", GridChoice(self.grid))
        if self.cell_size is not None and not 0 < self.cell_size < math.inf:
            raise MapAgreementError(
                tr("The cell size is {size}. Give one above 0, or none.", size=self.cell_size)
            )


def shareable(source: str) -> str:
    """A source without its folders, server or credentials, since reports go to other people."""
    driver, rest = re.fullmatch(r'(\w\w+:(?!//)"?)?(.*)', source, re.DOTALL).groups("")  # type: ignore[union-attr]
    if driver and "=" in rest:  # A database connection.
        return driver
    return (
        driver
        + re.split(
            r"[/\\]", rest.partition("?")[0] if "://" in rest or rest.startswith("/vsi") else rest
        )[-1]
    )


def unreadable(name: str, cause: str) -> MapAgreementError:
    return MapAgreementError(
        tr(
            "“{layer}” cannot be read to its end ({cause}). The file may be truncated, damaged "
            "or moved: copy or export it again.",
            layer=name,
            cause=cause.strip(),
        )
    )


def find_field(wanted: str, fields: Sequence[str], layer: str) -> str:
    """The field of that name, whatever its case."""
    alike = [name for name in fields if name.casefold() == wanted.strip().casefold()]
    if not alike:
        raise MapAgreementError(
            tr(
                "“{layer}” has no field “{field}”. Use one of its fields: {fields}.",
                layer=layer,
                field=wanted,
                fields=listing(fields),
            )
        )
    return wanted if wanted in alike else alike[0]


def _wkb(geometry: Any) -> bytes:
    return b"" if geometry is None else bytes(geometry.ExportToIsoWkb(1))
