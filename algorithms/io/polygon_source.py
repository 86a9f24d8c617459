"""A polygon layer as a job is given it."""

from __future__ import annotations

import dataclasses
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..classes.class_table import ClassTable
from ..classes.values import Class, ClassStyles
from ..core.counting import narrowest
from ..core.runner import Runner
from ..geometry.ring_index import RingIndex
from ..geometry.ring_store import RingStore
from ..geometry.wkb import read_rings
from .paths import FilePath, find_field, shareable
from .vector_file import Batch, VectorFile

# Features are parsed, indexed and rasterized in chunks of about this much WKB.
CHUNK_BYTES = 2**21
_CHUNKS_AT_A_TIME = 4


@dataclass(frozen=True, eq=False)
class Polygons:
    """A layer of `count` polygon features. Make one with `read` or `from_wkb`.

    With a class `field`, they are a map of its classes, and feature `i` has the attribute
    `values[value_index[i]]`. Without one, they are class 1 and their gaps class 0.
    """

    name: str
    crs: str
    rings: RingStore
    count: int
    values: tuple[object, ...] | None
    value_index: np.ndarray
    classes: ClassTable | None = None
    empty: Class | None = None
    class_styles: ClassStyles = dataclasses.field(default_factory=dict)
    path: str = ""
    field: str = ""
    fields: tuple[str, ...] = ()
    filter: str = ""

    @classmethod
    def read(
        cls,
        path: FilePath,
        field: str = "",
        *,
        layer: int | str | None = None,
        filter: str = "",
        **options: Any,
    ) -> Polygons:
        """Read a layer of anything that OGR opens.

        Parameters
        ----------
        path : A file, or any other name that OGR opens.
        field : The field that holds the classes.
        layer : Its name or number. The default is the first, or all folders of a KML file.
        filter : An SQL condition that features must meet, such as "year = 2020".
        classes : A class table that turns the field's values into classes.
        empty : The class of the gaps between the polygons, or "unknown".
        name : What messages and reports call it. The default is the file's name.
        runner : Threads, cancelling, and the folder in which a large layer is kept.

        Returns
        -------
        Polygons : For use as a map, a study area, an exclusion or zones.

        Examples
        --------
        >>> Polygons.read("wetlands.gpkg", "type", empty="Upland").count
        """
        name = options.pop("name", shareable(os.fspath(path)))
        file = VectorFile(path, layer, name)
        field = field and find_field(field, file.fields, name)
        options = {"crs": file.crs, "path": os.fspath(path), "fields": file.fields, **options}
        batches = file.batches(field, filter)
        return cls.from_batches(
            batches, bool(field), name=name, field=field, filter=filter, **options
        )

    @classmethod
    def from_wkb(
        cls, geometries: Sequence[bytes], values: Iterable[object] | None = None, **options: Any
    ) -> Polygons:
        """Make a layer of geometries that are already in memory.

        Parameters
        ----------
        geometries : The WKB of each feature; empty for one without a geometry.
        values : The class of each feature.
        crs : As WKT, or a code such as "EPSG:4326". The other options are those of `read`.

        Returns
        -------
        Polygons : For use as a map, a study area, an exclusion or zones.

        Examples
        --------
        >>> Polygons.from_wkb([shape.wkb for shape in shapes], ["Bog", "Fen"], crs="EPSG:32633")
        """
        batch = list(geometries), [] if values is None else list(values)
        return cls.from_batches([batch], values is not None, **options)

    @classmethod
    def from_batches(
        cls,
        batches: Iterable[Batch],
        has_values: bool,
        *,
        name: str = "polygons",
        crs: str = "",
        runner: Runner = Runner(),
        **options: Any,
    ) -> Polygons:
        """Read features as they stream by, and keep only a few batches of them in memory."""
        number: dict[object, int] = defaultdict(itertools.count().__next__)
        indices = [np.zeros(0, np.uint8)]

        def geometries() -> Iterator[Sequence[bytes]]:
            for shapes, values in batches:
                index = np.zeros(len(shapes), np.int32)
                if has_values:
                    index = np.fromiter(map(number.__getitem__, values), np.int32, len(shapes))
                indices.append(index.astype(narrowest(len(number))))
                yield shapes

        rings = RingStore(_parsed(_chunks(geometries()), name, runner), runner.temp_folder)
        index = np.concatenate(indices)
        values = tuple(number) if has_values else None
        return cls(name, crs, rings, index.size, values, index, **options)


class _Chunk(NamedTuple):
    """The WKB of some features end to end, the length of each, and the number of the first."""

    wkb: bytearray
    lengths: np.ndarray
    first: int


def _parsed(chunks: Iterator[_Chunk], layer: str, runner: Runner) -> Iterator[RingIndex]:
    while some := list(itertools.islice(chunks, _CHUNKS_AT_A_TIME)):
        yield from (index for _, index in runner.part(0, 0).map(partial(_parse, layer), some))


def _parse(layer: str, chunk: _Chunk) -> RingIndex:
    return RingIndex(read_rings(chunk.wkb, chunk.lengths, layer, chunk.first))


def _chunks(batches: Iterable[Sequence[bytes]]) -> Iterator[_Chunk]:
    """The features, regrouped by their size."""
    buffer, waiting, first = bytearray(), [np.zeros(0, np.int64)], 0
    for batch in batches:
        lengths = np.fromiter(map(len, batch), np.int64, len(batch))
        filled = (len(buffer) + np.cumsum(lengths)) // CHUNK_BYTES
        stops = np.flatnonzero(np.diff(filled, prepend=0)) + 1
        for start, stop in zip([0, *stops], [*stops, None]):
            buffer += b"".join(batch[start:stop])
            waiting.append(lengths[start:stop])
            if stop:
                sizes = np.concatenate(waiting)
                yield _Chunk(buffer, sizes, first)
                buffer, waiting, first = bytearray(), [], first + sizes.size
    yield _Chunk(buffer, np.concatenate(waiting), first)
