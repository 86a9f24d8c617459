"""The hot cells of one block: those around which the two maps mostly disagree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..align.cell_areas import CellAreas
from ..classes.selection import Selection
from ..core.counting import run_heads
from ..core.grid import Window
from ..geometry.connected_components import connected_components, painted
from ..geometry.largest_components import BlockComponents
from ..geometry.spans import Spans
from ..io.polygonize import Piece, trace
from ..metrics.crosstab import PairBlock
from .metrics import match_planes, window_scores
from .summed_area import Spooled, WindowSums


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


def agreement_planes(block: PairBlock, presence: Selection | None) -> list[np.ndarray]:
    same, counted = match_planes(block, presence, gaps_count=False)
    return [np.equal(*block.flags(presence)) & counted if presence else same, counted]


@dataclass(frozen=True)
class HotspotCells:
    """Finds the hot cells of a block twice: to weigh its patches, and to draw the largest."""

    sums: WindowSums
    presence: Selection | None
    size: int
    threshold: float
    areas: CellAreas
    whole: Window

    def patches(self, count: int, spooled: Spooled) -> BlockComponents:
        window, block = spooled.window, spooled.load()
        runs, _ = self._hot_runs(window)
        agree, counted = agreement_planes(block, self.presence)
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
        return BlockComponents.of(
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

        agree, counted = agreement_planes(block, self.presence)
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
        return connected_components(
            (match < self.threshold).view(np.int8) - np.int8(1), diagonal=True
        ), match


def _over_runs(values: np.ndarray, runs: Spans) -> np.ndarray:
    if not runs.starts.size:
        return np.zeros(0)
    cuts = np.stack([runs.starts, runs.stops], axis=1).ravel()
    return np.add.reduceat(
        values.ravel(), cuts[: -1 if cuts[-1] == values.size else None], dtype=float
    )[::2]
