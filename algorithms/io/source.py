"""A map as a job is given it: a raster or polygons."""

from __future__ import annotations

from typing import Union

from .polygon_source import Polygons
from .raster_source import Raster

Source = Union[Raster, Polygons]
