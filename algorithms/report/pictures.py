"""Maps as PNG pictures inside a page."""

from __future__ import annotations

import base64
import uuid
from typing import NamedTuple

import numpy as np
from osgeo import gdal, gdal_array

from ..classes.styles import Legend, Ramp
from ..core.colors import to_rgb
from ..core.grid import Grid

_SHADES = 64


class Picture(NamedTuple):
    """`aspect` is the map's width over its height, which the PNG's cells need not show."""

    title: str
    png: str
    aspect: float
    style: Legend | Ramp


def picture(title: str, values: np.ndarray, grid: Grid, style: Legend | Ramp) -> Picture:
    """A value that the style does not colour is transparent."""
    cells, colors = (
        _by_ramp(values, style) if isinstance(style, Ramp) else _by_legend(values, style)
    )
    _, across, _, _, _, down = grid.transform
    north_up = np.ascontiguousarray(
        cells[:: -1 if down > 0 else 1, :: -1 if across < 0 else 1], np.uint8
    )
    width, height = grid.cell_size
    aspect = grid.width * width / (grid.height * height)
    return Picture(title, base64.b64encode(_png(north_up, colors)).decode(), aspect, style)


def _by_ramp(values: np.ndarray, ramp: Ramp) -> tuple[np.ndarray, list[str]]:
    shares = np.clip((values - ramp.low) / (ramp.high - ramp.low), 0, 1)
    cells = np.nan_to_num(np.rint(1 + shares * (_SHADES - 1)))
    return cells, ramp.colors_at(np.linspace(ramp.low, ramp.high, _SHADES))


def _by_legend(values: np.ndarray, legend: Legend) -> tuple[np.ndarray, list[str]]:
    shown = sorted(swatch for swatch in legend.swatches if swatch.color)
    colors = list(dict.fromkeys(swatch.color for swatch in shown))
    known = np.array([swatch.value for swatch in shown])
    # Beyond what a palette holds, colours repeat.
    slots = np.array([1 + colors.index(swatch.color) % 255 for swatch in shown])
    nearest = np.searchsorted(known, values).clip(max=known.size - 1)
    return slots[nearest] * (known[nearest] == values), colors[:255]


def _png(cells: np.ndarray, colors: list[str]) -> bytes:
    """Cells of 0 are transparent, and the others count through the colours."""
    palette, image = gdal.ColorTable(), gdal_array.OpenArray(cells)
    for slot, entry in enumerate([(0, 0, 0, 0), *((*to_rgb(color), 255) for color in colors)]):
        palette.SetColorEntry(slot, entry)
    image.GetRasterBand(1).SetColorTable(palette)
    path = f"/vsimem/{uuid.uuid4().hex}.png"
    gdal.GetDriverByName("PNG").CreateCopy(path, image, options=["ZLEVEL=1"])
    file = gdal.VSIFOpenL(path, "rb")
    try:
        return bytes(gdal.VSIFReadL(1, gdal.VSIStatL(path).size, file))
    finally:
        gdal.VSIFCloseL(file)
        gdal.Unlink(path)
