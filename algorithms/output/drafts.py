"""A new file on its way to its destination, and the way back."""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .failures import in_use, read_only, writing
from .related_files import sidecars

# For each change that has been made, in order, a call that takes it back.
Undo = list[Callable[[], object]]

_ATTEMPTS, _PAUSE_SECONDS = 10, 0.1


@dataclass(frozen=True)
class Draft:
    """Stands for `path`, where the file that is to become `target` is written.

    `path` has the name of `target` and a folder to itself. Any other file there moves with it.
    A file that `is_temporary` is for this QGIS alone, and need not suit other programs.
    """

    path: Path
    target: Path
    is_temporary: bool = False

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def earlier(self) -> Path:
        """The folder for the files that it replaces, until all outputs are in place."""
        return self.path.parent.with_name(f"earlier-{self.path.parent.name}")

    def replaces(self) -> list[Path]:
        """The files of the dataset that is now at `target`."""
        return [*filter(Path.is_file, [self.target]), *sidecars(self.target)]

    def check_replaceable(self) -> None:
        for path in self.replaces():
            check_writable(path)
            with writing(path):
                try:
                    move(path, path)  # Windows refuses this while the file is open.
                except PermissionError:
                    raise in_use(path) from None

    def move_into_place(self, undo: Undo) -> None:
        """Nothing happens if the file was never written."""
        if not self.path.exists():
            return
        with writing(self.target):
            moves = {new: self.target.with_name(new.name) for new in self.path.parent.iterdir()}
            for new, place in moves.items():
                if place.is_file():
                    _prepare_to_replace(new, place)
            self.earlier.mkdir()
            for old in (*self.replaces(), *moves.values()):
                if old.is_file():
                    move(old, self.earlier / old.name)
                    undo.append(partial(move, self.earlier / old.name, old))
            for new, place in moves.items():
                move(new, place)
                undo.append(partial(move, place, new))


def check_writable(path: Path) -> None:
    if not (os.access(path, os.W_OK) and path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP)):
        raise read_only(path)


def move(source: Path, destination: Path) -> None:
    """On Windows, a virus scanner or a map being drawn may hold a file for a moment."""
    for _ in range(_ATTEMPTS):
        with suppress(PermissionError):
            return os.replace(source, destination)
        time.sleep(_PAUSE_SECONDS)
    return os.replace(source, destination)


def _prepare_to_replace(new: Path, old: Path) -> None:
    # A network drive may report a full disk only now, and a power cut must not cost both files.
    with new.open("rb+") as file:
        os.fsync(file)
    with suppress(OSError):  # Not every drive has permissions.
        shutil.copymode(old, new)
