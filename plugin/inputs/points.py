"""A labelled sample as tools take it: its parameters, and a QGIS layer as points."""

from __future__ import annotations

import math
from collections.abc import Iterator

from qgis.core import QgsGeometry, QgsProcessingParameterField, QgsWkbTypes

from ...algorithms import Points, UnsuitableInput
from ...algorithms.frontend import Source, find_field, tr
from .. import parameters as declare
from ..compat import attribute_value, wkt_of
from .inputs import Inputs
from .vectors import VectorSnapshot

_KINDS = QgsWkbTypes.GeometryType


def sample_parameters(optional: bool = False) -> Iterator[declare.Parameter]:
    """POINTS, FIELD, STRATA and STRATA_FIELD. The tool must also declare REFERENCE_CLASSES."""
    yield declare.features(
        "POINTS",
        tr("Sample points"),
        declare.ROWS,
        tr(
            "Points, polygon plots, which are read at their centre, or a table with longitude and "
            "latitude columns."
        ),
        optional,
    )
    yield QgsProcessingParameterField(
        "FIELD", tr("Class field of the points"), "reference", "POINTS", optional=optional
    )
    yield declare.map_layer(
        "STRATA",
        tr("Strata of the sample"),
        tr(
            "The raster or polygons on which the points were stratified. Points from “Design a "
            "sample” need none."
        ),
        optional=True,
    )
    yield declare.class_field("STRATA_FIELD", tr("Field of polygon strata"), "STRATA")


def has_sample(inputs: Inputs) -> bool:
    """Whether the optional POINTS were given."""
    return "POINTS" in inputs.layers


def sample_of(inputs: Inputs) -> tuple[Points, Source | None]:
    """The points and any layer of strata, as `sample_parameters` declares them."""
    layer, classes = inputs.layers["POINTS"], inputs.class_table("REFERENCE_CLASSES")
    names = layer.source.fields().names()
    field = find_field(inputs["FIELD"] or "reference", names, layer.name)
    rows = [
        (x, y, *map(attribute_value, feature.attributes()))
        for feature in layer.features()
        for x, y in _positions(feature.geometry(), layer)
    ]
    x, y, *columns = zip(*rows) if rows else [()] * (2 + len(names))
    attributes = dict(zip(names, columns))
    points = Points(
        x,
        y,
        attributes[field],
        wkt_of(layer.crs),
        classes,
        layer.name,
        layer.styles_of(field),
        layer.path,
        field,
        attributes,
    )
    return points, inputs.source("STRATA", inputs["STRATA_FIELD"])


def _positions(geometry: QgsGeometry, layer: VectorSnapshot) -> list[tuple[float, float]]:
    if geometry.type() == _KINDS.LineGeometry:
        raise UnsuitableInput(
            tr("“{layer}” holds lines. Use points, or polygon plots.", layer=layer.name)
        )
    points = geometry.centroid() if geometry.type() == _KINDS.PolygonGeometry else geometry
    return [(point.x(), point.y()) for point in points.vertices()] or [(math.nan, math.nan)]
