"""A QGIS vector layer as plain polygons, points or a class table."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameters,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...algorithms import (
    ClassTable,
    Polygons,
    Runner,
    class_table_from_rows,
    read_class_table,
)
from ...algorithms.frontend import (
    Batch,
    ClassStyle,
    VectorFile,
    field_values,
    find_field,
    not_a_map,
    read_rows,
    unreadable,
    watched,
)
from ..compat import attribute_value, thread_limit, wkt_of
from ..outputs.folders import temp_folder
from .origins import origins
from .vector_files import plain_file, with_all_folders

DELIMITED = (".csv", ".tsv", ".txt")
_FEATURES_BETWEEN_CHECKS = 1024
_CHECKS = QgsFeatureRequest.InvalidGeometryCheck


class VectorSnapshot:
    """Taken on the layer's thread, and usable on any. `source` honours filters and selections."""

    def __init__(
        self,
        layer: QgsVectorLayer,
        definition: Any,
        given: Any,
        context: QgsProcessingContext,
        name: str,
        feedback: QgsProcessingFeedback,
    ) -> None:
        """`given` is the value of the parameter `definition`, and led to `layer`."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        self.path: str = parts.get("path") or ""
        self.origins = [*origins(layer)]
        self._styled_field, self._class_styles = _renderer_styles(layer.renderer())
        check, is_whole = _choices(given, context)
        if (joined := with_all_folders(layer, definition, context)) is not layer:
            layer = given = joined
        self.source = QgsProcessingParameters.parameterAsSource(definition, given, context)
        # Rings that cross themselves are rasterized as GDAL does it, so they need no refusal.
        skips = check == _CHECKS.GeometrySkipInvalid
        self.source.setInvalidGeometryCheck(check if skips else _CHECKS.GeometryNoCheck)
        self.name, self.crs = name, layer.crs()
        self.geometry_type, self._filter = layer.geometryType(), layer.subsetString()
        self._saved_fields = layer.dataProvider().fields().names()
        is_extended = layer.fields().names() != self._saved_fields
        is_as_saved = not (self._filter or layer.isModified() or is_extended)
        self._is_delimited_file = is_as_saved and Path(self.path).suffix.lower() in DELIMITED
        self._file = plain_file(layer) if is_whole and not skips else None
        self._runner = Runner(
            threads=thread_limit(context),
            cancelled=feedback.isCanceled,
            temp_folder=temp_folder(context),
        )

    def polygons(
        self, field: str = "", features: Iterable[QgsFeature] | None = None, **options: Any
    ) -> Polygons:
        """`features` are this layer's, where the caller has read them already."""
        kinds = QgsWkbTypes.GeometryType
        if self.geometry_type not in (kinds.PolygonGeometry, kinds.UnknownGeometry):
            raise not_a_map(self.name)
        names = self.source.fields().names()
        field = field and find_field(field, names, self.name)
        in_bulk = self._in_bulk(field) if features is None else None
        return Polygons.from_batches(
            in_bulk or self._one_by_one(names.index(field) if field else None, features),
            bool(field),
            name=self.name,
            crs=wkt_of(self.crs),
            runner=self._runner,
            class_styles=self.styles_of(field),
            path=self.path,
            field=field,
            fields=tuple(names),
            filter=self._filter,
            **options,
        )

    def class_table(self) -> ClassTable:
        if self._is_delimited_file:
            return read_class_table(self.path)
        return class_table_from_rows(self.rows(), self.name, self.path)

    def rows(self, columns: int = 2) -> list[list[Any]]:
        """A table's cells, under its header if it has one."""
        # QGIS drops columns under a title row, so delimited files are read as they are.
        if self._is_delimited_file:
            return read_rows(self.path, columns)
        names = self.source.fields().names()
        header = [] if all(re.fullmatch(r"Field\d+", name) for name in names) else [names]
        rows = (
            [*map(attribute_value, feature.attributes())]
            for feature in self.features(geometry=False)
        )
        return [*header, *rows]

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
            while True:
                self._runner.check()
                for _ in range(_FEATURES_BETWEEN_CHECKS):
                    if not fetch(feature):
                        return
                    yield feature

    def styles_of(self, field: str) -> dict[Any, ClassStyle]:
        return self._class_styles if field == self._styled_field else {}

    def _in_bulk(self, field: str) -> Iterator[Batch] | None:
        """The features straight from their file, if OGR can stream them."""
        if not self._file:
            return None
        file = VectorFile(self._file.path, self._file.layer, self.name, self._file.encoding)
        if (field and field not in self._saved_fields) or not file.streams(field):
            return None
        return file.batches(field, self._filter)

    def _one_by_one(
        self, column: int | None, features: Iterable[QgsFeature] | None
    ) -> Iterator[Batch]:
        rest = iter(features or self.features([] if column is None else [column]))
        while True:
            geometries, values = [], []
            for feature in itertools.islice(rest, _FEATURES_BETWEEN_CHECKS):
                geometries.append(feature.geometry().asWkb().data())
                if column is not None:
                    values.append(feature[column])
            if not geometries:
                return
            is_plain = set(map(type, values)) <= {int, float, str}
            yield geometries, values if is_plain else [*map(attribute_value, values)]


def _choices(given: Any, context: QgsProcessingContext) -> tuple[Any, bool]:
    """What is to be done with invalid geometries, and whether all features are wanted."""
    if not isinstance(given, QgsProcessingFeatureSourceDefinition):
        return context.invalidGeometryCheck(), True
    overrides = given.flags & given.Flag.FlagOverrideDefaultGeometryCheck
    expression = given.toVariant().get("filter")  # From QGIS 3.32.
    is_part = given.selectedFeaturesOnly or given.featureLimit >= 0 or expression
    return given.geometryCheck if overrides else context.invalidGeometryCheck(), not is_part


def _renderer_styles(renderer: Any) -> tuple[str, dict[Any, ClassStyle]]:
    """The field by which the style draws, and its label and colour for each value."""
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return "", {}
    styles = {}
    for category in renderer.categories():
        values = category.value()
        for value in values if isinstance(values, list) else [values]:
            style = ClassStyle(category.label(), category.symbol().color().name())
            styles[attribute_value(value)] = style
    class_styles = {value: styles[cell] for cell, value in field_values(styles).items()}
    class_styles.pop(None, None)
    return renderer.classAttribute().strip('"'), class_styles
