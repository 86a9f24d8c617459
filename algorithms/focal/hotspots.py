"""The search for hotspots over all blocks, and the table of what it finds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..align.cell_areas import CellAreas
from ..core.counting import sum_by_key
from ..core.errors import InvalidSetting
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Geometries, Table, class_type
from ..geometry.largest_components import LargestComponents, Ranking
from ..geometry.wkb import point
from ..io.crs import to_degrees
from ..io.polygonize import Piece, join
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import LazyTable
from .hotspot_cells import HotspotCells, Totals, least_in_group
from .summed_area import StoredBlock

# So that a patch of just the least area is kept, however its hectares were rounded.
_SLACK = 1 - 1e-9


class Hotspots(NamedTuple):
    """Each field has an item for each hotspot, by rank.

    `pairs` number the commonest pair of classes, and `rows` and `cols` give the cell to visit.
    """

    totals: Totals
    outlines: list[bytes]
    pairs: np.ndarray
    rows: np.ndarray
    cols: np.ndarray


def hotspot_ranking(count: int, hectares: float, cells: int, areas: CellAreas) -> Ranking:
    """The `count` with the most disagreement, among those of at least this size."""
    if hectares and math.isnan(areas.typical):
        raise InvalidSetting(
            tr("The maps have no CRS, and so no hectares. Give the least size in cells instead.")
        )
    area = hectares and _SLACK * hectares / _hectares_a_unit(areas)
    return Ranking(count, Totals(0, area, cells, 0, 0, 0, 0, 0))


def search(
    cells: HotspotCells,
    blocks: Sequence[StoredBlock],
    ranking: Ranking,
    grid: Grid,
    runner: Runner,
) -> Hotspots:
    """Rank the patches; then outline the largest; then find the cell to visit in each."""
    finder = LargestComponents(grid.width)
    for block, patches in runner.part(0, 0.45).map(partial(cells.patches, ranking), blocks):
        finder.add(block.window, patches)
    ranked, ranks_in = finder.largest(ranking)
    totals = Totals(*ranked.T)
    work = [(block, ranks_in[block.window]) for block in blocks if block.window in ranks_in]

    pieces: list[Piece] = []
    keys = sizes = np.zeros(0, np.int64)
    for _, (traced, (more_keys, more_sizes)) in runner.part(0.45, 0.7).map(cells.outlines, work):
        pieces += traced
        keys, sizes = sum_by_key(np.append(keys, more_keys), np.append(sizes, more_sizes))
    ranks, pairs = np.divmod(keys, len(cells.classes) ** 2)
    pairs = pairs[least_in_group(ranks, -sizes)]

    task = partial(cells.sites, pairs, np.array([totals.rows, totals.cols]) / totals.cells)
    sites = np.hstack([np.zeros((5, 0)), *(s for _, s in runner.part(0.7, 0.9).map(task, work))])
    *_, rows, cols = sites[:, least_in_group(*sites)]
    outlines = join(pieces, grid, runner.part(0.9, 1))
    return Hotspots(totals, [outlines[rank] for rank in range(len(ranked))], pairs, rows, cols)


def hotspot_tables(found: Hotspots, counts: PairCounts) -> dict[str, LazyTable]:
    """The same rows twice: "output" has the outlines, and "points" the cells to visit."""
    grid, matrix, totals = counts.comparison.grid, counts.matrix, found.totals
    x, y = grid.to_world(found.cols + 0.5, found.rows + 0.5)
    longitude, latitude = to_degrees(grid.crs, x, y)
    hectares = _hectares_a_unit(counts.comparison.frame.areas)
    reference, predicted = (
        [matrix.classes[index] for index in side.tolist()]
        for side in np.divmod(found.pairs, len(matrix.classes))
    )
    kind, ranks = class_type(matrix.classes), np.arange(1, found.pairs.size + 1)
    columns: dict[str, Any] = {
        "rank": ranks,
        "name": (str, [tr("Hotspot {rank}", rank=rank) for rank in ranks]),
        "cells": totals.cells.astype(np.int64),
        "hectares": totals.area * hectares,
        "disagreeing_cells": totals.sought.astype(np.int64),
        "disagreeing_hectares": totals.sought_area * hectares,
        "match": totals.matching / totals.counted,
        "reference": (kind, reference),
        "predicted": (kind, predicted),
        "reference_label": (str, [matrix.class_styles[cls].label for cls in reference]),
        "predicted_label": (str, [matrix.class_styles[cls].label for cls in predicted]),
        "longitude": longitude,
        "latitude": latitude,
    }
    points = Geometries([*map(point, x, y)], grid.crs, points=True)
    return {
        "output": partial(Table.of, columns, Geometries(found.outlines, grid.crs)),
        "points": partial(Table.of, columns, points),
    }


def _hectares_a_unit(areas: CellAreas) -> float:
    """`Totals` has areas in square metres where cells vary, and else in cells."""
    return (1 if areas.vary else areas.typical) / SQUARE_METRES_PER_HECTARE
