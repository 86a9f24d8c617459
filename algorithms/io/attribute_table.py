"""Raster attribute tables: GDAL's own, and ArcGIS's `.vat.dbf` files."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

from osgeo import gdal

from ..classes.values import ClassStyle, as_value
from ..core.colors import CLEAR, to_hex
from .gdal_calls import as_text, checked
from .paths import unreadable

# The role of a column: its usage in GDAL, and the name by which it goes without one.
_ROLES = {
    gdal.GFU_MinMax: "value",
    gdal.GFU_Min: "min",
    gdal.GFU_PixelCount: "count",
    gdal.GFU_Red: "red",
    gdal.GFU_Green: "green",
    gdal.GFU_Blue: "blue",
    gdal.GFU_Alpha: "alpha",
    gdal.GFU_Name: "label",
}


@dataclass(frozen=True)
class AttributeTable:
    """`columns` are by name. `roles` names the column of the value, the label and so on."""

    columns: dict[str, list[Any]]
    roles: dict[str, str]

    @property
    def values(self) -> list[Any]:
        """The cell value that each row describes."""
        if "value" in self.roles:
            return [*map(as_value, self._column("value"))]
        # With a minimum, the rows are ranges and no classes.
        return [] if "min" in self.roles else [*range(max(map(len, self.columns.values())))]

    @property
    def class_fields(self) -> list[str]:
        """The columns that could hold classes."""
        taken = {name for role, name in self.roles.items() if role != "label"}
        return [name for name in self.columns if name not in taken and self.values]

    def styles(self) -> dict[Any, ClassStyle]:
        """The label and colour of each value."""
        values = self.values
        worded = (
            column
            for column in self.columns.values()
            if any(isinstance(cell, str) and isinstance(as_value(cell), str) for cell in column)
        )
        labels = self._column("label") or next(worded, [""] * len(values))
        texts = ("" if label is None else str(label).strip() for label in labels)
        return dict(zip(values, map(ClassStyle, texts, self._colors() or [CLEAR] * len(values))))

    def _column(self, role: str) -> list[Any]:
        return self.columns[self.roles[role]] if role in self.roles else []

    def _colors(self) -> list[str]:
        parts = [self._column(role) for role in ("red", "green", "blue")]
        numbers = [cell for part in parts for cell in part if isinstance(cell, (int, float))]
        shares = all(isinstance(number, float) and number <= 1 for number in numbers)
        return [
            to_hex(*(min(max(part * (255 if shares else 1), 0), 255) for part in rgb))
            if all(isinstance(part, (int, float)) for part in rgb)
            else CLEAR
            for rgb in zip(*parts)
        ]


def read_attribute_table(band: Any, path: str, layer: str) -> AttributeTable | None:
    """The table of a band of the raster at `path`, if it has one."""
    table, usages = band.GetDefaultRAT(), dict[str, str]()
    if table is not None and table.GetColumnCount():
        readers = {
            gdal.GFT_Integer: table.GetValueAsInt,
            gdal.GFT_Real: table.GetValueAsDouble,
        }
        columns = {}
        for col in range(table.GetColumnCount()):
            name, read = as_text(table.GetNameOfCol(col)), readers.get(table.GetTypeOfCol(col))
            cells = [(read or table.GetValueAsString)(r, col) for r in range(table.GetRowCount())]
            columns[name] = cells if read else [*map(as_text, cells)]
            usages.setdefault(_ROLES.get(table.GetUsageOfCol(col), ""), name)
    elif not (columns := _read_dbf(path + ".vat.dbf", layer)):
        return None
    named = {name.casefold(): name for name in reversed(columns)}
    roles = {role: usages.get(role) or named.get(role, "") for role in _ROLES.values()}
    return AttributeTable(columns, {role: name for role, name in roles.items() if name})


def _read_dbf(path: str, layer: str) -> dict[str, list[Any]]:
    """Older GDAL does not look for this file itself."""
    if not os.path.isfile(path):
        return {}
    dataset = checked(partial(unreadable, layer), gdal.OpenEx, path, gdal.OF_VECTOR)
    if dataset is None:
        return {}
    table = dataset.GetLayer()
    names = [as_text(field.name) for field in table.schema]
    rows = [[feature.GetField(col) for col in range(len(names))] for feature in table]
    return {
        name: [as_text(cell) if isinstance(cell, (str, bytes)) else cell for cell in cells]
        for name, cells in zip(names, zip(*rows))
    }
