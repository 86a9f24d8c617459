"""Layers of the project whose files a run replaces.

Windows cannot replace an open file, so they let go of it for that moment, and then read it anew.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsApplication,
    QgsMapLayer,
    QgsMapLayerStyle,
    QgsProject,
    QgsProviderRegistry,
)
from qgis.PyQt.QtCore import QObject, QSignalBlocker, pyqtSignal, pyqtSlot

from ...algorithms import Runner, UnwritableOutput
from ...algorithms.frontend import same_file, tr
from ..inputs.origins import origins
from .styles import apply_style

_PATIENCE_SECONDS = 0.1


class Replaced(NamedTuple):
    """A file, or a `table` of it, with the `source` and the style that its successor has."""

    path: Path
    table: str
    source: str
    qml: str


class _Released(NamedTuple):
    layer_id: str
    source: str
    crs: Any
    style: QgsMapLayerStyle
    file: Replaced


class LoadedLayers:
    """Make it on the main thread. It can then be used on any."""

    def __init__(self, project: QgsProject) -> None:
        self._project = project
        # The id of the layer that now shows each new source.
        self.reloaded: dict[str, str] = {}
        self.groups = {group.name() for group in project.layerTreeRoot().findGroups(True)}
        decode = QgsProviderRegistry.instance().decodeUri
        self._paths = {
            layer_id: path
            for layer_id, layer in project.mapLayers().items()
            if (path := decode(layer.providerType(), layer.source()).get("path"))
        }

    @contextmanager
    def released(self, files: Sequence[Replaced], runner: Runner, replace: bool) -> Iterator[None]:
        """With `replace`, the layers get the new styles if the context ends well."""
        matches = self._matches(files)
        released = matches and _on_main_thread(partial(self._release, matches), runner.check)
        is_replaced = False
        try:
            yield
            is_replaced = replace
        finally:
            if released:
                _on_main_thread(partial(self._reload, released, is_replaced))

    def _matches(self, files: Sequence[Replaced]) -> list[tuple[str, Replaced]]:
        return [
            (layer_id, file)
            for file in files
            if file.path.exists()
            for layer_id, path in self._paths.items()
            if same_file(file.path, path)
        ]

    def _release(self, matches: list[tuple[str, Replaced]]) -> list[_Released]:
        found = [(self._project.mapLayer(layer_id), file) for layer_id, file in matches]
        layers = [
            (layer, file) for layer, file in found if layer is not None and _shows(layer, file)
        ]
        for layer, file in layers:
            if layer.isEditable():
                raise UnwritableOutput(
                    tr(
                        "“{name}” cannot be replaced while the layer “{layer}” is being edited. "
                        "Stop editing it, or choose another path.",
                        name=file.path.name,
                        layer=layer.name(),
                    )
                )
        released = []
        for layer, file in layers:
            style = QgsMapLayerStyle()
            style.readFromLayer(layer)
            released.append(_Released(layer.id(), layer.source(), layer.crs(), style, file))
            # Unannounced, or an attribute table would open the file again, and lose its columns.
            with QSignalBlocker(layer):
                layer.reload()  # This closes the connections that QGIS keeps in a pool.
                layer.setDataSource("", layer.name(), layer.providerType())
        return released

    def _reload(self, released: list[_Released], is_replaced: bool) -> None:
        for layer_id, source, crs, style, file in released:
            if (layer := self._project.mapLayer(layer_id)) is None:
                continue
            if is_replaced:
                self.reloaded[file.source] = layer_id
                if file.table and "|layername=" not in source:  # It may no longer be the first.
                    source = source.replace(source.partition("|")[0], file.source, 1)
            layer.setDataSource(source, layer.name(), layer.providerType())
            if not is_replaced:
                layer.setCrs(crs)
                style.writeToLayer(layer)
            elif file.qml:
                # The old legend has the old shares, but the user may have worked on it.
                layer.styleManager().removeStyle(tr("Before the last run"))
                layer.styleManager().addStyle(tr("Before the last run"), style)
                apply_style(layer, file.qml)
            layer.triggerRepaint()


def _shows(layer: QgsMapLayer, file: Replaced) -> bool:
    origin = next(origins(layer), None)
    return bool(origin and (not file.table or origin.may_be(file.path, file.table)))


class _MainThread(QObject):
    asked = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.moveToThread(QgsApplication.instance().thread())
        self.asked.connect(self._call)

    @pyqtSlot(object, object)
    def _call(self, function: Callable[[], Any], future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)


def _on_main_thread(function: Callable[[], Any], check: Callable[[], None] = lambda: None) -> Any:
    """Until the main thread takes up the call, `check` may end the wait by raising."""
    future: Future[Any] = Future()
    main = _MainThread()
    main.asked.emit(function, future)
    while not wait([future], _PATIENCE_SECONDS).done:
        try:
            check()
        except Exception:
            if future.cancel():
                raise
    return future.result()
