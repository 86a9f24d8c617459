"""The class names and colours that a raster file carries."""

from __future__ import annotations

from typing import Any

from osgeo import gdal

from ..classes.values import ClassStyle, as_value
from ..core.colors import CLEAR, to_hex


def stored_styles(band: Any) -> list[dict[Any, ClassStyle]]:
    """From the attribute table, the category names and the colour table, in that order."""
    names = band.GetCategoryNames() or ()
    categories = {value: ClassStyle(name) for value, name in enumerate(names) if name}
    return [_from_attribute_table(band.GetDefaultRAT()), categories, _from_palette(band)]


def _from_palette(band: Any) -> dict[Any, ClassStyle]:
    palette = band.GetColorTable()
    entries = (
        [palette.GetColorEntry(value) for value in range(palette.GetCount())] if palette else []
    )
    while entries and entries[-1][:3] == (0, 0, 0):  # GeoTIFF pads with black.
        entries.pop()
    return {value: ClassStyle("", to_hex(*entry[:3])) for value, entry in enumerate(entries)}


def _from_attribute_table(table: Any) -> dict[Any, ClassStyle]:
    if table is None:
        return {}
    columns = range(table.GetColumnCount())

    def column(usage: int, name: str) -> int | None:
        by_usage = [col for col in columns if table.GetUsageOfCol(col) == usage]
        by_name = [col for col in columns if table.GetNameOfCol(col).casefold() == name]
        return next(iter(by_usage + by_name), None)

    texts = (col for col in columns if table.GetTypeOfCol(col) == gdal.GFT_String)
    value, label = column(gdal.GFU_MinMax, "value"), column(gdal.GFU_Name, "label")
    label = next(texts, None) if label is None else label
    rgb = [
        column(gdal.GFU_Red, "red"),
        column(gdal.GFU_Green, "green"),
        column(gdal.GFU_Blue, "blue"),
    ]
    if value is None and column(gdal.GFU_Min, "min") is not None:
        return {}  # Its rows are ranges, not classes.

    def color(row: int) -> str:
        if None in rgb:
            return CLEAR
        parts = [table.GetValueAsDouble(row, col) for col in rgb]
        shares = table.GetTypeOfCol(rgb[0]) == gdal.GFT_Real and max(parts) <= 1
        return to_hex(*(min(max(part * (255 if shares else 1), 0), 255) for part in parts))

    return {
        row if value is None else as_value(table.GetValueAsDouble(row, value)): ClassStyle(
            "" if label is None else table.GetValueAsString(row, label).strip(), color(row)
        )
        for row in range(table.GetRowCount())
    }
