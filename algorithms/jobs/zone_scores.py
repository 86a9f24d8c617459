"""Scores for each zone, from one pass over the maps."""

from __future__ import annotations

from contextlib import closing
from functools import partial

import numpy as np

from ..align.pair import Pair
from ..align.zones import Zones, open_zones
from ..classes.selection import ClassList
from ..classes.styles import Ramp
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.source import Source
from ..measures.agreement import COUNTS
from ..metrics.zonal import Column, ZoneCounts, count_in_zones, scores_by_zone
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.result import Result

_COUNTS = ("tp", "fp", "fn", "tn", *COUNTS)


def zone_scores(
    pair: Pair, zones: Source, *, present: ClassList = "", runner: Runner = Runner()
) -> Result:
    """Score each catchment, district or segment on its own.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    zones : Polygons, or a raster of ids. Overlapping zones each get their full count.
    present : The classes that mean present, such as [1, 2] or "90-95".
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The table "output", with a row for each feature of polygons, in their order, or a row
        and a polygon for each id of a raster.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> zone_scores(pair, Polygons.read("districts.gpkg")).table("output").records()
    """
    with (
        Comparison.of(pair, present=present) as comparison,
        closing(open_zones(zones, comparison.frame.target)) as regions,
    ):
        ids, shapes = regions.catalogue(runner.part(0, 0.4))
        tally = _ZoneTally(regions, comparison.by_area)
        counts = comparison.count(runner.part(0.4 if shapes else 0, 1), tally)

    columns = tally.scores(ids, counts.meaning.has_presence)
    table = Table.of({"zone": ids, **columns} if shapes else columns, shapes)
    style = Ramp(field="f1" if comparison.reading.present else "match")
    result = comparison_result(counts, {"count": ids.size}, {"output": table}, {"output": style})
    if empty := np.count_nonzero(columns["cells_predicted"] == 0):
        result.notes.append(
            tr("{count:,} zones have nothing to score, and get nulls.", count=empty)
        )
    return result


class _ZoneTally(Reducer):
    """Counts each zone's cells and, if `by_area`, its areas too."""

    def __init__(self, zones: Zones, by_area: bool) -> None:
        self._task = partial(_count, zones, by_area)

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._index: dict[Column, int] = {}
        self._found: list[list[ZoneCounts]] = []
        return self._task

    def reduce(self, window: Window, part: tuple[list[Column], list[ZoneCounts]]) -> None:
        columns, counts = part
        numbers = np.array([self._index.setdefault(c, len(self._index)) for c in columns], np.int32)
        self._found.append([each._replace(columns=numbers[each.columns]) for each in counts])

    def scores(self, ids: np.ndarray, with_presence: bool) -> dict[str, np.ndarray]:
        by_cells, *by_area = (
            scores_by_zone(
                ZoneCounts(*map(np.concatenate, zip(*parts))), ids, self._index, with_presence
            )
            for parts in zip(*self._found)
        )
        weighted = {name: s for each in by_area for name, s in each.items() if name not in _COUNTS}
        return {**by_cells, **weighted}


def _count(zones: Zones, by_area: bool, block: Block) -> tuple[list[Column], list[ZoneCounts]]:
    weights = block.areas if by_area else None
    return count_in_zones(zones.spans(block.window), block.pair(), block.meaning.selection, weights)
