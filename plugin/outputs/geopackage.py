"""The tables that go into one GeoPackage. Its other layers stay as they are."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from qgis.core import QgsFeature, QgsProviderRegistry

from ...algorithms import MapAgreementError, UnwritableOutput
from ...algorithms.frontend import (
    Draft,
    Undo,
    check_writable,
    in_use,
    tr,
    unwritable,
    used_twice,
    writing,
)
from .merging import STYLE_NAME, STYLES, merge
from .table_files import write_layer
from .tables import Layer

_RESERVED = re.compile(rf"(?i)\W|gpkg|sqlite_|rtree_|ogr_empty_table$|{STYLES}$")
_VECTOR_LAYERS = (
    "SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes', 'aspatial')"
)
_PATIENCE_SECONDS = 5
# SQLite's result codes, which Python names from 3.11 on.
_BUSY, _LOCKED = 5, 6


class GeoPackage:
    """The tables are written to `draft`, which becomes the file or is merged into it."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.path = draft, draft.target
        self._tables: list[str] = []
        self._unnamed = ""
        self._parts, self._layers = self._contents() if self.size() else (set(), set())

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def claim(self, name: str) -> str:
        """The name of a new table: `name`, or if that is blank the file's."""
        if name and _RESERVED.match(name):
            raise bad_layer_name(self.path, name, tr("a GeoPackage does not allow that name"))
        if not name:
            name = self._unnamed = "table_" * bool(_RESERVED.match(self.path.stem)) + self.path.stem
        if name.casefold() in self._parts - self._layers:
            cause = tr("a raster or another part of the file has that name")
            raise bad_layer_name(self.path, name, cause)
        if name.casefold() in map(str.casefold, self._tables):
            raise used_twice(self.path)
        self._tables.append(name)
        return name

    def source(self, table: str) -> str:
        """What QGIS opens, once all tables are claimed. It is a plain path if that is enough."""
        layers = {*self._layers, *map(str.casefold, self._tables)} - {STYLES}
        is_plain = layers == {table.casefold()} and self._unnamed == table
        return str(self.path) if is_plain else f"{self.path}|layername={table}"

    def write(self, name: str, layer: Layer, features: Iterable[QgsFeature], qml: str) -> None:
        """The style goes inside as the layer's default, since a .qml would style every layer."""
        options = [f"FID={layer.key('fid')}", f"GEOMETRY_NAME={layer.unused_name('geom')}"]
        with writing(self.path):
            write_layer(str(self.draft.path), "GPKG", name, layer, features, options)
            ogr = QgsProviderRegistry.instance().providerMetadata("ogr")
            source = f"{self.draft.path}|layername={name}"
            if qml and not ogr.saveStyle(source, qml, "", STYLE_NAME, STYLE_NAME, "", True, ""):
                raise unwritable(self.path, tr("its style cannot be stored"))

    def deliver(self, undo: Undo, is_last: bool) -> None:
        """A merge is one transaction. Unless it `is_last`, a copy of the file can take it back."""
        if not self.size():
            self.draft.move_into_place(undo)
        elif self.draft.path.exists():
            copy = self.draft.earlier / self.path.name
            if not is_last:
                self._copy(self.path, copy)
            self._merge()
            if not is_last:
                undo.append(partial(self._copy, copy, self.path))

    def _merge(self) -> None:
        try:
            with writing(self.path), closing(self._connect(self.path)) as database:
                merge(self.draft.path, database)
        except UnwritableOutput:
            # After a disk error, SQLite leaves the rollback to the next reader that may write.
            with suppress(sqlite3.Error), closing(self._connect(self.path)) as database:
                database.execute(_VECTOR_LAYERS)
            raise

    def _contents(self) -> tuple[set[str], set[str]]:
        """The names of all its tables, indexes and so on, and of its vector layers."""
        check_writable(self.path)
        with writing(self.path), closing(self._connect(self.path)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                raise in_use(self.path) if "locked" in str(error) else error from None
            parts = database.execute("SELECT name FROM sqlite_master").fetchall()
            layers = database.execute(_VECTOR_LAYERS).fetchall()
        return {name.casefold() for (name,) in parts}, {name.casefold() for (name,) in layers}

    def _connect(self, path: Path) -> sqlite3.Connection:
        with writing(self.path):
            return sqlite3.connect(path, timeout=_PATIENCE_SECONDS)

    def _copy(self, source: Path, target: Path) -> None:
        """With SQLite's own backup, which is safe while others have either file open."""

        def give_up_if_locked(status: int, *_: int) -> None:
            if status in (_BUSY, _LOCKED):
                raise in_use(self.path)

        with writing(self.path):
            target.parent.mkdir(exist_ok=True)
            with closing(self._connect(source)) as old, closing(self._connect(target)) as new:
                old.backup(new, progress=give_up_if_locked)


def bad_layer_name(path: Path, layer: str, cause: str) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "The layer “{layer}” cannot be written into “{name}”: {cause}. Choose another file or "
            "layer name.",
            layer=layer,
            name=path.name,
            cause=cause,
        )
    )
