"""The work on one block in a search for hotspots.

A cell is hot if the maps mostly disagree around it. `patches` finds such cells and keeps their
runs in a file, so that the later steps need look only at those of the largest patches.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..align.cell_areas import CellAreas
from ..core.counting import distinct, look_up, run_heads, run_lengths, unroll
from ..core.grid import Window
from ..geometry.connected_components import connected_components, painted
from ..geometry.largest_components import BlockComponents, Ranking
from ..geometry.spans import Spans
from ..io.polygonize import Piece, trace
from ..metrics.crosstab import positions
from .disagreement import Disagreement
from .levels import strips
from .metrics import MAPPED_METRICS
from .summed_area import StoredBlock, SummedAreaTables

# Each sought cell takes about 100 bytes while it is looked at.
_BATCH_CELLS = 2**17

# A block, and the rank of the hotspot to which each of some of its patches belongs.
Members = tuple[StoredBlock, dict[int, int]]


class Totals(NamedTuple):
    """What is added up over each patch. Areas are in cells where all cells are alike.

    `rows` and `cols` are the sums of its cells' positions.
    """

    sought_area: Any
    area: Any
    cells: Any
    sought: Any
    matching: Any
    counted: Any
    rows: Any
    cols: Any


@dataclass(frozen=True)
class HotspotCells:
    """A pair of classes is numbered `reference * len(classes) + predicted`, by their indices."""

    tables: SummedAreaTables
    size: int
    threshold: float
    disagreement: Disagreement
    classes: Sequence[Any]
    areas: CellAreas

    def patches(self, ranking: Ranking, stored: StoredBlock) -> BlockComponents:
        """The block's patches of hot cells, with their `Totals`."""
        window, block = stored.window, stored.load()
        hot = self._match(window) < np.float32(self.threshold)
        runs = connected_components(hot.view(np.int8) - np.int8(1), diagonal=True)
        np.save(_runs_path(stored), runs)

        codes, lengths = block.codes[hot], runs.stops - runs.starts
        counted, matching, sought = (
            look_up(block.spread(table), codes) for table in self.disagreement.tables(block)
        )
        row, col = np.divmod(runs.starts, window.width)
        row, col = row + window.row, col + window.col

        def by_run(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, np.cumsum(lengths) - lengths, dtype=float)

        areas = self.areas.of(window)
        areas = None if areas is None else np.broadcast_to(areas, window.shape)[hot]
        of_runs = Totals(
            sought_area=by_run(sought if areas is None else sought * areas),
            area=lengths if areas is None else by_run(areas),
            cells=lengths,
            sought=by_run(sought),
            matching=by_run(matching),
            counted=by_run(counted),
            rows=row * lengths,
            cols=col * lengths + lengths * (lengths - 1) // 2,
        )
        totals = np.stack([np.bincount(runs.owners, column) for column in of_runs], axis=1)
        first = (row * self.tables.whole.width + col)[np.unique(runs.owners, return_index=True)[1]]
        labels = painted(runs, runs.owners.astype(np.int32), window.shape)
        return BlockComponents.of(labels, totals, first, ranking)

    def outlines(self, members: Members) -> tuple[list[Piece], tuple[np.ndarray, np.ndarray]]:
        """The hotspots' outlines; and each `rank * len(classes)² + pair`, with its sought cells."""
        window, runs = members[0].window, _ranked_runs(members)
        pieces = trace(window, painted(runs, runs.owners, window.shape), self.tables.whole)
        keys = np.concatenate(
            [
                ranks.astype(np.int64) * len(self.classes) ** 2 + pairs
                for _, ranks, pairs in self._sought(members[0], runs)
            ]
        )
        keys.sort()
        starts = np.flatnonzero(run_heads(keys))
        return pieces, (keys[starts], run_lengths(starts, keys.size))

    def sites(self, pairs: np.ndarray, middles: np.ndarray, members: Members) -> np.ndarray:
        """Some cells of each hotspot's pair in `pairs`, among them the block's best to visit.

        `middles` is (2, hotspots). The result is (5, sites): the rank, the focal match, the
        distance from the middle, the row and the column.
        """
        window, sites = members[0].window, [np.zeros((5, 0))]
        for cells, ranks, own in self._sought(members[0], _ranked_runs(members)):
            if (chosen := own == pairs[ranks]).any():
                rows, cols = np.divmod(cells[chosen], window.width)
                found = ranks[chosen], rows + window.row, cols + window.col
                sites.append(self._best_sites(*found, middles))
        return np.hstack(sites)

    def _best_sites(
        self, ranks: np.ndarray, rows: np.ndarray, cols: np.ndarray, middles: np.ndarray
    ) -> np.ndarray:
        box = Window.between(rows.min(), cols.min(), rows.max() + 1, cols.max() + 1)
        match = self._match(box)[rows - box.row, cols - box.col]
        distances = (rows - middles[0, ranks]) ** 2 + (cols - middles[1, ranks]) ** 2
        best = least_in_group(ranks, match, distances)
        return np.array([each[best] for each in (ranks, match, distances, rows, cols)], float)

    def _match(self, window: Window) -> np.ndarray:
        corners = self.tables.around(window, [self.size])
        match = np.empty(window.shape, np.float32)
        for strip in strips(window):
            sums = corners.sums(self.size, strip).astype(np.float32)
            match[strip.within(window).slices] = MAPPED_METRICS["match"].scores(sums, drop=False)
        return match

    def _sought(self, stored: StoredBlock, runs: Spans) -> Iterator[list[np.ndarray]]:
        """The sought cells in the runs, in batches: the flat position, rank and pair of each."""
        block = stored.load()
        reference, predicted = (
            positions(palette, self.classes).astype(np.int32)
            for palette in (block.reference, block.predicted)
        )
        numbers = reference[:, None] * len(self.classes) + predicted
        table = np.where(self.disagreement.tables(block)[2], numbers, -1).ravel()
        batches = np.cumsum(runs.stops - runs.starts) // _BATCH_CELLS
        for batch in distinct(batches):
            starts, stops, ranks = runs.where(batches == batch)
            cells, run = unroll(starts, stops)
            pairs = look_up(table, block.codes.ravel()[cells])
            kept = pairs >= 0
            yield [cells[kept], ranks[run[kept]], pairs[kept]]


def least_in_group(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """For each group, ascending, the index of its item with the least keys; of equals the first."""
    index = np.argsort(groups, kind="stable")
    for key in keys:
        starts, values = np.flatnonzero(run_heads(groups[index])), key[index]
        least = np.minimum.reduceat(values, starts)
        index = index[values == np.repeat(least, run_lengths(starts, index.size))]
    return index[run_heads(groups[index])]


def _runs_path(stored: StoredBlock) -> Path:
    return stored.path.with_suffix(".hot.npy")


def _ranked_runs(members: Members) -> Spans:
    """The runs of the block that are in a hotspot, each owned by its rank."""
    stored, ranks = members
    starts, stops, patches = np.load(_runs_path(stored))
    rank_of = np.full(patches.max() + 1, -1, np.int32)
    rank_of[list(ranks)] = list(ranks.values())
    return Spans(starts, stops, rank_of[patches]).where(rank_of[patches] >= 0)
