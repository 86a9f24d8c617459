"""From a parameter's value to its layer."""

from __future__ import annotations

import itertools
import os
import re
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
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...algorithms import MapAgreementError, UnreadableInput, UnsuitableInput
from ...algorithms.frontend import Operations, comma_list, shareable, tr
from ..compat import wkt_of
from .rasters import RasterSnapshot
from .vectors import DELIMITED, VectorSnapshot

LAYER_TYPES = ("layer", "raster", "vector", "source")
# Left to itself, QGIS opens these as a mesh or a table, or not at all.
_ARRAY_SOURCE = re.compile(r"(?is)(NETCDF|HDF4_\w+|HDF5|ZARR|GPKG):.+|.+\.(nc4?|hdf5?|he?5)")


def is_delimited_file(value: object) -> bool:
    """Whether it is the path of a class table that the engine reads itself."""
    is_text = isinstance(value, str) and Path(value).suffix.lower() in (*DELIMITED, ".clr")
    return is_text and os.path.isfile(str(value))


def opens(definition: Any, given: Any, context: QgsProcessingContext) -> bool:
    if isinstance(given, (list, tuple)):
        return all(opens(definition, each, context) for each in given)
    if isinstance(given, QgsMapLayer) and not given.isValid():
        return False
    if _is_array_source(definition, given):
        # Once loaded, it passes QGIS's own check too.
        if _array_layer(given, context):
            return True
        if _subdatasets(given):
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
    layer = _array_layer(given, context) if _is_array_source(definition, given) else None
    if layer is None:
        layer = find.get(definition.type(), algorithm.parameterAsVectorLayer)(named, name, context)
    if layer is None and not given and definition.flags() & definition.Flag.FlagOptional:
        return None
    return _snapshot_of(layer, definition, given, context, feedback)


def snapshots(
    definition: Any, given: Any, context: QgsProcessingContext, feedback: QgsProcessingFeedback
) -> Iterator[RasterSnapshot | VectorSnapshot]:
    """Of a parameter that takes several layers. QGIS alone would skip those that do not open."""
    for each in given if isinstance(given, (list, tuple)) else [given]:
        array = _array_layer(each, context) if _is_array_source(definition, each) else None
        find = QgsProcessingParameters.parameterAsLayerList
        for layer in [array] if array else find(definition, each, context) or [None]:
            yield _snapshot_of(layer, definition, layer or each, context, feedback)


def _is_array_source(definition: Any, given: object) -> bool:
    takes_rasters = definition.type() in ("layer", "raster", "multilayer")
    return takes_rasters and isinstance(given, str) and bool(_ARRAY_SOURCE.fullmatch(given))


def _array_layer(source: Any, context: QgsProcessingContext) -> QgsRasterLayer | None:
    """A netCDF file or a subdataset as a raster, which the context then keeps."""
    kind = QgsProcessingUtils.LayerHint.Raster
    layer = QgsProcessingUtils.mapLayerFromString(source, context, False, kind)
    if layer is None:
        layer = QgsRasterLayer(source, shareable(source), "gdal")
        if not layer.isValid():
            return None
        context.temporaryLayerStore().addMapLayer(layer)
    return layer


def _subdatasets(source: str) -> list[str]:
    rasters = QgsProviderRegistry.instance().providerMetadata("gdal").querySublayers(source)
    return [shareable(each.uri()) for each in rasters] if len(rasters) > 1 else []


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
    return VectorSnapshot(layer, definition, given, context, title, feedback)


def unopened(definition: Any, given: Any) -> MapAgreementError:
    if _is_array_source(definition, given) and (rasters := _subdatasets(given)):
        return UnsuitableInput(
            tr(
                "{title}: “{layer}” holds several rasters. Add one to the project, or give it with "
                "the file's whole path: {rasters}.",
                title=definition.description(),
                layer=shareable(given),
                rasters=comma_list(rasters),
            )
        )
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
