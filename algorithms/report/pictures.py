"""Maps as figures: a PNG picture with its title, scale bar and legend."""

from __future__ import annotations

import math
import uuid
from typing import NamedTuple

import numpy as np
from osgeo import gdal, gdal_array

from ..align.cell_lengths import cell_lengths
from ..classes.styles import Legend, Ramp
from ..core.colors import to_rgb
from ..core.counting import look_up
from ..core.grid import Grid
from ..core.language import tr
from ..core.text import distance
from .figure import BLANK, FONT, HALF_PAGE, INK, MOST_KEYS, SOFT, Figure, Key, data_url

_SHADES = 64
# Smaller pictures are enlarged, since word processors would blur their cells.
_LEAST_SIDE = 500
# A map that is longer and thinner than this is drawn wider than it is, and without a scale bar.
_MOST_ASPECT = 20


class Picture(NamedTuple):
    """`aspect` is the map's width over its height, and `metres` its width, on the ground.

    `metres` is NaN without a CRS, and holds only at the centre if the scale `varies`.
    """

    title: str
    png: bytes
    aspect: float
    style: Legend | Ramp
    metres: float
    varies: bool

    def draw(self, width: int = HALF_PAGE) -> Figure:
        figure = Figure(self.title, width)
        aspect = min(max(self.aspect, 1 / _MOST_ASPECT), _MOST_ASPECT)
        tall = min((width - 2) / aspect, width)
        wide, top = tall * aspect, figure.bottom
        figure.box(1, top, wide, tall, BLANK)
        figure.add(
            "image",
            x=1,
            y=top,
            width=wide,
            height=tall,
            preserveAspectRatio="none",
            **{"xlink:href": data_url(self.png, "image/png")},
        )
        figure.box(1, top, wide, tall, "none", stroke=SOFT, stroke_width=0.5)
        figure.bottom = top + tall + 2
        if self.metres > 0 and aspect == self.aspect:
            self._draw_scale_bar(figure, self.metres / wide)
        if isinstance(self.style, Ramp):
            figure.color_bar(self.style)
        else:
            keys = [Key(swatch.label, swatch.color) for swatch in self.style.swatches]
            more = Key(tr("and {count:,} more", count=len(keys) - MOST_KEYS + 1), "none", "dot")
            figure.legend([*keys[: MOST_KEYS - 1], more] if len(keys) > MOST_KEYS else keys)
        return figure

    def _draw_scale_bar(self, figure: Figure, metres_a_unit: float) -> None:
        longest = 0.3 * figure.width * metres_a_unit
        power = 10.0 ** math.floor(math.log10(longest))
        metres = max(factor * power for factor in (1, 2, 5) if factor * power <= longest)
        length, top = metres / metres_a_unit, figure.bottom + 6
        figure.box(1, top, length, 4, "#fff", stroke=INK, stroke_width=0.7)
        figure.box(1, top, length / 2, 4, INK)
        label = distance(metres)
        label = tr("{length} at the centre", length=label) if self.varies else label
        figure.text(length + 6, top + 6, label, font_size=FONT - 1)
        figure.bottom = top + 9


def picture(title: str, values: np.ndarray, grid: Grid, style: Legend | Ramp) -> Picture:
    """`values` are a sample of all of `grid`. One that the style does not colour is blank."""
    cells, colors = (
        _by_ramp(values, style) if isinstance(style, Ramp) else _by_legend(values, style)
    )
    _, across, _, _, _, down = grid.transform
    north_up = cells[:: -1 if down > 0 else 1, :: -1 if across < 0 else 1].astype(np.uint8)
    times = math.ceil(_LEAST_SIDE / max(cells.shape))
    png = _png(north_up.repeat(times, 1).repeat(times, 0) if times > 1 else north_up, colors)
    ground = cell_lengths(grid)
    width, height = ground[:2] if ground.width * ground.height > 0 else grid.cell_size
    aspect = grid.width * width / (grid.height * height)
    return Picture(title, png, aspect, style, grid.width * ground.width, ground.vary)


def _by_ramp(values: np.ndarray, ramp: Ramp) -> tuple[np.ndarray, list[str]]:
    shares = np.clip((values - ramp.low) / (ramp.high - ramp.low), 0, 1)
    cells = np.nan_to_num(np.rint(1 + shares * (_SHADES - 1)))
    return cells, ramp.colors_at(np.linspace(ramp.low, ramp.high, _SHADES))


def _by_legend(values: np.ndarray, legend: Legend) -> tuple[np.ndarray, list[str]]:
    shown = sorted(swatch for swatch in legend.swatches if swatch.color)
    if not shown:
        return np.zeros(values.shape, np.uint8), []
    colors = {color: slot for slot, color in enumerate(dict.fromkeys(s.color for s in shown))}
    known = np.array([swatch.value for swatch in shown])
    # Beyond what a palette holds, colours repeat.
    slots = np.array([1 + colors[swatch.color] % 255 for swatch in shown], np.uint8)
    # Small whole numbers, as most maps have, are looked up once each.
    few = values.dtype in (np.uint8, np.uint16)
    sought = np.arange(int(values.max()) + 1) if few else values
    nearest = np.searchsorted(known, sought).clip(max=known.size - 1)
    found = slots[nearest] * (known[nearest] == sought)
    return look_up(found, values) if few else found, list(colors)[:255]


def _png(cells: np.ndarray, colors: list[str]) -> bytes:
    """Cells of 0 are transparent, and the others count through the colours."""
    palette, image = gdal.ColorTable(), gdal_array.OpenArray(cells)
    for slot, entry in enumerate([(0, 0, 0, 0), *((*to_rgb(color), 255) for color in colors)]):
        palette.SetColorEntry(slot, entry)
    image.GetRasterBand(1).SetColorTable(palette)
    path = f"/vsimem/{uuid.uuid4().hex}.png"
    bits = next(bits for bits in (1, 2, 4, 8) if len(colors) < 2**bits)
    gdal.GetDriverByName("PNG").CreateCopy(path, image, options=["ZLEVEL=1", f"NBITS={bits}"])
    file = gdal.VSIFOpenL(path, "rb")
    try:
        return bytes(gdal.VSIFReadL(1, gdal.VSIStatL(path).size, file))
    finally:
        gdal.VSIFCloseL(file)
        gdal.Unlink(path)
