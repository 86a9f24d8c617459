"""The files and tables that a layer is read from, directly or through other layers."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsMapLayer,
    QgsProject,
    QgsProviderRegistry,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVirtualLayerDefinition,
)
from qgis.PyQt.QtCore import QUrl

from ...algorithms.frontend import files_behind


class Origin(NamedTuple):
    """`table` is blank for any of the file's vector tables, and `None` for a raster."""

    path: str
    table: str | None

    def may_be(self, database: Path, table: str) -> bool:
        same_name = self.table is not None and self.table.casefold() in ("", table.casefold())
        return same_name and Path(self.path).resolve() == database


def origins(layer: QgsMapLayer, seen: frozenset[str] = frozenset()) -> Iterator[Origin]:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path = parts.get("path")
    if path and isinstance(layer, QgsVectorLayer):
        yield Origin(path, _table(layer, parts))
        yield from (Origin(file, "") for file in files_behind([path]) - {path})
    elif path:
        yield Origin(path, None)  # `Staging` finds a mosaic's tiles, off the main thread.
    for other in _feeding(layer):
        if other is not None and other.id() not in seen:
            yield from origins(other, seen | {layer.id()})


def _table(layer: QgsVectorLayer, parts: dict[str, Any]) -> str:
    if layer.subsetString().lstrip().lower().startswith("select"):
        return ""
    is_geopackage = layer.providerType() == "ogr" and Path(parts["path"]).suffix.lower() == ".gpkg"
    if parts.get("layerName") or not is_geopackage:
        return parts.get("layerName") or ""
    tables = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(parts["path"])
    return next((t.name() for t in tables if t.layerNumber() == (parts.get("layerId") or 0)), "")


def _feeding(layer: QgsMapLayer) -> Iterator[QgsMapLayer | None]:
    project = layer.project() or QgsProject.instance()
    yield from (project.mapLayer(each.layerId()) for each in layer.dependencies())
    if isinstance(layer, QgsVectorLayer):
        yield from (join.joinLayer() for join in layer.vectorJoins())
    if layer.providerType() == "virtualraster":
        recipe, _ = QgsRasterDataProvider.decodeVirtualRasterProviderUri(layer.source())
        yield from (QgsRasterLayer(each.uri, "", each.provider) for each in recipe.rInputLayers)
    elif layer.providerType() == "virtual":
        query = QgsVirtualLayerDefinition.fromUrl(QUrl.fromEncoded(layer.source().encode()))
        for each in query.sourceLayers():
            if not each.isReferenced():
                yield QgsVectorLayer(each.source(), "", each.provider())
