"""Supercells: compact segments of similar cells, by SLIC."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..align.frame import Frame
from ..align.target import Target
from ..classes.styles import Marks, Patches
from ..core import colors
from ..core.counting import count_keys, look_up, sum_by_key
from ..core.errors import LimitExceeded
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Geometries, Table
from ..geometry.sieve import sieve_seams, sieve_strip
from ..io.paths import FilePath
from ..io.polygonize import Piece, join, trace
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..metrics.scores import ratio
from ..output.outputs import Outputs
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..segmentation.distances import SlicSettings, segment_sums
from ..segmentation.image import Image
from ..segmentation.slic import ROUNDS, Clusters, Tiles

# The image is held in memory, at about four bytes for each of cells × (bands + 6).
MOST_VALUES = 500_000_000
OVERHEAD_BANDS = 6
STRIP_CELLS = 2**19
# Square, so that few segments are cut.
OUTLINED_BLOCK = (1024, 1024)


def make_supercells(
    raster: Raster,
    settings: SlicSettings = SlicSettings(),
    *,
    output: FilePath | None = None,
    polygons: bool = False,
    runner: Runner = Runner(),
) -> Result:
    """Write ids from 1, with 0 for nodata. With `polygons`, the table "polygons" has band means."""
    with Outputs([raster], runner, {"output": output}) as outputs:
        _check_size(raster)
        image = outputs.enter_context(Image(raster, settings, runner.part(0, 0)))
        grid, step = image.grid, settings.step
        block = image.block_for(1, runner)
        writer = outputs.raster("output", grid, block, "int32", 0) if "output" in outputs else None
        # Always the same strips, so that sums are added up in the same order.
        windows = grid.window.blocks(step * max(1, STRIP_CELLS // (step * grid.width)), grid.width)
        stage = runner.part(0, 0.7 if polygons else 0.95)
        labels = _cluster(image, windows, settings, stage.part(0, 0.75))
        ids = _connected(labels, stage.part(0.75, 1))
        del labels
        count = int(ids.max())
        if writer:
            for window in grid.window.blocks(*block):
                writer.write(window, ids[window.slices])
        tables = {}
        if polygons:
            tables["polygons"] = _polygons(image, ids, runner.part(0.7, 1))
        outputs.finish({})
    return Result(
        {"count": count},
        tables,
        {"output": Patches(count), "polygons": Marks(colors.YELLOW)},
        grid=image.grid,
        provenance=provenance(
            Frame(Target(image.grid, raster.name)), {"input": raster}, vars(settings)
        ),
    )


def _check_size(raster: Raster) -> None:
    with RasterFile(raster) as file:
        cells, most = file.grid.window.cells, MOST_VALUES // (file.bands + OVERHEAD_BANDS)
    if cells > most:
        raise LimitExceeded(
            tr(
                "“{layer}” has {cells:,} cells, and supercells are made in memory, which allows "
                "{most:,} with {bands} bands. Clip it, resample it, or use fewer bands.",
                layer=raster.name,
                cells=cells,
                most=most,
                bands=file.bands,
            )
        )


def _cluster(
    image: Image, windows: list[Window], settings: SlicSettings, runner: Runner
) -> list[np.ndarray]:
    strips = [
        strip for _, strip in runner.part(0, 0.1).map(partial(_tiles, image, settings), windows)
    ]
    clusters = Clusters(strips, settings)
    if np.isnan(clusters.centres.rows).all():
        raise image.all_empty()
    for done in range(ROUNDS):
        stage = runner.part(*(0.1 + 0.9 * (done + end) / ROUNDS for end in (0, 1)))
        if settings.adaptive:
            clusters.compactness = image.adapted_compactness(
                clusters.centres, windows, stage.part(0, 0)
            )
        if done == ROUNDS - 1:
            break
        for _, found in stage.map(partial(_sums, clusters, settings), strips):
            clusters.add(*found)
        clusters.move()
    return [labels for _, labels in stage.map(partial(_labels, clusters, settings), strips)]


def _tiles(image: Image, settings: SlicSettings, window: Window) -> Tiles:
    return Tiles.of(window, *image.values(window), settings)


def _sums(
    clusters: Clusters, settings: SlicSettings, strip: Tiles
) -> tuple[np.ndarray, np.ndarray]:
    candidates = clusters.candidates(strip)
    return candidates.numbers, strip.sums(candidates, settings)


def _labels(clusters: Clusters, settings: SlicSettings, strip: Tiles) -> np.ndarray:
    return strip.labels(clusters.candidates(strip), settings)


def _connected(labels: list[np.ndarray], runner: Runner) -> np.ndarray:
    """Merge pieces under a quarter of the mean size into a neighbour, and number what is left."""
    used, sizes = sum_by_key(*map(np.concatenate, zip(*map(count_keys, labels))))
    smallest = sizes[used >= 0].mean() / 4
    strips = [strip for _, strip in runner.map(partial(sieve_strip, smallest), labels)]
    final = sieve_seams(smallest, strips)
    return np.concatenate([look_up(ids, strip.ids) for ids, strip in zip(final, strips)])


def _polygons(image: Image, ids: np.ndarray, runner: Runner) -> Table:
    windows = image.grid.window.blocks(*(runner.block or OUTLINED_BLOCK))
    count = int(ids.max())
    sums, outlines = np.zeros((1 + len(image.measured), count + 1)), []
    for _, (found, traced) in runner.part(0, 0.7).map(
        partial(_describe, image, count), [(w, ids[w.slices]) for w in windows]
    ):
        sums += found
        outlines += traced
    shapes = join(outlines, image.grid, runner.part(0.7, 1))
    means = {
        f"band_{band}": ratio(total, sums[0])[1:] for band, total in zip(image.measured, sums[1:])
    }
    return Table.of(
        {"id": np.arange(1, count + 1), "cells": sums[0, 1:].astype(np.int64), **means},
        Geometries([shapes[index] for index in range(count)], image.grid.crs),
    )


def _describe(
    image: Image, count: int, work: tuple[Window, np.ndarray]
) -> tuple[np.ndarray, list[Piece]]:
    window, ids = work
    values, _ = image.values(window)
    return segment_sums(ids.ravel(), count + 1, *values.reshape(len(values), -1)), trace(
        window, ids - 1, image.grid.window
    )
