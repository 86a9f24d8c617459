"""A raster as a job is given it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..classes.class_table import ClassTable
from ..classes.patterns import Range
from ..classes.values import Class, ClassStyles
from .paths import FilePath, shareable

PerBand = TypeVar("PerBand")


@dataclass(frozen=True)
class Raster:
    """A band of anything that GDAL opens.

    Parameters
    ----------
    path : A file, or any other name that GDAL opens.
    band : The band to read, from 1.
    classes : A class table that turns its values into classes.
    empty : The class that nodata stands for, or "unknown".
    name : What messages and reports call it. The default is the file's name.
    crs : Replaces the file's own, as WKT or a code such as "EPSG:4326".
    nodata : More ranges of empty values: for all bands, or a mapping by band number.
    use_nodata : Whether the file's own nodata value counts: for all bands, or by band number.
    class_styles : Labels and colours by value, which come before the file's own.
    open_options : For GDAL, each as "NAME=value".

    Examples
    --------
    >>> Raster("flood.tif", empty=0, nodata=[Range(200, 255)]).name
    'flood.tif'
    """

    path: FilePath
    band: int = 1
    classes: ClassTable | None = None
    empty: Class | None = None
    name: str = ""
    crs: str | None = None
    nodata: Sequence[Range] | Mapping[int, Sequence[Range]] = ()
    use_nodata: bool | Mapping[int, bool] = True
    class_styles: ClassStyles = field(default_factory=dict)
    open_options: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or shareable(os.fspath(self.path)))

    def nodata_of(self, band: int) -> Sequence[Range]:
        return _of_band(self.nodata, band, ())

    def uses_nodata_of(self, band: int) -> bool:
        return _of_band(self.use_nodata, band, True)

    def with_nodata(self, ranges: Sequence[Range]) -> Raster:
        """The same band, with more empty values."""
        return replace(self, nodata=(*self.nodata_of(self.band), *ranges))


def _of_band(setting: PerBand | Mapping[int, PerBand], band: int, default: PerBand) -> PerBand:
    return setting.get(band, default) if isinstance(setting, Mapping) else setting
