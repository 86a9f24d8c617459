"""Hotspots: the places where two maps disagree most, ranked for a field visit."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..classes.styles import Marks
from ..core import colors
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Geometries, Table, class_type
from ..focal.hotspot_cells import HotspotCells, Site, Totals, agreement_planes
from ..focal.summed_area import scratch_for
from ..focal.window_sizes import check_window
from ..geometry.largest_components import LargestComponents
from ..geometry.wkb import point
from ..io.crs import to_degrees
from ..io.polygonize import Piece, join
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result


def find_hotspots(
    pair: Pair,
    *,
    present: ClassList = "",
    window: int = 17,
    threshold: float = 0.5,
    count: int = 100,
    runner: Runner = Runner(),
) -> Result:
    """The tables "output" (polygons) and "points", ranked by disagreeing area.

    A hotspot is an 8-connected patch of cells whose match in a `window` is below `threshold`.
    With `present`, cells match when both maps are present or both absent.
    """
    check_window(window)
    if count < 1 or not 0 <= threshold <= 1:
        raise InvalidSetting(tr("Ask for at least one hotspot, with a threshold from 0 to 1."))
    with (
        Comparison.of(pair, present=present) as comparison,
        scratch_for(comparison.grid, window) as scratch,
    ):
        grid = comparison.grid
        counts = comparison.count(runner.part(0, 0.2), scratch)
        presence = counts.meaning.presence if comparison.reading.present else None
        planes = partial(agreement_planes, presence=presence)
        sums = scratch.sums(planes, 2, counts.cells["cells_outside"] > 0, runner.part(0.2, 0.4))
        heat = HotspotCells(sums, presence, window, threshold, comparison.frame.areas, grid.window)

        finder = LargestComponents(grid.width)
        for block, found in runner.part(0.4, 0.7).map(partial(heat.patches, count), scratch.blocks):
            finder.add(block.window, found)
        ranked, members = finder.largest(count)
        totals = Totals(*ranked.T)

        outlines: list[Piece] = []
        sites: list[dict[tuple[Any, Any], Site]] = [{} for _ in ranked]
        work = [
            (block, members[block.window]) for block in scratch.blocks if block.window in members
        ]
        details = partial(heat.details, totals.rows / totals.cells, totals.cols / totals.cells)
        for _, (traced, visits) in runner.part(0.7, 0.95).map(details, work):
            outlines += traced
            for rank, classes, site in visits:
                known = sites[rank].get(classes, site._replace(cells=0))
                sites[rank][classes] = Site(known.cells + site.cells, min(known.best, site.best))

    tables = _tables(counts, totals, sites, join(outlines, grid, runner.part(0.95, 1)))
    styles = {
        "output": Marks(colors.RED, wash=0.35),
        "points": Marks(colors.RED, label_field="rank"),
    }
    settings = {"window": window, "threshold": threshold, "count": count}
    return comparison_result(counts, {"count": len(sites)}, tables, styles, settings)


def _tables(
    counts: PairCounts,
    totals: Totals,
    sites: list[dict[tuple[Any, Any], Site]],
    outlines: dict[int, bytes],
) -> dict[str, Any]:
    grid, areas, matrix = counts.comparison.grid, counts.comparison.frame.areas, counts.matrix
    place = {cls: index for index, cls in enumerate(matrix.classes)}
    pairs = [
        max(found, key=lambda p: (found[p].cells, -place[p[0]], -place[p[1]])) for found in sites
    ]
    rows, cols = (
        np.array([found[pair].best[2:] for found, pair in zip(sites, pairs)]).reshape(-1, 2).T
    )
    x, y = grid.to_world(cols + 0.5, rows + 0.5)
    longitude, latitude = to_degrees(grid.crs, x, y)
    hectare = (1 if areas.vary else areas.typical) / SQUARE_METRES_PER_HECTARE
    kind, ranks = class_type(matrix.classes), np.arange(1, len(sites) + 1)
    columns = {
        "rank": ranks,
        "name": (str, [tr("Hotspot {rank}", rank=rank) for rank in ranks]),
        "cells": totals.cells.astype(np.int64),
        "hectares": totals.area * hectare,
        "disagreeing_cells": totals.differing.astype(np.int64),
        "disagreeing_hectares": totals.differing_area * hectare,
        "match": 1 - totals.differing / totals.counted,
        "reference": (kind, [pair[0] for pair in pairs]),
        "predicted": (kind, [pair[1] for pair in pairs]),
        "reference_label": (str, [matrix.class_styles[pair[0]].label for pair in pairs]),
        "predicted_label": (str, [matrix.class_styles[pair[1]].label for pair in pairs]),
        "longitude": longitude,
        "latitude": latitude,
    }
    return {
        "output": partial(
            Table.of,
            columns,
            Geometries([outlines[index] for index in range(len(sites))], grid.crs),
        ),
        "points": partial(
            Table.of, columns, Geometries([*map(point, x, y)], grid.crs, points=True)
        ),
    }
