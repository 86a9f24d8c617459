"""Where a tool's outputs go: checked before any work, drafted, and delivered together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
)

from ...algorithms import Result, Runner, UnwritableOutput
from ...algorithms.frontend import (
    Categories,
    Legend,
    Marks,
    Patches,
    Ramp,
    Staging,
    also_an_input,
    driver_for,
    tr,
    unwritable,
    used_twice,
)
from ..compat import wkt_of
from ..inputs.inputs import Inputs
from .sidecars import save_style
from .styles import Styler, apply_style, raster_qml, vector_qml
from .table_files import TableFile
from .tables import Base, Layer

_FEATURES_BETWEEN_CHECKS = 1024


class Destinations(ExitStack):
    """Index it by name for the path at which a job writes a file, or `None` if it is not wanted."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        inputs: Inputs,
        runner: Runner,
    ) -> None:
        super().__init__()
        self._algorithm, self._parameters, self._context, self._runner = (
            algorithm,
            parameters,
            context,
            runner,
        )
        self._drafts: dict[str, Path] = {}
        self._tables: dict[str, TableFile | None] = {}
        self._delivered: dict[str, str] = {}
        self._qml: dict[str, str] = {}
        # Features that the table of that name extends.
        self.bases: dict[str, Base | None] = {}
        with ExitStack() as opening:
            self._staging = opening.enter_context(Staging(inputs.files()))
            for definition in algorithm.destinationParameterDefinitions():
                if definition.type() == "sink":
                    self._claim_table(definition, inputs)
                else:
                    self._claim_file(definition)
            self._staging.check_companions()
            self.enter_context(opening.pop_all())

    def __contains__(self, name: str) -> bool:
        return name in self._drafts or name in self._tables

    def __getitem__(self, name: str) -> Path | None:
        return self._drafts.get(name)

    def write(self, result: Result) -> None:
        """Add the styles and the tables to what the job has written."""
        for name, draft in self._drafts.items():
            if isinstance(style := result.styles.get(name.lower()), (Legend, Ramp, Patches)):
                self._qml[name] = raster_qml(style)
                self._draft_style(name, draft, Path(self._delivered[name]), result)
        # Files can be taken back, and so go before layers in memory or in a database server.
        for name, file in sorted(self._tables.items(), key=lambda item: item[1] is None):
            table = result.table(name.lower())
            layer = Layer(table, self.bases.get(name))
            if isinstance(style := result.styles.get(name.lower()), (Ramp, Marks, Categories)):
                self._qml[name] = vector_qml(style, bool(table.shapes and table.shapes.points))
            if file:
                file.write(
                    layer,
                    self._checked(layer.features(file.runs_formulas)),
                    self._qml.get(name, ""),
                )
                if name in self._qml and not file.is_database:
                    self._draft_style(name, file.draft, file.path, result)
            else:
                self._delivered[name] = self._write_to_sink(name, layer)
        self._runner.check()

    def announce(self, result: Result) -> dict[str, str]:
        """Where each output is, once all are delivered. Layers to be loaded get their style."""
        for name, file in self._tables.items():
            if file:
                self._delivered[name] = file.source
                self._load_if_asked(name, self._delivered[name])
        for name, qml in self._qml.items():
            if self._context.willLoadLayerOnCompletion(self._delivered[name]):
                details = self._context.layerToLoadOnCompletionDetails(self._delivered[name])
                details.setPostProcessor(Styler(qml))
                title = getattr(result.styles[name.lower()], "title", "")
                if (
                    title
                    and details.name == self._algorithm.parameterDefinition(name).description()
                ):
                    details.name = title
        return self._delivered

    def _draft_style(self, name: str, draft: Path, target: Path, result: Result) -> None:
        if not save_style(self._qml[name], draft, target.resolve(), self._staging.claimed):
            result.warnings.append(
                tr(
                    "No style is saved beside “{name}”. It shares its stem with another dataset, "
                    "and QGIS gives both one .qml file. For a saved style, choose another name.",
                    name=target.name,
                )
            )

    def _claim_file(self, definition: Any) -> None:
        name, is_raster = definition.name(), definition.type() == "rasterDestination"
        resolve = (
            self._algorithm.parameterAsOutputLayer
            if is_raster
            else self._algorithm.parameterAsFileOutput
        )
        # Only once: a temporary destination gives a new path each time.
        path = self._written(name) and resolve(self._parameters, name, self._context)
        if not path:
            return
        if is_raster:
            driver_for(Path(path))
        elif Path(path).suffix.lower() not in (
            endings := re.findall(r"\.\w+", definition.fileFilter())
        ):
            raise UnwritableOutput(
                tr(
                    "“{name}” cannot be written in that format. End its name in {format}.",
                    name=Path(path).name,
                    format=endings[0],
                )
            )
        self._drafts[name], self._delivered[name] = self._staging.draft(path), path

    def _claim_table(self, definition: Any, inputs: Inputs) -> None:
        name = definition.name()
        given, destination = self._parameters.get(name), self._written(name)
        if not destination:
            return
        appended = isinstance(given, QgsProcessingOutputLayerDefinition) and given.useRemapping()
        in_provider = re.match(r"(?!ogr:)\w\w+:", destination)
        if appended or in_provider or destination == QgsProcessing.TEMPORARY_OUTPUT:
            self._tables[name] = None
            return
        file = TableFile(destination, definition.dataType(), self._staging)
        if any(
            other and (other.path, other.layer.casefold()) == (file.path, file.layer.casefold())
            for other in self._tables.values()
        ):
            raise used_twice(destination)
        if any(origin.may_be(file.path, file.layer) for origin in inputs.origins):
            raise also_an_input(destination)
        if file.is_in_degrees and not any(wkt_of(layer.crs) for layer in inputs.layers.values()):
            raise UnwritableOutput(
                tr(
                    "“{name}” must hold longitudes and latitudes, and the maps have no CRS. Set "
                    "their CRS, or end its name in .gpkg.",
                    name=file.path.name,
                )
            )
        self._tables[name] = file

    def _written(self, name: str) -> str:
        """The destination as text; blank if the output is not wanted."""
        given = self._parameters.get(name)
        if isinstance(given, QgsProcessingOutputLayerDefinition):
            given = given.sink
        if isinstance(given, QgsProperty):
            given = given.valueAsString(self._context.expressionContext())[0]
        return str(given) if given else ""

    def _write_to_sink(self, name: str, layer: Layer) -> str:
        sink, identifier = self._algorithm.parameterAsSink(
            self._parameters, name, self._context, layer.fields, layer.geometry_type, layer.crs
        )
        features = self._checked(layer.features())
        if not all(
            sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert) for feature in features
        ):
            raise unwritable(name, sink.lastError())
        sink.flushBuffer()
        if name in self._qml and (held := self._context.temporaryLayerStore().mapLayer(identifier)):
            apply_style(held, self._qml[name])
        return identifier

    def _load_if_asked(self, name: str, source: str) -> None:
        given = self._parameters[name]
        if isinstance(given, QgsProcessingOutputLayerDefinition) and given.destinationProject:
            title = given.destinationName or self._algorithm.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(
                title, given.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
            )
            self._context.addLayerToLoadOnCompletion(source, details)

    def _checked(self, features: Iterator[QgsFeature]) -> Iterator[QgsFeature]:
        for count, feature in enumerate(features):
            if count % _FEATURES_BETWEEN_CHECKS == 0:
                self._runner.check()
            yield feature
