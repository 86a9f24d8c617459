"""A result table as QGIS fields and features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from qgis.core import QgsCoordinateReferenceSystem, QgsFeature, QgsFields, QgsGeometry, QgsWkbTypes

from ...algorithms import Table
from ...algorithms.frontend import to_spreadsheet_text
from ..compat import new_field


class Base(NamedTuple):
    """Features that a table's rows extend, one to one."""

    source: Any
    features: Sequence[QgsFeature]


class Layer:
    """A table as QGIS sees it."""

    def __init__(self, table: Table, base: Base | None) -> None:
        self._table, self._base = table, base
        self.fields, self.geometry_type, self.crs = (
            QgsFields(),
            QgsWkbTypes.Type.NoGeometry,
            QgsCoordinateReferenceSystem(),
        )
        if base:
            self.geometry_type, self.crs = base.source.wkbType(), base.source.sourceCrs()
            taken = {*table.columns, *map(str.casefold, base.source.fields().names())}
            for field in base.source.fields():
                # The scores keep their names, also on a layer that has been scored before.
                if field.name().casefold() in table.columns:
                    while field.name().casefold() in taken:
                        field.setName(field.name() + "_in")
                self.fields.append(field)
        elif table.shapes:
            self.geometry_type = (
                QgsWkbTypes.Type.Point if table.shapes.points else QgsWkbTypes.Type.MultiPolygon
            )
            self.crs = QgsCoordinateReferenceSystem.fromWkt(table.shapes.crs)
        for name, kind in table.columns.items():
            self.fields.append(new_field(name, kind))

    @property
    def has_points(self) -> bool:
        return (
            QgsWkbTypes.geometryType(self.geometry_type) == QgsWkbTypes.GeometryType.PointGeometry
        )

    def unused_name(self, name: str) -> str:
        """`name`, lengthened until no field has it."""
        taken = set(map(str.casefold, self.fields.names()))
        while name in taken:
            name += "_"
        return name

    def key(self, name: str) -> str:
        """The field of that name if it can be a primary key, or else a name that no field has."""
        names = [each.casefold() for each in self.fields.names()]
        if name in names:
            values = [feature[names.index(name)] for feature in self.features()]
            if values and len({v for v in values if type(v) is int and v >= 0}) == len(values):
                return self.fields.names()[names.index(name)]
        return self.unused_name(name)

    def features(self, as_text: bool = False) -> Iterator[QgsFeature]:
        """`as_text` keeps a spreadsheet from running any text as a formula."""
        table = self._table
        for index, row in enumerate(table.rows):
            feature, values = QgsFeature(self.fields), list(row)
            if self._base:
                feature.setGeometry(self._base.features[index].geometry())
                values = self._base.features[index].attributes() + values
            elif table.shapes:
                geometry = QgsGeometry()
                geometry.fromWkb(table.shapes.wkb[index])
                feature.setGeometry(geometry)
            if as_text:
                values = [
                    to_spreadsheet_text(value) if isinstance(value, str) else value
                    for value in values
                ]
            feature.setAttributes(values)
            yield feature
