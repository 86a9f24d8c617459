"""A layer of sample points, as it is labelled one point at a time."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsGeometry,
    QgsProcessingUtils,
    QgsRectangle,
    QgsValueMapFieldFormatter,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...algorithms import UnwritableOutput
from ...algorithms.frontend import as_value, in_order, tr
from ...algorithms.frontend import sample_fields as fields
from .runs import rows_of


class Choice(NamedTuple):
    """A class that a point can be given. `value` is what is stored."""

    value: str
    label: str
    color: str


def is_sample(layer: Any) -> bool:
    return (
        isinstance(layer, QgsVectorLayer)
        and layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry
        and layer.dataProvider().fields().lookupField(fields.REFERENCE) >= 0
    )


def is_temporary(layer: Any) -> bool:
    folder = Path(QgsProcessingUtils.tempFolder())
    return layer.providerType() == "memory" or folder in Path(layer.source()).parents


class Sample:
    """`points` are the feature ids, in the order in which they were drawn."""

    def __init__(self, layer: Any) -> None:
        self.layer = layer
        rows = {
            point: {name.lower(): value for name, value in row.items()}
            for point, row in rows_of(layer).items()
        }
        numbers = {point: as_value(row.get(fields.ID)) for point, row in rows.items()}
        place = {
            number: index for index, number in enumerate(in_order({*numbers.values()} - {None}))
        }
        self.points = sorted(rows, key=lambda point: place.get(numbers[point], len(place)))
        self.labels = {point: _text(row[fields.REFERENCE]) for point, row in rows.items()}
        self._rows = rows

    @property
    def labelled(self) -> int:
        return sum(map(bool, self.labels.values()))

    def next_unlabelled(self, after: int) -> int | None:
        """The index of the next such point. Past the end it goes on with the skipped ones."""
        count = len(self.points)
        indices = ((after + step) % count for step in range(1, count + 1))
        return next((index for index in indices if not self.labels[self.points[index]]), None)

    def choices(self) -> list[Choice]:
        """The classes of the attribute form, or else the strata; and all labels that are in use."""
        names = self._form_classes() or {
            _text(row[fields.STRATUM]): _text(row.get(fields.STRATUM_NAME))
            for row in sorted(self._rows.values(), key=lambda row: str(row.get(fields.STRATUM)))
            if row.get(fields.STRATUM) not in (None, fields.WHOLE_MAP)
        }
        used = in_order(as_value(label) for label in self.labels.values() if label)
        names |= {str(value): "" for value in used if str(value) not in names}
        colors, renderer = {}, self.layer.renderer()
        if isinstance(renderer, QgsCategorizedSymbolRenderer):
            colors = {_text(c.value()): c.symbol().color().name() for c in renderer.categories()}
        return [
            Choice(value, name or value, colors.get(value, "")) for value, name in names.items()
        ]

    def value_for(self, text: str) -> str:
        """What to store for a class that the user has typed, by its name or its value."""
        known = (c.value for c in self.choices() if as_value(text) in map(as_value, c[:2]))
        return next(known, _text(text))

    def cell(self, point: int) -> QgsGeometry:
        """The outline of the point's cell, or the point itself where that is not known."""
        geometry = self.layer.getFeature(point).geometry()
        size: list[Any] = [
            self._rows[point].get(name) for name in (fields.CELL_WIDTH, fields.CELL_HEIGHT)
        ]
        if geometry.isNull() or not all(size):
            return geometry
        centre = geometry.boundingBox().center()
        return QgsGeometry.fromRect(QgsRectangle.fromCenterAndSize(centre, *map(float, size)))

    def set_label(self, point: int, value: str) -> None:
        """Write it to the file at once, past QGIS's edit buffer, which a crash would lose."""
        layer, provider = self.layer, self.layer.dataProvider()
        if layer.isModified():
            raise self._not_saved(tr("It has unsaved edits. Save or discard them first."))
        index = provider.fields().lookupField(fields.REFERENCE)
        is_numeric = provider.fields().at(index).isNumeric()
        stored = as_value(value) if is_numeric else value or None
        if is_numeric and isinstance(stored, str):
            raise self._not_saved(tr("Its field “reference” holds numbers. Give a class's number."))
        provider.clearErrors()
        is_written = provider.changeAttributeValues({point: {index: stored}})
        if not is_written or provider.hasErrors():
            raise self._not_saved(
                tr("Check that its file exists, is not read-only and is not open elsewhere.")
            )
        self.labels[point] = value
        layer.triggerRepaint()

    def _not_saved(self, cause: str) -> UnwritableOutput:
        problem = tr("The label was not saved in “{layer}”.", layer=self.layer.name())
        return UnwritableOutput(f"{problem} {cause}")

    def _form_classes(self) -> dict[str, str]:
        setup = self.layer.editorWidgetSetup(self.layer.fields().lookupField(fields.REFERENCE))
        entries = setup.config().get("map", [])
        return {
            _text(value): label
            for entry in (entries if isinstance(entries, list) else [entries])
            for label, value in entry.items()
            if value != QgsValueMapFieldFormatter.NULL_VALUE
        }


def _text(value: object) -> str:
    plain = as_value(value)
    return "" if plain is None else str(plain)
