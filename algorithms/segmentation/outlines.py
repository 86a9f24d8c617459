"""The polygons and band means of segments, a batch of segments at a time."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from ..core.grid import Window
from ..core.runner import Runner
from ..core.spool import Spool
from ..core.table import Geometries, Table
from ..focal.disk_array import DiskArray
from ..io.polygonize import Piece, join, trace
from .distances import segment_sums
from .image import Image

# A batch has at most this many segments, and the rows of about this many cells.
BATCH_SEGMENTS, BATCH_CELLS = 20_000, 2**23
# Square, so that few segments are cut.
BLOCK = (1024, 1024)


class Outlines:
    """Takes strips of ids, numbered from 1 in reading order, and then makes their table."""

    def __init__(self, image: Image, folder: Path) -> None:
        self._image, whole = image, image.grid.window
        self._ids = DiskArray.create(folder / "ids", np.dtype(np.int32), 1, whole, whole)
        self._strips: list[tuple[Window, int, int]] = []

    def write(self, window: Window, ids: np.ndarray) -> None:
        self._ids.write(window, ids[None])
        if highest := int(ids.max()):
            self._strips.append((window, int(ids.min(initial=highest, where=ids > 0)), highest))

    def table(self, runner: Runner) -> Table:
        count = max(highest for *_, highest in self._strips)
        size = max(1, min(BATCH_SEGMENTS, BATCH_CELLS * count // self._ids.whole.cells))
        rows, shapes = Spool(runner.temp_folder), Spool(runner.temp_folder)
        for first in range(1, count + 1, size):
            ids = range(first, min(first + size, count + 1))
            part, outlines = self._batch(ids, runner.part((first - 1) / count, ids[-1] / count))
            rows.extend(list(part.rows))
            shapes.extend(outlines)
        return Table(part.columns, rows, Geometries(shapes, self._image.grid.crs))

    def _batch(self, ids: range, runner: Runner) -> tuple[Table, list[bytes]]:
        strips = [strip for strip, low, high in self._strips if low <= ids[-1] and high >= ids[0]]
        image, blocks = self._image, strips[0].union(strips[-1]).blocks(*(runner.block or BLOCK))
        sums, pieces = np.zeros((1 + len(image.measured), len(ids))), []
        describe = partial(_describe, image, self._ids, ids)
        for _, (found, traced) in runner.part(0, 0.7).map(describe, blocks):
            sums += found
            pieces += traced
        shapes = join(pieces, image.grid, runner.part(0.7, 1))
        means = {f"band_{band}": total / sums[0] for band, total in zip(image.measured, sums[1:])}
        table = Table.of({"id": np.array(ids), "cells": sums[0].astype(np.int64), **means})
        return table, [shapes[index] for index in range(len(ids))]


def _describe(
    image: Image, stored: DiskArray, ids: range, window: Window
) -> tuple[np.ndarray, list[Piece]]:
    """The sums and the outlines of the segments `ids` in one block."""
    index = stored.read(window)[0] - ids.start
    index[(index < 0) | (index >= len(ids))] = -1
    values = image.stored_values(window)[0].reshape(len(image.measured), -1)
    sums = segment_sums(index.ravel() + 1, len(ids) + 1, *values)
    return sums[:, 1:], trace(window, index, image.grid.window)
