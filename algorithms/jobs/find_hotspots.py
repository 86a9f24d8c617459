"""Hotspots: the places where two maps disagree most, ranked for a field visit."""

from __future__ import annotations

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..classes.styles import Marks
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import as_list_text
from ..focal.disagreement import Disagreement, HotspotKind
from ..focal.hotspot_cells import HotspotCells
from ..focal.hotspots import hotspot_ranking, hotspot_tables, search
from ..focal.summed_area import BlockStore
from ..focal.window_sizes import check_window
from ..meaning.meaning import Purpose
from ..output.scratch import scratch_folder
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.result import Result

# No score ramp or agreement map has magenta, so hotspots show over any of them.
_COLOR = "#ff1fd0"


def find_hotspots(
    pair: Pair,
    *,
    present: ClassList = "",
    window: int = 17,
    threshold: float = 0.5,
    count: int = 100,
    kind: HotspotKind = HotspotKind.ANY,
    in_reference: ClassList = "",
    in_predicted: ClassList = "",
    min_area: float = 0,
    min_cells: int = 1,
    runner: Runner = Runner(),
) -> Result:
    """Rank the places where two maps disagree most, by their disagreeing area.

    A hotspot is an 8-connected patch of cells whose match in a `window` is below `threshold`.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    present : With these classes named, cells match when both maps are present or both absent.
    window : An odd size, in cells. Larger gives fewer, smoother hotspots.
    threshold : The match, from 0 to 1, below which a cell is hot.
    count : The most hotspots to keep.
    kind : Count as disagreement only what is present in the reference alone, or in the prediction.
    in_reference, in_predicted : Count as disagreement only the differing cells that have one of
        these classes in that map.
    min_area, min_cells : The least size of a hotspot, in hectares and in cells.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The tables "output" (polygons) and "points" (a cell to visit in each), and "count".

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> missed = find_hotspots(pair, present=[1, 2], kind=HotspotKind.REFERENCE_ONLY, min_area=5)
    >>> [(row["longitude"], row["latitude"]) for row in missed.table("points").records()]
    """
    check_window(window)
    if count < 1 or not 0 <= threshold <= 1:
        raise InvalidSetting(tr("Ask for at least one hotspot, with a threshold from 0 to 1."))
    if not (min_area >= 0 and min_cells >= 0):
        raise InvalidSetting(tr("The least size of a hotspot must be 0 or more."))
    kind = HotspotKind(kind)
    # Against a mask, only a search for presence keeps the classes that are looked for.
    needs_classes = as_list_text(present) and any(map(as_list_text, (in_reference, in_predicted)))
    purpose = Purpose.PRESENCE if kind or needs_classes else Purpose.CLASSES
    with (
        Comparison.of(pair, purpose, present) as comparison,
        scratch_folder(runner.temp_folder) as folder,
    ):
        grid, areas = comparison.grid, comparison.frame.areas
        ranking = hotspot_ranking(count, min_area, min_cells, areas)
        store = BlockStore(folder, grid, window)
        counts = comparison.count(runner.part(0, 0.25), store)
        sought = Disagreement.of(counts, kind, in_reference, in_predicted)
        tables = store.tables(sought.planes, counts, runner.part(0.25, 0.45))
        cells = HotspotCells(tables, window, threshold, sought, counts.matrix.classes, areas)
        found = search(cells, store.blocks, ranking, grid, runner.part(0.45, 1))

    styles = {"output": Marks(_COLOR, wash=0.3), "points": Marks(_COLOR, label_field="rank")}
    settings = {
        "window": window,
        "threshold": threshold,
        "count": count,
        "kind": kind.name.lower(),
        "in_reference": as_list_text(in_reference) or None,
        "in_predicted": as_list_text(in_predicted) or None,
        "min_area": min_area,
        "min_cells": min_cells,
    }
    scores = {"count": len(found.outlines)}
    return comparison_result(counts, scores, hotspot_tables(found, counts), styles, settings)
