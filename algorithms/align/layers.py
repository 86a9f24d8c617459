"""Opening a source of either kind."""

from __future__ import annotations

from ..io.raster_source import Raster
from ..io.source import Source
from .maps import Layer
from .polygon_map import PolygonLayer
from .raster_map import RasterLayer


def open_layer(source: Source, nodata: str = "") -> Layer:
    """`nodata` lists more values that are empty, by number or name."""
    return (
        RasterLayer(source, nodata) if isinstance(source, Raster) else PolygonLayer(source, nodata)
    )
