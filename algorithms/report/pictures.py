"""Maps as PNG pictures inside a page."""

from __future__ import annotations

import base64
import uuid
from typing import NamedTuple

import numpy as np
from osgeo import gdal, gdal_array

from ..core.grid import Grid
from ..core.legend import Legend, Ramp


class Picture(NamedTuple):
    """`aspect` is the map's width over its height, which the PNG's cells need not show."""

    title: str
    png: str
    aspect: float
    style: Legend | Ramp | None


def picture(title: str, rgba: np.ndarray, grid: Grid, style: Legend | Ramp | None) -> Picture:
    _, across, _, _, _, down = grid.transform
    north_up = np.ascontiguousarray(rgba[:, :: -1 if down > 0 else 1, :: -1 if across < 0 else 1])
    width, height = grid.cell_size
    aspect = grid.width * width / (grid.height * height)
    return Picture(title, base64.b64encode(_png(north_up)).decode(), aspect, style)


def _png(rgba: np.ndarray) -> bytes:
    path = f"/vsimem/{uuid.uuid4().hex}.png"
    gdal.GetDriverByName("PNG").CreateCopy(path, gdal_array.OpenArray(rgba), options=["ZLEVEL=1"])
    file = gdal.VSIFOpenL(path, "rb")
    try:
        return bytes(gdal.VSIFReadL(1, gdal.VSIStatL(path).size, file))
    finally:
        gdal.VSIFCloseL(file)
        gdal.Unlink(path)
