"""What a layer offers to a drop-down: the value to store, by its caption."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsMapLayer, QgsRasterLayer, QgsVectorLayer

from ..inputs.rasters import raster_class_fields


def field_choices(layer: QgsMapLayer) -> dict[str, Any]:
    """A vector layer's fields, or the columns of a raster's attribute table."""
    names = layer.fields().names() if isinstance(layer, QgsVectorLayer) else []
    names = raster_class_fields(layer) if isinstance(layer, QgsRasterLayer) else names
    return {name: name for name in names}


def band_choices(layer: QgsMapLayer) -> dict[str, Any]:
    count = layer.bandCount() if isinstance(layer, QgsRasterLayer) else 0
    return {layer.bandName(band): band for band in range(1, count + 1) if count > 1}
