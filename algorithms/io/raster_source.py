"""A raster as a job is given it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from ..classes.class_table import ClassTable
from ..classes.patterns import Range
from ..classes.values import Class, ClassStyles
from .open_datasets import OpenDatasets
from .paths import FilePath, shareable

# Among band numbers, the key of a setting for all bands.
EVERY_BAND = 0


@dataclass(frozen=True)
class Raster:
    """A band of anything that GDAL opens.

    Parameters
    ----------
    path : A file, or any other name that GDAL opens.
    band : The band to read, from 1. Without it the first is read, and an RGB image is refused.
    classes : A class table that turns its values into classes.
    empty : The class that nodata stands for, or "unknown".
    name : What messages and reports call it. The default is the file's name.
    crs : Replaces the file's own, as WKT or a code such as "EPSG:4326".
    nodata : More empty values, as numbers or ranges: for all bands, or a mapping by band number.
    use_nodata : Whether the file's own nodata value counts: for all bands, or by band number.
    class_styles : Labels and colours by value or `Range`, which come before the file's own.
    open_options : For GDAL, each as "NAME=value".
    field : A column of the band's attribute table, whose entries stand in for the cells' values.

    However they are given, `nodata` and `use_nodata` are held as mappings by band number.

    Examples
    --------
    >>> Raster("flood.tif", empty=0, nodata=[-1, Range(200, 255)]).name
    'flood.tif'
    """

    path: FilePath
    band: int = None  # type: ignore[assignment]
    classes: ClassTable | None = None
    empty: Class | None = None
    name: str = ""
    crs: str | None = None
    nodata: Sequence[Range | float] | Mapping[int, Sequence[Range | float]] = ()
    use_nodata: bool | Mapping[int, bool] = True
    class_styles: ClassStyles = dataclasses.field(default_factory=dict)
    open_options: tuple[str, ...] = ()
    field: str = ""
    # Follows from `band`. It is a field so that a copy keeps it.
    is_band_chosen: bool | None = dataclasses.field(default=None, repr=False)
    # Set for several bands of one file that are read together.
    shared: OpenDatasets | None = dataclasses.field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        is_given = self.band is not None
        held = {
            "name": self.name or shareable(os.fspath(self.path)),
            "band": self.band if is_given else 1,
            "is_band_chosen": is_given if self.is_band_chosen is None else self.is_band_chosen,
            "nodata": {
                band: tuple(each if isinstance(each, Range) else Range(each, each) for each in own)
                for band, own in _by_band(self.nodata).items()
            },
            "use_nodata": _by_band(self.use_nodata),
        }
        for name, value in held.items():
            object.__setattr__(self, name, value)

    def nodata_of(self, band: int) -> tuple[Range, ...]:
        held = cast(dict, self.nodata)
        return (*held.get(EVERY_BAND, ()), *held.get(band, ()))

    def uses_nodata_of(self, band: int) -> bool:
        held = cast(dict, self.use_nodata)
        return held.get(band, held.get(EVERY_BAND, True))

    def with_nodata(self, ranges: Sequence[Range]) -> Raster:
        """The same raster, with more values that are empty in every band."""
        held = cast(dict, self.nodata)
        return replace(self, nodata={**held, EVERY_BAND: (*held.get(EVERY_BAND, ()), *ranges)})


def _by_band(setting: Any) -> dict[int, Any]:
    return dict(setting) if isinstance(setting, Mapping) else {EVERY_BAND: setting}
