"""Vector layers that OGR reads better than QGIS does: plain files, and KML with folders."""

from __future__ import annotations

import codecs
from typing import Any, NamedTuple

from qgis.core import QgsProcessing, QgsProcessingContext, QgsProviderRegistry, QgsVectorLayer

from ...algorithms.frontend import all_folders

_SHAPEFILE = "ESRI Shapefile"
_PLAIN_FORMATS = ("GPKG", _SHAPEFILE, "FlatGeobuf", "OpenFileGDB")
_PLAIN_PARTS = {"path", "layerName", "layerId", "subset"}


class PlainFile(NamedTuple):
    """Where OGR finds the features of a layer. Only a Shapefile has an `encoding`."""

    path: str
    layer: int | str
    encoding: str


def plain_file(layer: QgsVectorLayer) -> PlainFile | None:
    """`None` unless the layer is a file's table as it was saved, with at most a plain filter."""
    parts, condition = _parts(layer), layer.subsetString()
    if (
        layer.providerType() != "ogr"
        or layer.storageType() not in _PLAIN_FORMATS
        or layer.isEditable()
        or not set(parts) <= _PLAIN_PARTS
        or condition.lstrip().lower().startswith("select")
    ):
        return None
    encoding = ""
    if layer.storageType() == _SHAPEFILE:
        try:
            encoding = codecs.lookup(layer.dataProvider().encoding()).name
        except LookupError:  # Such as Qt's "System".
            return None
        if not condition.isascii():
            return None
    return PlainFile(parts["path"], parts.get("layerName") or parts.get("layerId", 0), encoding)


def with_all_folders(
    layer: QgsVectorLayer, definition: Any, context: QgsProcessingContext
) -> QgsVectorLayer:
    """Of a KML file that was given by its path, QGIS opens only the first folder."""
    parts = _parts(layer)
    is_by_path = context.temporaryLayerStore().mapLayer(layer.id()) and set(parts) == {"path"}
    if not is_by_path or not (source := all_folders(parts["path"])):
        return layer
    if QgsProcessing.SourceType.TypeVectorPolygon in definition.dataTypes():
        source += "|geometrytype=Polygon"
    return context.temporaryLayerStore().addMapLayer(QgsVectorLayer(source, layer.name(), "ogr"))


def _parts(layer: QgsVectorLayer) -> dict[str, Any]:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return {name: part for name, part in parts.items() if part}
