"""The rounds of SLIC over a whole image, a block at a time. All that they keep is in files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import LimitExceeded
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..focal.disk_array import DiskArray
from ..metrics.scores import ratio
from ..output.failures import require_space
from .distances import Centres, SlicSettings, adapted, widest_distances
from .image import Image
from .slic import Assignment, TileCells
from .tiles import REACH, TilePlanes, Tiling

# The centres move in all rounds but the last, which gives the labels.
ROUNDS = 10
# The first rounds only bring the centres near their places, and a sample of cells does for that.
SAMPLED_ROUNDS, SMALLEST_SAMPLED_STEP = 8, 10
# Blocks are the same for every runner, so that sums are added up in the same order.
BLOCK_VALUES = 3 * 2**20
# A tile is never divided among blocks.
MOST_TILE_VALUES = 2**24
# What is kept for a tile takes about as much memory as this many cells.
_TILE_OVERHEAD = 64


@dataclass(frozen=True)
class Clusters:
    """A label for each cell, or -1, and the mean size of a cluster in cells."""

    labels: DiskArray
    mean_size: float


def cluster(image: Image, settings: SlicSettings, folder: Path, runner: Runner) -> Clusters:
    """Run SLIC. Its files, the labels among them, go into `folder`."""
    tiling, bands = Tiling(image.grid.window, settings.step), len(image.measured)
    _check_size(image, tiling, folder)
    tile_values = max(tiling.tile.cells, _TILE_OVERHEAD) * (3 + bands)
    blocks = tiling.blocks(max(1, BLOCK_VALUES // tile_values))
    runner = replace(runner, threads=min(runner.workers, max(1, MOST_TILE_VALUES // tile_values)))
    rounds = _Rounds(_Blocks(image, tiling, settings, folder), blocks)

    # Progress counts a round on all cells as 1.
    costs = [1.5, *[0.3] * SAMPLED_ROUNDS, *[1] * (ROUNDS - SAMPLED_ROUNDS)]
    ends = np.cumsum([0, *costs]) / sum(costs)
    seeding, *moving, labelling = map(runner.part, ends, ends[1:])
    cells, seeds = rounds.seed(seeding)
    if not cells:
        raise image.all_empty()
    for done, stage in enumerate(moving):
        rounds.move(done < SAMPLED_ROUNDS and settings.step >= SMALLEST_SAMPLED_STEP, stage)
    return Clusters(rounds.label(labelling), cells / seeds)


def _check_size(image: Image, tiling: Tiling, folder: Path) -> None:
    bands = len(image.measured)
    if tiling.tile.cells * bands > MOST_TILE_VALUES:
        raise LimitExceeded(
            tr(
                "A step of {step:,} cells is too large for the {bands} bands of “{layer}”. Give a "
                "step of at most {most:,}, or resample the raster.",
                step=tiling.step,
                bands=bands,
                layer=image.source.name,
                most=int((MOST_TILE_VALUES / bands) ** 0.5),
            )
        )
    size = tiling.image.cells * (1.2 * (1 + bands) * image.dtype.itemsize + 1)
    require_space(folder, size, tr("The scratch files"))


def sampled_places(tile: Window) -> np.ndarray:
    """Every fifth cell, a knight's move apart: each row, column and diagonal gets its share."""
    rows, cols = np.indices(tile.shape).reshape(2, -1)
    return np.flatnonzero((rows + 2 * cols) % 5 == 0)


@dataclass(frozen=True)
class _Blocks:
    """The work on one block of tiles, for any thread or process to do."""

    image: Image
    tiling: Tiling
    settings: SlicSettings
    folder: Path

    def seed(self, tiles: Window) -> np.ndarray:
        """Decode the block once for all rounds, and give the sums of its tiles."""
        values, valid = self.image.stored_values(self.tiling.cells_of(tiles))
        planes = self.tiling.split(np.concatenate([[valid], values]), tiles)
        np.save(self._path(tiles, sampled=False), planes)
        np.save(self._path(tiles, sampled=True), planes.take(sampled_places(self.tiling.tile), 2))
        return TileCells(tiles, self._places(sampled=False), planes).seed_sums(self.tiling.step)

    def sums(
        self, sampled: bool, centres: TilePlanes, widest: TilePlanes, tiles: Window
    ) -> np.ndarray:
        return self._assign(sampled, centres, widest, tiles).sums()

    def labels(self, centres: TilePlanes, widest: TilePlanes, tiles: Window) -> np.ndarray:
        return self.tiling.joined(self._assign(False, centres, widest, tiles).labels(), tiles)

    def widest(self, centres: TilePlanes, tiles: Window) -> np.ndarray:
        window, near = self.tiling.cells_of(tiles), tiles.grown(REACH)
        planes = centres.read(near).reshape(-1, near.cells)
        found = Centres(planes[0], planes[1], planes[2:])
        widest = widest_distances(*self.image.values(window), window, found, self.settings)
        return widest.reshape(1, *near.shape)

    def _assign(
        self, sampled: bool, centres: TilePlanes, widest: TilePlanes, tiles: Window
    ) -> Assignment:
        cells = TileCells(tiles, self._places(sampled), np.load(self._path(tiles, sampled)))
        near, compactness = tiles.grown(1), None
        if self.settings.adaptive:
            compactness = adapted(widest.read(near))
        return Assignment(cells, centres.read(near), compactness, self.settings)

    def _places(self, sampled: bool) -> np.ndarray:
        places = np.indices(self.tiling.tile.shape, np.float32).reshape(2, -1)
        return places[:, sampled_places(self.tiling.tile)] if sampled else places

    def _path(self, tiles: Window, sampled: bool) -> Path:
        return self.folder / f"{tiles.row}-{tiles.col}{'-sample' * sampled}.npy"


class _Rounds:
    """The centres, and the passes over all blocks that move them."""

    def __init__(self, work: _Blocks, blocks: list[Window]) -> None:
        self._work, self._blocks, bands = work, blocks, len(work.image.measured)
        self._centres = TilePlanes(work.folder / "centres", 2 + bands, work.tiling)
        self._sums = TilePlanes(work.folder / "sums", 3 + bands, work.tiling)
        self._widest = TilePlanes(work.folder / "widest", 1, work.tiling)
        self._centres.fill(np.nan)
        self._widest.fill(0)

    def seed(self, runner: Runner) -> tuple[int, int]:
        """Put each centre at its tile's mean. Gives the valid cells, and the tiles with any."""
        cells = seeds = 0
        for tiles, sums in runner.map(self._work.seed, self._blocks):
            self._centres.update(tiles, _moved, sums)
            cells, seeds = cells + int(sums[0].sum()), seeds + int((sums[0] > 0).sum())
        return cells, seeds

    def move(self, sampled: bool, runner: Runner) -> None:
        self._sums.fill(0)
        for tiles, sums in self._assigned(partial(self._work.sums, sampled), runner):
            self._sums.update(tiles.grown(1), np.add, sums)
        for tiles in self._blocks:
            self._centres.update(tiles, _moved, self._sums.read(tiles))

    def label(self, runner: Runner) -> DiskArray:
        tiling, path = self._work.tiling, self._work.folder / "labels"
        block = tiling.cells_of(self._blocks[0])
        labels = DiskArray.create(path, np.dtype(np.int8), 1, tiling.image, block)
        for tiles, found in self._assigned(self._work.labels, runner):
            labels.write(tiling.cells_of(tiles), found[None])
        return labels

    def _assigned(self, task: Callable[..., Any], runner: Runner) -> Iterator[tuple[Window, Any]]:
        if self._work.settings.adaptive:
            self._widest.fill(0)
            widest = partial(self._work.widest, self._centres)
            for tiles, found in runner.part(0, 0).map(widest, self._blocks):
                self._widest.update(tiles.grown(REACH), np.fmax, found)
        return runner.map(partial(task, self._centres, self._widest), self._blocks)


def _moved(centres: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each centre at the mean of its cells. One that has none stays."""
    return np.where(sums[0] > 0, ratio(sums[1:], sums[0]), centres)
