"""Outputs are written beside their destination, and moved into place only when all are whole."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from osgeo import gdal

from ..core.errors import MapAgreementError
from ..core.language import tr
from .gdal_calls import checked
from .sources import FilePath

# Files that describe an earlier output at the same path, by what follows its name or its stem.
_AFTER_NAME = (".aux.xml", ".ovr", ".msk", ".vat.dbf")
_AFTER_STEM = {".shp": (".prj", ".qix", ".sbn", ".sbx"), ".asc": (".prj",), ".csv": (".csvt",)}


class Staging:
    """A context in which files are drafted. Leaving it by an exception leaves no trace."""

    def __init__(self, inputs: Iterable[FilePath] = ()) -> None:
        self._inputs = files_behind(inputs)
        self._claimed: set[Path] = set()
        self._folders: list[Path] = []
        self._deliveries: list[Callable[[], None]] = []

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            for deliver in self._deliveries if failure is None else ():
                deliver()
        finally:
            for folder in self._folders:
                shutil.rmtree(folder, ignore_errors=True)

    def draft(self, destination: FilePath) -> Path:
        """Where to write a file. Whatever else is written beside it moves with it."""
        target = Path(destination).resolve()
        self.check_not_read(target)
        _check_projection_is_free(target)
        if target in self._claimed:
            raise used_twice(destination)
        if target.is_dir():
            raise unwritable(destination, tr("it is a folder"))
        self._claimed.add(target)
        draft = self.folder_beside(target) / target.name
        self._deliveries.append(partial(_move, draft, target))
        return draft

    def check_not_read(self, target: Path) -> None:
        if target.is_file() and any(map(target.samefile, self._inputs)):
            raise also_an_input(target)

    def before_moving(self, deliver: Callable[[], None]) -> None:
        """Add a delivery that is more than a move. It may fail, so it goes first."""
        self._deliveries.insert(0, deliver)

    def folder_beside(self, target: Path) -> Path:
        try:
            if target.parts[1].startswith("vsi") and not Path(*target.parts[:2]).exists():
                raise OSError(tr("it is not on a disk"))
            # Not mkdtemp: on Windows, files would keep that folder's private permissions.
            self._folders.append(target.with_name(f".draft-{uuid.uuid4().hex[:8]}"))
            self._folders[-1].mkdir(parents=True)
        except OSError as error:
            raise unwritable(target, error.strerror or str(error)) from error
        return self._folders[-1]


def files_behind(paths: Iterable[FilePath]) -> set[str]:
    """The paths that are files and, to any depth, the files that the VRTs among them read."""
    found: set[str] = set()
    waiting = [os.fspath(path) for path in paths]
    for path in waiting:
        if path not in found and os.path.isfile(path):
            found.add(path)
            # One that does not open is reported by whoever reads it.
            with suppress(LookupError):
                if path.lower().endswith(".vrt"):
                    files = checked(
                        LookupError, gdal.OpenEx, path, gdal.OF_VERBOSE_ERROR
                    ).GetFileList()
                    waiting += map(os.path.normpath, files or ())
    return found


def _check_projection_is_free(target: Path) -> None:
    other = {".shp": ".asc", ".asc": ".shp"}.get(target.suffix.lower())
    if other and all(target.with_suffix(ending).exists() for ending in (other, ".prj")):
        raise MapAgreementError(
            tr(
                "“{name}” would replace the projection file of “{other}”. Choose another name.",
                name=target.name,
                other=target.with_suffix(other).name,
            )
        )


def _move(draft: Path, target: Path) -> None:
    if not draft.exists():
        return
    stale = [target.with_name(target.name + ending) for ending in _AFTER_NAME]
    stale += map(target.with_suffix, _AFTER_STEM.get(target.suffix.lower(), ()))
    try:
        os.replace(draft, target)
        for path in stale:
            path.unlink(missing_ok=True)
        for sidecar in draft.parent.iterdir():
            os.replace(sidecar, target.with_name(sidecar.name))
    except OSError as error:
        raise unwritable(target, error.strerror or str(error)) from error


def require_space(folder: Path, size: float, what: str) -> None:
    """Refuse at once what would fill the disk."""
    free = shutil.disk_usage(folder).free
    if size > free:
        raise MapAgreementError(
            tr(
                "{what} would take about {size:,.1f} GB, and its disk has {free:,.1f} GB free. "
                "Make room, choose another disk, or ask for less with a study area or larger "
                "cells.",
                what=what,
                size=size / 1e9,
                free=free / 1e9,
            )
        )


def unwritable(path: FilePath, cause: str) -> MapAgreementError:
    return MapAgreementError(
        tr(
            "“{name}” cannot be written ({cause}). Check that the disk has room and that no other "
            "program has the file open, or choose another path.",
            name=os.path.basename(path),
            cause=cause.strip(),
        )
    )


def also_an_input(path: FilePath) -> MapAgreementError:
    return MapAgreementError(
        tr("The output “{path}” is also an input. Choose another path.", path=os.fspath(path))
    )


def used_twice(path: FilePath) -> MapAgreementError:
    return MapAgreementError(
        tr("Two outputs have the path “{path}”. Give each its own.", path=os.fspath(path))
    )
