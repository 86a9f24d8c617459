"""Hotspots: the places where two maps disagree most, ranked for a field visit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .core import colors
from .core.counting import run_heads
from .core.errors import MapAgreementError
from .core.focal import window_scores
from .core.grid import Window
from .core.language import tr
from .core.legend import Marks
from .core.matrix import SQUARE_METRES_PER_HECTARE
from .core.pairs import Kind, PairBlock
from .core.patches import BlockPatches, PatchFinder
from .core.pieces import painted, pieces
from .core.presence import Presence
from .core.result import Result
from .core.spans import Spans
from .core.table import Shapes, Table, class_type
from .core.windows import check_window
from .raster.areas import CellAreas
from .raster.comparison import Comparison
from .raster.crs import to_degrees
from .raster.outlines import Piece, join, trace
from .raster.question import presence_note, presence_question
from .raster.runner import Runner
from .raster.scratch import Spooled, WindowSums, scratch_for
from .raster.sources import Pair
from .raster.survey import Survey
from .raster.wkb import point


class Totals(NamedTuple):
    """What is added up over each patch. Areas are in cells where all cells are alike."""

    differing_area: Any
    area: Any
    cells: Any
    differing: Any
    counted: Any
    rows: Any
    cols: Any


class Site(NamedTuple):
    """The disagreeing cells of one pair of classes in a hotspot, and the best of them to visit:
    the one with the lowest focal match, then the nearest to the hotspot's middle.
    """

    cells: int
    best: tuple[float, float, int, int]


def find_hotspots(
    pair: Pair,
    *,
    present: str = "",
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
        raise MapAgreementError(tr("Ask for at least one hotspot, with a threshold from 0 to 1."))
    with (
        Comparison(pair, present.strip() or None) as comparison,
        scratch_for(comparison.grid, window) as scratch,
    ):
        grid = comparison.grid
        survey = Survey(comparison, runner.part(0, 0.2), scratch.rider)
        survey.check_scorable()
        presence = presence_question(survey) if comparison.present else None
        planes = partial(_planes, presence=presence)
        sums = scratch.sums(planes, 2, survey.counts["cells_outside"] > 0, runner.part(0.2, 0.4))
        heat = _Heat(sums, presence, window, threshold, comparison.frame.areas, grid.window)

        finder = PatchFinder(grid.width)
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

    tables = _tables(survey, totals, sites, join(outlines, grid, runner.part(0.95, 1)))
    styles = {
        "output": Marks(colors.RED, wash=0.35),
        "points": Marks(colors.RED, label_field="rank"),
    }
    result = survey.result({"count": len(sites)}, tables, styles)
    if presence:
        result.notes.append(presence_note(survey, presence))
    return result


def _planes(block: PairBlock, presence: Presence | None) -> list[np.ndarray]:
    counted = block.kinds <= Kind.SAME
    agree = np.equal(*block.flags(*presence)) if presence else block.kinds == Kind.SAME
    return [agree & counted, counted]


@dataclass(frozen=True)
class _Heat:
    sums: WindowSums
    presence: Presence | None
    size: int
    threshold: float
    areas: CellAreas
    whole: Window

    def patches(self, count: int, spooled: Spooled) -> BlockPatches:
        window, block = spooled.window, spooled.load()
        runs, _ = self._hot_runs(window)
        agree, counted = _planes(block, self.presence)
        state = block.paint((counted & ~agree).astype(np.uint8) + counted)
        differing, lengths = state == 2, runs.stops - runs.starts
        row, col = np.divmod(runs.starts, window.width)
        row, col = row + window.row, col + window.col
        weights = self.areas.of(window)
        differing_cells = _over_runs(differing, runs)
        by_run = Totals(
            differing_cells if weights is None else _over_runs(differing * weights, runs),
            lengths
            if weights is None
            else _over_runs(np.broadcast_to(weights, window.shape), runs),
            lengths,
            differing_cells,
            _over_runs(state > 0, runs),
            row * lengths,
            col * lengths + lengths * (lengths - 1) // 2,
        )
        totals = np.stack([np.bincount(runs.owners, column) for column in by_run], axis=1)
        first = (row * self.whole.width + col)[np.unique(runs.owners, return_index=True)[1]]
        return BlockPatches.of(
            painted(runs, runs.owners.astype(np.int32), window.shape), totals, first, count
        )

    def details(
        self, middle_rows: np.ndarray, middle_cols: np.ndarray, work: tuple[Spooled, dict[int, int]]
    ) -> tuple[list[Piece], list[tuple[int, tuple[Any, Any], Site]]]:
        spooled, members = work
        window, block = spooled.window, spooled.load()
        runs, match = self._hot_runs(window)
        rank_of = np.full(runs.owners.max() + 1, -1, np.int32)
        rank_of[list(members)] = list(members.values())
        ranks = painted(runs, rank_of[runs.owners], window.shape)

        agree, counted = _planes(block, self.presence)
        cells = np.flatnonzero((ranks >= 0) & block.paint(counted & ~agree))
        keys = ranks.ravel()[cells].astype(np.int64) * counted.size + block.codes.ravel()[cells]
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(run_heads(keys[order]))
        visits = []
        for key, group in zip(keys[order[starts]].tolist(), np.split(cells[order], starts[1:])):
            rank, code = divmod(key, counted.size)
            scores = match.ravel()[group]
            rows, cols = np.divmod(group[scores == scores.min()], window.width)
            rows, cols = rows + window.row, cols + window.col
            distances = np.hypot(rows - middle_rows[rank], cols - middle_cols[rank])
            best = distances.argmin()
            reference, predicted = divmod(code, len(block.predicted))
            site = Site(group.size, (scores.min(), distances[best], rows[best], cols[best]))
            visits.append((rank, (block.reference[reference], block.predicted[predicted]), site))
        return trace(window, ranks, self.whole), visits

    def _hot_runs(self, window: Window) -> tuple[Spans, np.ndarray]:
        match = window_scores(
            "match", self.sums.around(window, [self.size]).sums(self.size, window)
        )
        return pieces((match < self.threshold).view(np.int8) - np.int8(1), diagonal=True), match


def _over_runs(values: np.ndarray, runs: Spans) -> np.ndarray:
    if not runs.starts.size:
        return np.zeros(0)
    cuts = np.stack([runs.starts, runs.stops], axis=1).ravel()
    return np.add.reduceat(
        values.ravel(), cuts[: -1 if cuts[-1] == values.size else None], dtype=float
    )[::2]


def _tables(
    survey: Survey,
    totals: Totals,
    sites: list[dict[tuple[Any, Any], Site]],
    outlines: dict[int, bytes],
) -> dict[str, Any]:
    grid, areas, matrix = survey.comparison.grid, survey.comparison.frame.areas, survey.matrix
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
        "reference_label": (str, [matrix.looks[pair[0]].label for pair in pairs]),
        "predicted_label": (str, [matrix.looks[pair[1]].label for pair in pairs]),
        "longitude": longitude,
        "latitude": latitude,
    }
    return {
        "output": partial(
            Table.of, columns, Shapes([outlines[index] for index in range(len(sites))], grid.crs)
        ),
        "points": partial(Table.of, columns, Shapes([*map(point, x, y)], grid.crs, points=True)),
    }
