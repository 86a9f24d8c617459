"""A list that may outgrow memory."""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

_MOST_BYTES_IN_MEMORY = 2**24


class Spool(Sequence[Any]):
    """Items that are added in batches, and quick to read in order.

    Once they are many, they lie in a nameless file in `folder`, which goes when the spool does.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        place = os.fspath(folder) if folder else None
        self._file = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY, dir=place)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts, self._offsets = [0], [0]
        self._read: tuple[int, list[Any]] = -1, []

    def extend(self, batch: list[Any]) -> None:
        self._file.seek(self._offsets[-1])
        pickle.dump(batch, self._file)
        self._starts.append(len(self) + len(batch))
        self._offsets.append(self._file.tell())

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        position = range(len(self))[index]
        if isinstance(position, range):
            return [self[each] for each in position]
        batch = bisect_right(self._starts, position) - 1
        if batch != self._read[0]:
            self._file.seek(self._offsets[batch])
            self._read = batch, pickle.load(self._file)
        return self._read[1][position - self._starts[batch]]

    def __reduce__(self) -> tuple[type, tuple[list[Any]]]:
        return list, (list(self),)
