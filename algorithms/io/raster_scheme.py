"""What a raster band's values stand for, by its style, attribute table and class table."""

from __future__ import annotations

from functools import cache
from typing import Any, cast

import numpy as np

from ..classes.categorical import Categorical, rounded
from ..classes.class_table import ClassTable, Rule
from ..classes.legends import by_value
from ..classes.patterns import Range, is_name
from ..classes.scheme import ClassScheme, FeatureScheme, LayerKind
from ..classes.values import (
    ClassStyle,
    ClassStyles,
    Entry,
    Gap,
    Value,
    combine_styles,
    field_values,
)
from ..core.counting import distinct
from ..core.errors import UnsuitableInput
from ..core.language import tr
from .attribute_table import AttributeTable
from .paths import find_field
from .reader import RasterFile


def raster_scheme(file: RasterFile, nodata: str = "") -> ClassScheme:
    """`nodata` lists more values that are empty. A class field needs an attribute table."""
    source = file.source
    found = cache(lambda: distinct(rounded(file.sample([source.band]).astype(float))))
    shown, *stored = file.class_styles()
    if any(isinstance(key, Range) for key in shown):
        shown = by_value(shown, found()) or {}
    table = source.classes
    if table and table.is_legend and not table.only_names:
        table = _as_plain_legend(table, found()) or table

    options: dict[str, Any] = {"table": table, "empty": source.empty, "nodata": nodata}
    if attributes := source.field and file.attribute_table():
        column = find_field(source.field, list(attributes.columns), source.name)
        styles = combine_styles(shown, *stored)
        scheme: ClassScheme = ColumnScheme(source.name, attributes, column, styles, **options)
    else:
        scheme = ClassScheme(source.name, LayerKind.RASTER, [shown, *stored], **options)
    if file.bands - bool(file.alpha) > 1 and not source.shared:
        scheme.notes.append(
            tr("Band {band} of “{layer}” is read.", band=source.band, layer=source.name)
        )
    return scheme


def _as_plain_legend(table: ClassTable, found: np.ndarray) -> ClassTable | None:
    """A legend of ranges as one of single values, if that is all that each range holds."""
    styles = by_value({rule.pattern: rule.style for rule in table.rules}, found) or {}
    rules = [Rule(str(value), value, value, style) for value, style in styles.items()]
    plain = ClassTable(table.name, rules, table.path, is_legend=True)
    return plain if rules and plain.only_names else None


class ColumnScheme(FeatureScheme):
    """The scheme of a raster whose classes are in a column of its attribute table.

    The rows are its features. Class table, names and nodata all speak of the column's values.
    """

    def __init__(
        self,
        name: str,
        attributes: AttributeTable,
        column: str,
        styles: ClassStyles,
        **options: Any,
    ) -> None:
        values, cells = attributes.values, attributes.columns[column]
        own = _column_styles(cells, [styles.get(value, ClassStyle()) for value in values])
        super().__init__(name, LayerKind.RASTER, own, cells, **options)
        self._column = column
        self._of_cell = {value: self.entries[code] for value, code in zip(values, self.codes)}

    @property
    def recodes(self) -> bool:
        return True

    def class_of_cell(self, value: Value) -> Entry:
        if value in self._of_cell:
            return self._of_cell[value]
        if self.nodata.patterns and self.nodata(cast(int, value)):
            return Gap.EMPTY
        raise UnsuitableInput(
            tr(
                "“{layer}” holds the value {value}, which has no row in its attribute table, and "
                "so no “{field}”. List it as nodata, or leave the class field blank.",
                layer=self.name,
                value=value,
                field=self._column,
            )
        )

    def threshold(self, values: np.ndarray) -> Categorical:
        return Categorical.filled(values.shape, Gap.EMPTY)

    def empty_ranges(self) -> list[Range]:
        return []


def _column_styles(cells: list[Any], styles: list[ClassStyle]) -> dict[Any, ClassStyle]:
    """The style of each row, for its cell in the column.

    A column that groups rows, or holds names itself, takes their colours alone.
    """
    values = field_values(cells)
    rows = [(values[cell], style) for cell, style in zip(cells, styles) if values[cell] is not None]
    is_one_each = len({(value, style.label) for value, style in rows}) == len(dict(rows))
    return {
        value: style if is_one_each and not is_name(value) else style._replace(label="")
        for value, style in reversed(rows)
    }
