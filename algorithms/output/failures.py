"""Why an output cannot be written, and a context that notices when it is not."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ..core.errors import MapAgreementError, UnwritableOutput
from ..core.language import tr
from ..io.gdal_calls import quietly, watched
from ..io.paths import FilePath


@contextmanager
def writing(path: FilePath) -> Iterator[None]:
    """Turns any failure of the system or of GDAL into a message that names `path`.

    GDAL only logs those that happen as it closes a file, so close it within the context.
    """
    try:
        with quietly(), watched(partial(unwritable, path)):
            yield
    except (OSError, RuntimeError) as error:
        raise unwritable(path, getattr(error, "strerror", None) or str(error)) from error


def unwritable(path: FilePath, cause: str) -> MapAgreementError:
    return UnwritableOutput(
        tr(
            "“{name}” cannot be written ({cause}). Check that the disk has room and that no other "
            "program has the file open, or choose another path.",
            name=os.path.basename(path),
            cause=cause.strip(),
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
