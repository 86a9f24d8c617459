"""How compact and how uniform segments are: for each cell, for each segment, and overall."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..align.frame import Frame
from ..align.target import Target
from ..align.zones import Zones, open_zones
from ..classes.styles import Ramp
from ..core import colors
from ..core.errors import NoOverlap
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.raster_source import Raster
from ..io.source import Source
from ..metrics.scores import ratio
from ..output.outputs import Outputs
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..segmentation.distances import Centres, SlicSettings, balance, cell_distances, segment_sums
from ..segmentation.image import Image

BANDS = ("spatial", "value", "combined", "balance")
# The ramp of the balance ends where one distance is about seven times the other.
BALANCE_RANGE = 2.0


class Cells(NamedTuple):
    """The cells of a block that are in a segment. `local` indexes the block's own `segments`."""

    flat: np.ndarray
    rows: np.ndarray
    cols: np.ndarray
    values: np.ndarray
    local: np.ndarray
    segments: np.ndarray


def diagnose_supercells(
    raster: Raster,
    segments: Source,
    settings: SlicSettings = SlicSettings(),
    *,
    scaled: bool = True,
    operations: Operations | None = None,
    output: FilePath | None = None,
    outlines: bool = True,
    runner: Runner = Runner(),
) -> Result:
    """Measure how compact and how uniform segments are, to choose a step and a compactness.

    Parameters
    ----------
    raster : The measurements that were segmented.
    segments : A raster of ids, or polygons.
    settings : Those with which the segments were made.
    scaled : Whether distances are divided by the step and the compactness. Otherwise they are in
        cells and in the units of the bands.
    operations : PROJ pipelines between CRSs, as in `Pair`.
    output : A raster with the bands spatial, value, combined and balance.
    outlines : Whether the table of a raster of ids gets polygons.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : Scores that are means over the segments, and the table "segment_metrics" with a row for
        each feature or id.

    Examples
    --------
    >>> diagnose_supercells(Raster("ortho.tif"), Raster("ids.tif")).scores["balance"]
    """
    with (
        Outputs([raster, segments], runner, {"output": output}) as outputs,
        Image(raster, settings) as image,
    ):
        grid = image.grid
        block = image.block_for(4 + len(image.measured), runner)
        blocks = grid.window.blocks(*block)
        writer = "output" in outputs and outputs.raster(
            "output", grid, block, "float32", np.nan, BANDS
        )
        target = Target(grid, raster.name, operations or {})
        regions = outputs.enter_context(closing(open_zones(segments, target)))
        ids, shapes = regions.catalogue(runner.part(0, 0.25), outlines)
        reader = _Reader(image, regions, ids, settings)

        sums = np.zeros((3 + len(image.measured), ids.size))
        for _, (some, found) in runner.part(0.25, 0.45).map(reader.sums, blocks):
            sums[:, some] += found
        if not sums[0].any():
            raise NoOverlap(
                tr(
                    "No segment of “{segments}” covers a cell of “{layer}” that has values. Check "
                    "that they overlap.",
                    segments=segments.name,
                    layer=raster.name,
                )
            )
        centres, compactness = Centres.of(sums), np.full(ids.size, settings.compactness, float)
        if settings.adaptive:
            compactness = image.adapted_compactness(centres, blocks, runner.part(0.45, 0.6))

        totals = np.zeros((4, ids.size))
        task = partial(reader.distances, centres, compactness, scaled, bool(writer))
        for window, (some, found, planes) in runner.part(0.6, 1).map(task, blocks):
            totals[:, some] += found
            if writer:
                writer.write(window, planes)
        outputs.finish({})

    spatial, value, combined = ratio(totals[1:], totals[0])
    means = dict(
        zip(BANDS, _measures(spatial, value, combined, settings.step, compactness, scaled))
    )
    table = partial(
        Table.of,
        {
            **({"segment": ids} if isinstance(segments, Raster) else {}),
            "cells": totals[0].astype(np.int64),
            **means,
        },
        shapes,
    )
    scores = {
        name: ratio(np.nansum(each), np.count_nonzero(~np.isnan(each)))
        for name, each in means.items()
    }
    diverging = partial(Ramp, -BALANCE_RANGE, BALANCE_RANGE, colors.DIVERGING_RAMP)
    return Result(
        {
            "step": settings.step,
            "compactness": None if settings.adaptive else settings.compactness,
            "count": np.count_nonzero(totals[0]),
            **scores,
        },
        {"segment_metrics": table},
        {"output": diverging(band=4), "segment_metrics": diverging(field="balance")},
        grid=grid,
        provenance=provenance(
            Frame(target), {"input": raster, "segments": segments}, vars(settings)
        ),
    )


def _measures(
    spatial: np.ndarray,
    value: np.ndarray,
    combined: np.ndarray,
    step: int,
    compactness: np.ndarray,
    scaled: bool,
) -> list[np.ndarray]:
    """The four measures, given scaled distances."""
    shown = (spatial, value) if scaled else (spatial * step, value * compactness)
    return [*shown, combined, balance(spatial, value)]


@dataclass(frozen=True)
class _Reader:
    image: Image
    regions: Zones
    ids: np.ndarray
    settings: SlicSettings

    def cells(self, window: Window) -> Cells:
        (values, valid), (labels, ids) = self.image.values(window), self.regions.labels(window)
        flat = np.flatnonzero(valid & (labels >= 0))
        rows = flat // window.width
        return Cells(
            flat,
            rows + window.row,
            flat - rows * window.width + window.col,
            values.reshape(len(values), -1).take(flat, axis=1),
            labels.take(flat),
            np.searchsorted(self.ids, ids),
        )

    def sums(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        cells = self.cells(window)
        return cells.segments, segment_sums(
            cells.local, cells.segments.size, cells.rows, cells.cols, *cells.values
        )

    def distances(
        self, centres: Centres, compactness: np.ndarray, scaled: bool, mapped: bool, window: Window
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cells = self.cells(window)
        own = cells.segments[cells.local]
        spatial, value = cell_distances(
            cells.rows, cells.cols, cells.values, centres.chosen(own), self.settings
        )
        spatial, value = spatial / self.settings.step, value / compactness[own]
        combined = np.sqrt(spatial**2 + value**2)
        planes = np.full((len(BANDS) * mapped, window.cells), np.nan, np.float32)
        if mapped:
            for plane, measure in zip(
                planes,
                _measures(spatial, value, combined, self.settings.step, compactness[own], scaled),
            ):
                plane[cells.flat] = measure
        return (
            cells.segments,
            segment_sums(cells.local, cells.segments.size, spatial, value, combined),
            planes,
        )
