"""Where a tool's outputs go: checked before any work, drafted, and delivered together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)

from ...algorithms import Result, Runner, UnwritableOutput
from ...algorithms.frontend import (
    Draft,
    Staging,
    Undo,
    also_an_input,
    driver_for,
    same_name,
    tr,
    unwritable,
    writing,
    wrong_ending,
)
from ..compat import wkt_of
from ..inputs.inputs import Inputs
from .formats import table_formats
from .geopackage import GeoPackage, bad_layer_name
from .loaded_layers import LoadedLayers, Replaced
from .loading import ResultLayer, load_on_completion, maps_title
from .sidecars import save_style
from .styles import apply_style, raster_qml, vector_qml
from .table_files import split_destination, write_file
from .tables import Base, Layer

_FEATURES_BETWEEN_CHECKS = 1024


@dataclass
class _Output:
    """An output that was asked for. One without a `draft` is a layer in memory or on a server.

    `source` is what QGIS opens. `driver` is OGR's, and `table` its name in a `geopackage`.
    """

    definition: Any
    source: str = ""
    draft: Draft | None = None
    driver: str = ""
    geopackage: GeoPackage | None = None
    table: str = ""
    qml: str = ""

    @property
    def name(self) -> str:
        return self.definition.name()

    @property
    def is_table(self) -> bool:
        return self.definition.type() == "sink"


class Destinations(ExitStack):
    """Index it by name for the path at which a job writes a file, or `None` if it is not wanted.

    A result has the table and the style of an output under that name in lower case.
    """

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        inputs: Inputs,
        loaded: LoadedLayers,
        runner: Runner,
    ) -> None:
        super().__init__()
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self._loaded, self._runner = loaded, runner
        self._outputs: dict[str, _Output] = {}
        self._geopackages: list[GeoPackage] = []
        # Features that the table of that name extends.
        self.bases: dict[str, Base | None] = {}
        with ExitStack() as opening:
            self._staging = opening.enter_context(Staging(inputs.files()))
            for definition in algorithm.destinationParameterDefinitions():
                if destination := self._as_text(definition.name()):
                    output = self._outputs[definition.name()] = _Output(definition)
                    if output.is_table:
                        self._claim_table(output, destination, inputs)
                    else:
                        self._claim_file(output, destination)
            self._staging.check_projection_files()
            with loaded.released(self._replaced(), runner, replace=False):
                self._staging.check_replaceable()
            self.enter_context(opening.pop_all())

    def __contains__(self, name: str) -> bool:
        return name in self._outputs

    def __getitem__(self, name: str) -> Draft | None:
        return self._outputs[name].draft if name in self else None

    def deliver(self, result: Result) -> dict[str, str]:
        """Add the tables and styles to what the job wrote, and put it all in place.

        Returns where each output is, without those that the job did not make.
        """
        self._outputs = {name: each for name, each in self._outputs.items() if _made(each, result)}
        sinks = []
        for output in self._outputs.values():
            style: Any = result.styles.get(output.name.lower())
            if not output.is_table:
                output.qml = raster_qml(style) if style else ""
            else:
                layer = Layer(result.table(output.name.lower()), self.bases.get(output.name))
                output.qml = vector_qml(style, layer.has_points) if style else ""
                if not output.draft:
                    sinks.append((output, layer))
                elif output.geopackage:
                    output.source = output.geopackage.source(output.table)
                    features = self._checked(layer.features())
                    output.geopackage.write(output.table, layer, features, output.qml)
                else:
                    features = self._checked(layer.features(as_text=output.driver == "CSV"))
                    write_file(output.draft.path, output.driver, layer, features)
            if output.qml and output.draft and not output.geopackage:
                result.warnings.extend(save_style(output.qml, output.draft, self._staging))
        self._move_into_place(sinks)
        self._load(result)
        return {name: output.source for name, output in self._outputs.items()}

    def _move_into_place(self, sinks: list[tuple[_Output, Layer]]) -> None:
        """In the order of what is hardest to take back: a server's table cannot be at all."""
        for output, layer in sinks:
            if self._is_in_memory(output):
                self._write_to_sink(output, layer, [])
        remote = [partial(self._write_to_sink, *each) for each in sinks if not each[0].source]
        files = sorted(self._geopackages, key=GeoPackage.size)
        merges = [partial(each.deliver, is_last=each is files[-1] and not remote) for each in files]
        self._runner.check()
        with self._loaded.released(self._replaced(), self._runner, replace=True):
            self._staging.deliver(*merges, *remote)

    def _claim_file(self, output: _Output, destination: str) -> None:
        where = {output.name: destination}, output.name, self._context
        if output.definition.type() == "rasterDestination":
            output.source = self._algorithm.parameterAsOutputLayer(*where)
            driver_for(Path(output.source))
        else:
            output.source = self._algorithm.parameterAsFileOutput(*where)
            endings = re.findall(r"\.\w+", output.definition.fileFilter())
            if Path(output.source).suffix.lower() not in endings:
                raise wrong_ending(output.source, endings)
        is_temporary = destination == QgsProcessing.TEMPORARY_OUTPUT
        output.draft = replace(self._staging.draft(output.source), is_temporary=is_temporary)

    def _claim_table(self, output: _Output, destination: str, inputs: Inputs) -> None:
        given = self._parameters[output.name]
        appended = isinstance(given, QgsProcessingOutputLayerDefinition) and given.useRemapping()
        if appended or self._is_in_memory(output) or re.match(r"(?!ogr:)\w\w+:", destination):
            return
        path, table = split_destination(destination)
        formats = table_formats(output.definition.dataType())
        output.driver = formats.get(path.suffix.lower(), "")
        if not output.driver:
            raise wrong_ending(path, formats)
        if output.driver in ("GPX", "KML"):
            _require_crs(path, inputs)
        if output.driver != "GPKG":
            if table:
                raise bad_layer_name(path, table, tr("only a GeoPackage keeps several layers"))
            output.draft = self._staging.draft(path)
            output.source = (
                f"{output.draft.target}{'|layername=waypoints' * (output.driver == 'GPX')}"
            )
            return
        if not table:
            self._staging.check_not_read(path)
        file = output.geopackage = self._geopackage(path)
        output.draft, output.table = file.draft, file.claim(table)
        if any(origin.may_be(file.path, output.table) for origin in inputs.origins):
            raise also_an_input(destination)

    def _geopackage(self, path: Path) -> GeoPackage:
        file = next((each for each in self._geopackages if same_name(each.path, path)), None)
        if not file:
            self._geopackages.append(file := GeoPackage(self._staging.spare_draft(path)))
        return file

    def _replaced(self) -> list[Replaced]:
        return [
            Replaced(path, output.table, output.source, output.qml)
            for output in self._outputs.values()
            if output.draft
            for path in output.draft.replaces()
        ]

    def _as_text(self, name: str) -> str:
        """The destination; blank if the output is not wanted."""
        given = self._parameters.get(name)
        if isinstance(given, QgsProcessingOutputLayerDefinition):
            given = given.sink
        if isinstance(given, QgsProperty):
            given = given.valueAsString(self._context.expressionContext())[0]
        return str(given) if given else ""

    def _is_in_memory(self, output: _Output) -> bool:
        return self._as_text(output.name).startswith((QgsProcessing.TEMPORARY_OUTPUT, "memory:"))

    def _write_to_sink(self, output: _Output, layer: Layer, _: Undo) -> None:
        title = output.definition.description()
        with writing(title):
            sink, output.source = self._algorithm.parameterAsSink(
                self._parameters,
                output.name,
                self._context,
                layer.fields,
                layer.geometry_type,
                layer.crs,
            )
            features, fast = self._checked(layer.features()), QgsFeatureSink.Flag.FastInsert
            if not (all(sink.addFeature(each, fast) for each in features) and sink.flushBuffer()):
                raise unwritable(title, sink.lastError())
        if output.qml and (held := self._context.temporaryLayerStore().mapLayer(output.source)):
            apply_style(held, output.qml)

    def _load(self, result: Result) -> None:
        layers = [
            ResultLayer(
                name,
                given,
                self._loaded.reloaded.get(output.source, output.source),
                getattr(result.styles.get(name.lower()), "title", "")
                or output.definition.description(),
                output.qml,
                is_raster=not output.is_table,
                is_new=output.source not in self._loaded.reloaded,
            )
            for name, output in self._outputs.items()
            if isinstance(given := self._parameters[name], QgsProcessingOutputLayerDefinition)
            and given.destinationProject
            and output.definition.type() != "fileDestination"
        ]
        tool = self._algorithm.displayName()
        load_on_completion(layers, tool, maps_title(result), self._loaded.groups, self._context)

    def _checked(self, features: Iterator[QgsFeature]) -> Iterator[QgsFeature]:
        for count, feature in enumerate(features):
            if count % _FEATURES_BETWEEN_CHECKS == 0:
                self._runner.check()
            yield feature


def _made(output: _Output, result: Result) -> bool:
    if output.is_table:
        return output.name.lower() in {*result.tables, "summary"}
    return bool(output.draft and output.draft.path.exists())


def _require_crs(path: Path, inputs: Inputs) -> None:
    if not any(wkt_of(layer.crs) for layer in inputs.layers.values()):
        raise UnwritableOutput(
            tr(
                "“{name}” must hold longitudes and latitudes, and the maps have no CRS. Set their "
                "CRS, or end its name in .gpkg.",
                name=path.name,
            )
        )
