"""Aligned blocks and their summed-area tables, kept on disk so that memory stays bounded."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..classes.values import Entry
from ..core.counting import narrowest
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.crosstab import Kind, PairBlock
from ..output.staging import require_space, unwritable
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from .disk_array import DiskArray

Planes = Callable[[PairBlock], list[np.ndarray]]


@dataclass(frozen=True)
class Spooled:
    """One aligned block on disk."""

    window: Window
    path: Path
    reference: tuple[Entry, ...]
    predicted: tuple[Entry, ...]

    def load(self) -> PairBlock:
        return PairBlock(np.load(self.path), self.reference, self.predicted)


class Scratch(Reducer):
    """The blocks of one pass, in a temporary folder."""

    def __init__(self, folder: Path, grid: Grid, largest_window: int) -> None:
        self._folder, self._grid = folder, grid
        self.blocks: list[Spooled] = []
        # Totals may wrap around: their differences are right while two windows' sums fit.
        most = min(largest_window, grid.height) * min(largest_window, grid.width)
        self._dtype = narrowest(2 * most + 1)
        size = grid.window.cells * (3 * self._dtype.itemsize + 3)
        require_space(folder, size, tr("The window sums in the temporary folder"))

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.blocks = []
        return partial(_spool, self._folder)

    def reduce(self, window: Window, part: Spooled) -> None:
        self.blocks.append(part)

    def sums(self, planes: Planes, count: int, masked: bool, runner: Runner) -> WindowSums:
        """Tables for `count` planes, in place of earlier ones. `masked` if any cell is outside."""
        whole, first = self._grid.window, self.blocks[0].window
        table = DiskArray.create(self._folder / "sums", self._dtype, count, whole, first)
        inside = DiskArray.create(self._folder / "inside", np.dtype(bool), 1, whole, first)
        above = np.zeros((count, 1, whole.width + 1), self._dtype)
        left = np.zeros((count, 1, 1), self._dtype)
        task = partial(_local_sums, planes, self._dtype, masked)
        for block, (sums, mask) in runner.map(task, self.blocks):
            window, cols = block.window, slice(block.window.col + 1, block.window.right + 1)
            if window.col:
                sums += left
            left = sums[:, :, -1:].copy()
            sums += above[:, :, cols]
            above[:, :, cols] = sums[:, -1:]
            table.write(window, sums)
            if mask is not None:
                inside.write(window, mask[None])
        return WindowSums(table, inside if masked else None)


@contextmanager
def scratch_for(grid: Grid, largest_window: int) -> Iterator[Scratch]:
    folder = tempfile.mkdtemp(prefix="map-agreement-")
    try:
        yield Scratch(Path(folder), grid, largest_window)
    except OSError as error:
        raise unwritable(tempfile.gettempdir(), error.strerror or str(error)) from error
    finally:
        # Deleting gigabytes takes seconds, for which neither a result nor Cancel should wait.
        cleaning = threading.Thread(target=shutil.rmtree, args=(folder, True))
        cleaning.start()
        cleaning.join(0.3)


def _spool(folder: Path, block: Block) -> Spooled:
    window, pair = block.window, block.pair()
    path = folder / f"{window.row}-{window.col}.npy"
    np.save(path, pair.codes)
    return Spooled(window, path, pair.reference, pair.predicted)


def _local_sums(
    planes: Planes, dtype: np.dtype, masked: bool, spooled: Spooled
) -> tuple[np.ndarray, np.ndarray | None]:
    block = spooled.load()
    tables = [*planes(block), block.kinds != Kind.OUTSIDE]
    # One look-up serves all planes, as bits.
    bits = block.paint(sum(table.astype(np.uint8) << bit for bit, table in enumerate(tables)))  # type: ignore[arg-type]
    sums = np.empty((len(tables) - 1, *bits.shape), dtype)
    for bit, plane in enumerate(sums):
        np.cumsum((bits & 1 << bit) != 0, axis=1, dtype=dtype, out=plane)
    for row in range(1, bits.shape[0]):  # Many times as fast as a cumsum down the columns.
        sums[:, row] += sums[:, row - 1]
    return sums, bits >= 1 << len(sums) if masked else None


@dataclass(frozen=True)
class WindowSums:
    """The sum of each plane over any window, at the cost of four reads whatever its size."""

    table: DiskArray
    inside: DiskArray | None

    def around(self, block: Window, sizes: Sequence[int]) -> Corners:
        """For the windows of these sizes, ascending, that are centred in `block`."""
        least, most = sizes[0] // 2, sizes[-1] // 2
        shape = block.height + most - least, block.width + most - least
        patches = [
            self.table.read(Window(block.row + down, block.col + across, *shape))
            for down in (-most - 1, least)
            for across in (-most - 1, least)
        ]
        inside = self.inside.read(block)[0] if self.inside else None
        return Corners(
            block, least, most, patches, None if inside is None or inside.all() else inside
        )


@dataclass(frozen=True)
class Corners:
    """The four parts of the tables in which the corners of a block's windows lie."""

    block: Window
    least: int
    most: int
    patches: list[np.ndarray]
    inside: np.ndarray | None

    def sums(self, size: int, centres: Window) -> np.ndarray:
        """Windows are clipped at the map's edge. One whose centre is outside sums to 0."""
        local = centres.within(self.block)
        shifts = self.most - size // 2, size // 2 - self.least
        north_west, north_east, south_west, south_east = (
            patch[(slice(None), *local.moved(Window(down, across, 0, 0)).slices)]
            for patch, (down, across) in zip(self.patches, ((d, a) for d in shifts for a in shifts))
        )
        sums = south_east - south_west
        sums -= north_east
        sums += north_west
        if self.inside is not None:
            sums *= self.inside[local.slices]
        return sums
