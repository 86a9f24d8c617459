"""The class names and colours that a raster band carries, beside its attribute table."""

from __future__ import annotations

import re
from typing import Any

from osgeo import gdal

from ..classes.values import ClassStyle, as_value
from ..core.colors import to_hex
from .gdal_calls import as_text


def stored_styles(band: Any) -> list[dict[Any, ClassStyle]]:
    """From the category names, netCDF's flags and the colour table, in that order."""
    names = map(as_text, band.GetCategoryNames() or ())
    categories = {value: ClassStyle(name) for value, name in enumerate(names) if name}
    flags = _flag_meanings(band)
    # The CF conventions write a space as an underscore. A user may type either.
    spaced = {value: ClassStyle(name.replace("_", " ")) for value, name in flags.items()}
    as_stored = {value: ClassStyle(name) for value, name in flags.items()}
    return [categories, spaced, as_stored, _from_palette(band)]


def _flag_meanings(band: Any) -> dict[Any, str]:
    items = {key: as_text(text) for key, text in band.GetMetadata().items()}
    values: list[Any] = [*map(as_value, re.findall(r"-?\d+\.?\d*", items.get("flag_values", "")))]
    names = items.get("flag_meanings", "").split()
    if len(values) != len(names) or "flag_masks" in items:
        return {}
    is_signed = band.GetMetadata("IMAGE_STRUCTURE").get("PIXELTYPE") == "SIGNEDBYTE"
    if band.DataType == gdal.GDT_Byte and not is_signed:  # Classic netCDF lists 130 as -126.
        values = [
            value + 256 if isinstance(value, int) and value < 0 else value for value in values
        ]
    return dict(zip(values, names))


def _from_palette(band: Any) -> dict[Any, ClassStyle]:
    palette = band.GetColorTable()
    entries = (
        [palette.GetColorEntry(value) for value in range(palette.GetCount())] if palette else []
    )
    while entries and entries[-1][:3] == (0, 0, 0):  # GeoTIFF pads with black.
        entries.pop()
    return {value: ClassStyle("", to_hex(*entry[:3])) for value, entry in enumerate(entries)}
