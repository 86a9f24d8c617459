"""Outputs are written beside their destination, and moved into place only when all are whole."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ..core.errors import UnwritableOutput
from ..core.language import tr
from ..io.paths import FilePath
from .failures import also_an_input, unwritable, used_twice
from .related_files import files_behind

# Files that describe an earlier output at the same path, by what follows its name or its stem.
_AFTER_NAME = (".aux.xml", ".ovr", ".msk", ".vat.dbf")
_AFTER_STEM = {".shp": (".prj", ".qix", ".sbn", ".sbx"), ".asc": (".prj",), ".csv": (".csvt",)}
_WITH_PROJECTION_FILE = {".shp", ".asc", ".sdat", ".bil", ".bip", ".bsq", ".flt"}


class Staging:
    """A context in which files are drafted. Leaving it by an exception leaves no trace."""

    def __init__(self, inputs: Iterable[FilePath] = ()) -> None:
        self._inputs = files_behind(inputs)
        self.claimed: set[Path] = set()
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
        if target in self.claimed:
            raise used_twice(destination)
        if target.is_dir():
            raise unwritable(destination, tr("it is a folder"))
        self.claimed.add(target)
        draft = self.folder_beside(target) / target.name
        self._deliveries.append(partial(_move, draft, target))
        return draft

    def check_companions(self) -> None:
        """Once all is claimed: the files that come with an output must be nobody else's."""
        for target in self.claimed:
            kind = target.suffix.lower()
            if kind == ".shp":
                self.check_not_read(target.with_suffix(".dbf"))
            if kind in _WITH_PROJECTION_FILE and target.with_suffix(".prj").exists():
                others = set(map(target.with_suffix, _WITH_PROJECTION_FILE - {kind})) - self.claimed
                if other := min(filter(Path.exists, others), default=None):
                    raise UnwritableOutput(
                        tr(
                            "“{name}” would replace the projection file of “{other}”. Choose "
                            "another name.",
                            name=target.name,
                            other=other.name,
                        )
                    )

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
        raise UnwritableOutput(
            tr(
                "{what} would take about {size:,.1f} GB, and its disk has {free:,.1f} GB free. "
                "Make room, choose another disk, or ask for less with a study area or larger "
                "cells.",
                what=what,
                size=size / 1e9,
                free=free / 1e9,
            )
        )
