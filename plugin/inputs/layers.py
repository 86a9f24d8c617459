"""From a parameter's value to its layer."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameters,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...algorithms import MapAgreementError, UnreadableInput
from ...algorithms.frontend import Operations, shareable, tr
from ..compat import wkt_of
from .rasters import RasterSnapshot
from .vectors import DELIMITED, VectorSnapshot

LAYER_TYPES = ("layer", "raster", "vector", "source")


def is_delimited_file(value: object) -> bool:
    return (
        isinstance(value, str) and Path(value).suffix.lower() in DELIMITED and os.path.isfile(value)
    )


def opens(definition: Any, given: Any, context: QgsProcessingContext) -> bool:
    if isinstance(given, QgsMapLayer) and not given.isValid():
        return False
    return definition.checkValueIsAcceptable(given, context)


def snapshot(
    algorithm: QgsProcessingAlgorithm,
    definition: Any,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
) -> RasterSnapshot | VectorSnapshot | None:
    name, given = definition.name(), parameters.get(definition.name())
    named = {
        name: given.source if isinstance(given, QgsProcessingFeatureSourceDefinition) else given
    }
    find = {"layer": algorithm.parameterAsLayer, "raster": algorithm.parameterAsRasterLayer}
    layer = find.get(definition.type(), algorithm.parameterAsVectorLayer)(named, name, context)
    if layer is None and not given and definition.flags() & definition.Flag.FlagOptional:
        return None
    return _snapshot_of(layer, definition, given, context, feedback)


def snapshots(
    definition: Any, given: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
) -> Iterator[RasterSnapshot | VectorSnapshot]:
    """Of a parameter that takes several layers. QGIS alone would skip those that do not open."""
    for each in given if isinstance(given, (list, tuple)) else [given]:
        for layer in QgsProcessingParameters.parameterAsLayerList(definition, each, context) or [
            None
        ]:
            yield _snapshot_of(layer, definition, layer or each, context, feedback)


def _snapshot_of(
    layer: Any,
    definition: Any,
    given: Any,
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
) -> RasterSnapshot | VectorSnapshot:
    if not isinstance(layer, (QgsRasterLayer, QgsVectorLayer)) or not layer.isValid():
        raise unopened(definition, given)
    title = _prepared(layer, context)
    if isinstance(layer, QgsRasterLayer):
        return RasterSnapshot(layer, title)
    source = QgsProcessingParameters.parameterAsSource(definition, given, context)
    return VectorSnapshot(layer, source, title, feedback)


def unopened(definition: Any, given: object) -> MapAgreementError:
    return UnreadableInput(
        tr(
            "{title}: “{layer}” cannot be opened, or is the wrong kind of layer. Check that its "
            "file exists and is not truncated or damaged.",
            title=definition.description(),
            layer=given.name() if isinstance(given, QgsMapLayer) else shareable(str(given or "")),
        )
    )


def _prepared(layer: QgsMapLayer, context: QgsProcessingContext) -> str:
    """The layer's name. One that came as a path first gets the style that opening it would give."""
    path = Path(layer.source().partition("|")[0])
    if context.temporaryLayerStore().mapLayer(layer.id()) and os.path.isfile(path):
        if path.with_suffix(".qml").is_file():
            layer.loadDefaultStyle()
        return path.name
    return layer.name() or shareable(str(path))


def chosen_operations(systems: list[Any], context: QgsProcessingContext) -> Operations:
    """The datum transforms that the project has for the layers' CRSs."""
    chosen = context.transformContext()
    return {
        (wkt_of(source), wkt_of(target)): operation
        for source, target in itertools.permutations(systems, 2)
        if (operation := chosen.calculateCoordinateOperation(source, target))
        and not chosen.mustReverseCoordinateOperation(source, target)
    }
