"""A raster as a job is given it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..classes.class_table import ClassTable
from ..classes.patterns import Range
from ..classes.values import Class, ClassStyles
from .paths import FilePath, shareable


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
    class_styles: ClassStyles = field(default_factory=dict)
    open_options: tuple[str, ...] = ()
    nodata_by_band: Mapping[int, tuple[tuple[Range, ...], bool]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or shareable(os.fspath(self.path)))
