"""A labelled sample as tools take it: its parameters, and a QGIS layer as points."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from qgis.core import QgsProcessingParameterField

from ...algorithms import ClassTable, Points, read_points
from ...algorithms.frontend import NoPositions, Source, points_from_rows, sample_fields, tr
from .. import parameters as declare
from ..compat import attribute_value, wkt_of
from .inputs import Inputs
from .layers import is_delimited_file
from .vectors import VectorSnapshot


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
        "FIELD",
        tr("Class field of the points"),
        sample_fields.REFERENCE,
        "POINTS",
        optional=optional,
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
    return "POINTS" in inputs.layers or "POINTS" in inputs.table_files


def sample_of(inputs: Inputs) -> tuple[Points, Source | None]:
    """The points and any layer of strata, as `sample_parameters` declares them."""
    field = inputs["FIELD"] or sample_fields.REFERENCE
    classes = inputs.class_table("REFERENCE_CLASSES")
    points = (
        _layer_points(inputs.layers["POINTS"], field, classes)
        if "POINTS" in inputs.layers
        else read_points(inputs.table_files["POINTS"], field, classes=classes)
    )
    return points, inputs.source("STRATA", inputs["STRATA_FIELD"])


def _layer_points(layer: VectorSnapshot, field: str, classes: ClassTable | None) -> Points:
    rows, shapes = [layer.source.fields().names()], []
    for feature in layer.features():
        rows.append([*map(attribute_value, feature.attributes())])
        shapes.append(feature.geometry().asWkb().data())
    crs = wkt_of(layer.crs) if any(shapes) else ""
    try:
        points = points_from_rows(
            rows, field, shapes, crs=crs, name=layer.name, path=layer.path, classes=classes
        )
    except NoPositions:
        if not is_delimited_file(layer.path):
            raise
        # QGIS drops the columns under a title row, and garbles UTF-16.
        return read_points(layer.path, field, name=layer.name, classes=classes)
    return replace(points, class_styles=layer.styles_of(points.field))
