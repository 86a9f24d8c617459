"""Why an output cannot be written, and a context that notices when it is not."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from osgeo import gdal

from ..core.errors import MapAgreementError, UnwritableOutput
from ..core.language import tr
from ..io.gdal_calls import quietly
from ..io.paths import FilePath

# GDAL logs these and carries on: for a CRS that has no WKT 1, and for some accents in a name.
_HARMLESS = ("PROJ: ", "Cannot find table ")


@contextmanager
def writing(path: FilePath) -> Iterator[None]:
    """Turns any failure of the system, GDAL or SQLite into a message that names `path`.

    GDAL only logs those that happen as it closes a file, so close it within the context.
    """
    causes: list[str] = []

    def listen(level: int, _: int, message: str) -> None:
        if level >= gdal.CE_Failure and not message.startswith(_HARMLESS):
            causes.append(message)

    with quietly():
        gdal.PushErrorHandler(listen)
        try:
            yield
        except (OSError, RuntimeError, sqlite3.Error) as error:
            causes.append(getattr(error, "strerror", None) or str(error))
        finally:
            gdal.PopErrorHandler()
    if causes:
        raise unwritable(path, causes[0])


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


def unwritable(path: FilePath, cause: str) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” cannot be written ({cause}). Check that the disk has room and that no other "
            "program has the file open, or choose another path.",
            name=os.path.basename(path),
            cause=cause.strip(),
        )
    )


def wrong_ending(path: FilePath, endings: Iterable[str]) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” cannot be written in that format. End its name in one of {formats}.",
            name=os.path.basename(path),
            formats=", ".join(endings),
        )
    )


def in_use(path: FilePath) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” is open in another program, or in a script. Close it there, or choose "
            "another path.",
            name=os.path.basename(path),
        )
    )


def read_only(path: FilePath) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” is read-only. Allow changes to it, or choose another path.",
            name=os.path.basename(path),
        )
    )


def also_an_input(path: FilePath) -> MapAgreementError:
    return UnwritableOutput(
        tr("The output “{path}” is also an input. Choose another path.", path=os.fspath(path))
    )


def used_twice(path: FilePath) -> MapAgreementError:
    return UnwritableOutput(
        tr("Two outputs have the path “{path}”. Give each its own.", path=os.fspath(path))
    )
