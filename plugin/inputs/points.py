"""A QGIS vector layer as sample points."""

from __future__ import annotations

import math

from qgis.core import QgsWkbTypes

from ...algorithms import ClassTable, Points, UnsuitableInput
from ...algorithms.frontend import find_field, tr
from ..compat import attribute_value, wkt_of
from .vectors import VectorSnapshot


def points_of(layer: VectorSnapshot, field: str, classes: ClassTable | None) -> Points:
    if layer.geometry_type != QgsWkbTypes.GeometryType.PointGeometry:
        raise UnsuitableInput(
            tr("“{layer}” does not hold points. Use a point layer.", layer=layer.name)
        )
    field = find_field(field, layer.source.fields().names(), layer.name)
    rows = [
        (x, y, attribute_value(feature[field]))
        for feature in layer.features()
        for x, y in [(point.x(), point.y()) for point in feature.geometry().vertices()]
        or [(math.nan, math.nan)]
    ]
    x, y, values = zip(*rows) if rows else ((), (), ())
    return Points(
        x,
        y,
        values,
        wkt_of(layer.crs),
        classes,
        layer.name,
        layer.styles_of(field),
        layer.path,
        field,
    )
