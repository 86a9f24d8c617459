"""All the rings of a layer, in memory or, if they are many, in a temporary file."""

from __future__ import annotations

import mmap
import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from ..core.errors import UnwritableOutput
from ..core.language import tr
from .ring_index import RingIndex
from .rings import Bounds, Rings

MOST_BYTES_IN_MEMORY = 2**24
_ALIGNMENT = 64


class _OnDisk(NamedTuple):
    """A pickle, and the bytes of the file that hold each of its arrays."""

    skeleton: bytes
    arrays: list[slice]


class RingStore:
    """Chunks of rings, each with an index of its own. No feature is split between two.

    The file is made in `folder`, and the system deletes it when the store or its process ends.
    """

    def __init__(
        self, chunks: Iterable[RingIndex], folder: str | os.PathLike[str] | None = None
    ) -> None:
        self._chunks: list[RingIndex | _OnDisk] = []
        self._file: IO[bytes] | None = None
        self.ring_count, size, boxes = 0, 0, []
        for index in chunks:
            if index.rings.x.size:
                boxes.append(index.bounds.total())
                self.ring_count += index.rings.features.size
                size += index.nbytes
                self._chunks.append(index)
            if size > MOST_BYTES_IN_MEMORY:
                self._chunks = [self._on_disk(chunk, folder) for chunk in self._chunks]
        self._boxes = Bounds(*np.reshape(boxes, (-1, 4)).T)

    @classmethod
    def of_one(cls, x: np.ndarray, y: np.ndarray) -> RingStore:
        """A lone ring with these vertices."""
        zero = np.zeros(1, np.int64)
        return cls([RingIndex(Rings(x, y, np.array([0, x.size]), zero, zero))])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_chunks": list(self), "_file": None}

    def __iter__(self) -> Iterator[RingIndex]:
        return map(self._loaded, self._chunks)

    @property
    def bounds(self) -> Bounds:
        """The box around all rings, of which there must be some."""
        return self._boxes.total()

    def near(self, box: Bounds) -> Iterator[RingIndex]:
        """The chunks whose bounds meet the box."""
        return (self._loaded(self._chunks[at]) for at in np.flatnonzero(self._boxes.meets(box)))

    def _on_disk(
        self, index: RingIndex | _OnDisk, folder: str | os.PathLike[str] | None
    ) -> _OnDisk:
        if isinstance(index, _OnDisk):
            return index
        buffers: list[pickle.PickleBuffer] = []
        chunk = _OnDisk(pickle.dumps(index, 5, buffer_callback=buffers.append), [])
        try:
            if not self._file:
                self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            for buffer in buffers:
                start = self._file.tell()
                size = self._file.write(buffer.raw())
                self._file.write(bytes(-size % _ALIGNMENT))
                chunk.arrays.append(slice(start, start + size))
            self._file.flush()
        except OSError as error:
            raise UnwritableOutput(
                tr(
                    "Polygons cannot be kept in the temporary folder “{folder}” ({cause}). Make "
                    "room on its disk, or choose another under Settings > Options > Processing > "
                    "General.",
                    folder=os.fspath(folder or tempfile.gettempdir()),
                    cause=error.strerror or str(error),
                )
            ) from error
        return chunk

    def _loaded(self, chunk: RingIndex | _OnDisk) -> RingIndex:
        if isinstance(chunk, RingIndex):
            return chunk
        assert self._file
        # Mapped anew each time, so that the memory is given back when the chunk is dropped.
        view = memoryview(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ))
        return pickle.loads(chunk.skeleton, buffers=[view[part] for part in chunk.arrays])
