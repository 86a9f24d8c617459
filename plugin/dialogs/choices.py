"""What a layer offers to a drop-down: the value to store, by its caption."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsMapLayer, QgsRasterLayer, QgsVectorLayer


def field_choices(layer: QgsMapLayer) -> dict[str, Any]:
    names = layer.fields().names() if isinstance(layer, QgsVectorLayer) else []
    return {name: name for name in names}


def band_choices(layer: QgsMapLayer) -> dict[str, Any]:
    count = layer.bandCount() if isinstance(layer, QgsRasterLayer) else 0
    return {layer.bandName(band): band for band in range(1, count + 1) if count > 1}
