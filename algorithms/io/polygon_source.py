"""A polygon layer as a job is given it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from osgeo import gdal

from ..classes.class_table import ClassTable
from ..classes.values import Class, ClassStyles
from ..core.language import tr
from ..geometry.rings import Rings
from ..geometry.wkb import read_rings
from .gdal_calls import checked
from .paths import FilePath, find_field, shareable, unreadable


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
    class_styles: ClassStyles = field(default_factory=dict)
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


def _wkb(geometry: Any) -> bytes:
    return b"" if geometry is None else bytes(geometry.ExportToIsoWkb(1))
