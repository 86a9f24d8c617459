"""A QGIS vector layer as plain polygons, points or a class table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...algorithms import (
    Cancelled,
    ClassTable,
    Polygons,
    class_table_from_rows,
    read_class_table,
)
from ...algorithms.frontend import (
    ClassStyle,
    as_value,
    find_field,
    not_a_map,
    tr,
    unreadable,
    watched,
)
from ..compat import attribute_value, wkt_of
from .origins import origins

DELIMITED = (".csv", ".tsv", ".txt")
_FEATURES_BETWEEN_CHECKS = 1024


class VectorSnapshot:
    """Taken on the layer's thread, and usable on any. `source` honours filters and selections."""

    def __init__(
        self,
        layer: QgsVectorLayer,
        source: QgsProcessingFeatureSource,
        name: str,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.source, self.name, self.crs, self._feedback = source, name, layer.crs(), feedback
        self.geometry_type, self._filter = layer.geometryType(), layer.subsetString()
        is_extended = layer.fields().names() != layer.dataProvider().fields().names()
        self._is_as_saved = not (self._filter or layer.isModified() or is_extended)
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        self.path: str = parts.get("path") or ""
        self.origins = [*origins(layer)]
        self._styled_field, self._class_styles = _renderer_styles(layer.renderer())

    def polygons(
        self, field: str = "", features: Iterable[QgsFeature] | None = None, **options: Any
    ) -> Polygons:
        """`features` are this layer's, where the caller has read them already."""
        kinds = QgsWkbTypes.GeometryType
        if self.geometry_type not in (kinds.PolygonGeometry, kinds.UnknownGeometry):
            raise not_a_map(self.name)
        names = self.source.fields().names()
        field = field and find_field(field, names, self.name)
        index = names.index(field) if field else -1
        geometries, values = [], []
        for feature in features or self.features([index] if field else []):
            geometries.append(feature.geometry().asWkb().data())
            if field:
                values.append(feature[index])
        if not set(map(type, values)) <= {int, float, str}:
            values = [*map(attribute_value, values)]
        return Polygons.from_wkb(
            geometries,
            values if field else None,
            name=self.name,
            crs=wkt_of(self.crs),
            class_styles=self.styles_of(field),
            path=self.path,
            field=field,
            fields=tuple(names),
            filter=self._filter,
            **options,
        )

    def class_table(self) -> ClassTable:
        # QGIS drops columns under a title row, so delimited files are read as they are.
        if self._is_as_saved and Path(self.path).suffix.lower() in DELIMITED:
            return read_class_table(self.path)
        names = self.source.fields().names()
        header = [] if all(re.fullmatch(r"Field\d+", name) for name in names) else [names]
        rows = (
            [*map(attribute_value, feature.attributes())]
            for feature in self.features(geometry=False)
        )
        return class_table_from_rows([*header, *rows], self.name, self.path)

    def features(
        self, attributes: list[int] | None = None, geometry: bool = True
    ) -> Iterator[QgsFeature]:
        """One `QgsFeature`, filled anew each time: copy it to keep it."""
        request = QgsFeatureRequest()
        if attributes is not None:
            request.setSubsetOfAttributes(attributes)
        if not geometry:
            request.setFlags(QgsFeatureRequest.Flag.NoGeometry)
        feature, fetch = QgsFeature(), self.source.getFeatures(request).nextFeature
        with watched(partial(unreadable, self.name)):
            while not self._feedback.isCanceled():
                for _ in range(_FEATURES_BETWEEN_CHECKS):
                    if not fetch(feature):
                        return
                    yield feature
            raise Cancelled(tr("Cancelled."))

    def styles_of(self, field: str) -> dict[Any, ClassStyle]:
        return self._class_styles if field == self._styled_field else {}


def _renderer_styles(renderer: Any) -> tuple[str, dict[Any, ClassStyle]]:
    """The field by which the style draws, and its label and colour for each value."""
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return "", {}
    class_styles = {}
    for category in renderer.categories():
        values = category.value()
        for value in values if isinstance(values, list) else [values]:
            class_styles[as_value(attribute_value(value))] = ClassStyle(
                category.label(), category.symbol().color().name()
            )
    class_styles.pop(None, None)
    return renderer.classAttribute().strip('"'), class_styles
