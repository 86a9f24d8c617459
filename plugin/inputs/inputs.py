"""A tool's parameters as the plain values that jobs take."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingUtils,
)

from ...algorithms import (
    ClassTable,
    MapSettings,
    Pair,
    Polygons,
    SlicSettings,
    read_class_table,
)
from ...algorithms.frontend import DISTANCES, Source, files_read, read_rows
from ..outputs.tables import Base
from ..parameters import is_table
from .layers import LAYER_TYPES, chosen_operations, is_delimited_file, snapshot, snapshots
from .rasters import RasterSnapshot
from .vectors import VectorSnapshot


class Inputs:
    """Index it by name for a number, text, switch or choice. Leaving it lets go of the layers.

    For a parameter of several layers, that gives the names that they have in `layers`.
    """

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self._feedback = feedback
        self._values: dict[str, Any] = {}
        self.table_files: dict[str, Any] = {}
        self.layers: dict[str, Any] = {}
        self._folder = Path(QgsProcessingUtils.tempFolder(), f"map-agreement-{id(self)}")
        for definition in algorithm.parameterDefinitions():
            name, given = definition.name(), parameters.get(definition.name())
            if is_table(definition) and is_delimited_file(given):
                self.table_files[name] = given
            elif definition.type() in LAYER_TYPES:
                if layer := snapshot(algorithm, definition, parameters, context, feedback):
                    self.layers[name] = layer
            elif definition.type() == "multilayer":
                found = enumerate(snapshots(definition, given, context, feedback))
                layers = {f"{name} {index}": layer for index, layer in found}
                self.layers |= layers
                self._values[name] = list(layers)
            elif not definition.isDestination():
                self._values[name] = _value(algorithm, definition, parameters, context)
        self.origins = [origin for layer in self.layers.values() for origin in layer.origins]
        self.operations = chosen_operations([layer.crs for layer in self.layers.values()], context)

    def __enter__(self) -> Inputs:
        return self

    def __exit__(self, *_: object) -> None:
        self.layers.clear()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def files(self) -> list[str]:
        """Every file that is read, and so must not be written."""
        rasters = [
            self.raster(name)
            for name, layer in self.layers.items()
            if isinstance(layer, RasterSnapshot) and layer.path
        ]
        tables = self.table_files.values()
        return [*files_read(rasters), *(origin.path for origin in self.origins), *tables]

    def raster(self, name: str, band: int = 0, **options: Any) -> Any:
        """A `Raster`, or `None` for an optional layer that was left out."""
        return (
            self.layers[name].raster(band, self._folder, self._feedback, **options)
            if name in self.layers
            else None
        )

    def polygons(self, name: str) -> Polygons | None:
        return self.layers[name].polygons() if name in self.layers else None

    def source(self, name: str, field: str = "", band: int = 0, **options: Any) -> Any:
        """A `Raster` or `Polygons`, whichever the layer is, or `None`."""
        layer = self.layers.get(name)
        return (
            layer.polygons(field, **options)
            if isinstance(layer, VectorSnapshot)
            else self.raster(name, band, field=field, **options)
        )

    def regions(self, name: str) -> tuple[Source, Base | None]:
        """Zones or segments and, for polygons, the features to which their scores are added."""
        layer = self.layers[name]
        if not isinstance(layer, VectorSnapshot):
            return self.raster(name), None
        features = [*map(QgsFeature, layer.features())]
        return layer.polygons(features=features), Base(layer.source, features)

    def class_table(self, name: str) -> ClassTable | None:
        if name in self.table_files:
            return read_class_table(self.table_files[name])
        return self.layers[name].class_table() if name in self.layers else None

    def rows(self, name: str, columns: int) -> tuple[list[list[Any]], str] | None:
        """The cells and the name of a table that has at least so many columns, or `None`."""
        if path := self.table_files.get(name):
            return read_rows(path, columns), Path(path).name
        layer = self.layers.get(name)
        return (layer.rows(columns), layer.name) if layer else None

    def map(self, side: str, name: str = "") -> Any:
        """The map `side`, or the layer `name`, read as the side's field, band and so on say."""
        field, band, empty = (
            self._values.get(f"{side}_{each}") for each in ("FIELD", "BAND", "EMPTY")
        )
        classes = self.class_table(f"{side}_CLASSES")
        return self.source(
            name or side, field or "", band or 0, classes=classes, empty=empty or None
        )

    def map_settings(self) -> MapSettings:
        return MapSettings(
            area=self.polygons("AREA"),
            exclude=self.source("EXCLUDE"),
            grid=self["GRID"],
            majority=self["RESAMPLING"] == 1,
            cell_size=self["CELL_SIZE"] or None,
            operations=self.operations,
            nodata=self["NODATA"],
            legends=self["LEGENDS"],
            weight=self["WEIGHT"],
            extent=self["EXTENT"],
        )

    def pair(self) -> Pair:
        return Pair(self.map("REFERENCE"), self.map("PREDICTED"), **vars(self.map_settings()))

    def slic(self) -> SlicSettings:
        return SlicSettings(
            self["STEP"], self["COMPACTNESS"], self["ADAPTIVE"], list(DISTANCES)[self["DISTANCE"]]
        )


def _value(
    algorithm: QgsProcessingAlgorithm,
    definition: Any,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
) -> Any:
    """A number that was left out is 0."""
    where = parameters, definition.name(), context
    if definition.type() == "number":
        whole = definition.dataType() == type(definition).Type.Integer
        return algorithm.parameterAsInt(*where) if whole else algorithm.parameterAsDouble(*where)
    if definition.type() == "enum":
        return (
            algorithm.parameterAsEnums(*where)
            if definition.allowMultiple()
            else algorithm.parameterAsEnum(*where)
        )
    if definition.type() == "boolean":
        return algorithm.parameterAsBoolean(*where)
    given = parameters.get(definition.name())
    # QGIS would read a script's list, such as [7, 17], as no text at all.
    return (
        ",".join(map(str, given))
        if isinstance(given, (list, tuple))
        else algorithm.parameterAsString(*where).strip()
    )
