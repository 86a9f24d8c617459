"""The pairs of codes that each candidate forms with the reference in a block, counted by tile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.counting import distinct, look_up, narrowest, run_heads, run_lengths, run_weights
from ..pipeline.block_pass import Block
from .common_cells import count_gaps
from .jackknife import Tiles

# In place of a tile, for cells in which one candidate has no class, or several have none.
ONE_LACKS, SEVERAL_LACK = -2, -1
# Where more of the cells than this start a run in some map, counting cell by cell is faster.
_MOST_RUNS = 0.35
# A reference's longer palette is first cut down to the codes that occur.
_SHORT_PALETTE = 16


class Pairs(NamedTuple):
    """An item for each candidate, tile and two codes that occur together."""

    candidate: np.ndarray
    tile: np.ndarray
    true: np.ndarray
    mapped: np.ndarray
    cells: np.ndarray
    areas: np.ndarray

    def where(self, kept: np.ndarray) -> Pairs:
        return Pairs._make(each[kept] for each in self)


def count_pairs(tiles: Tiles, block: Block) -> Pairs:
    """Where all cells are alike, each has the area 1."""
    (reference, *candidates), gaps = block.stored, count_gaps(block.maps[1:])
    true, true_codes = reference.codes, np.arange(len(reference.palette))
    if true_codes.size > _SHORT_PALETTE:
        used = reference.counts() > 0
        true, true_codes = (
            look_up((used.cumsum() - used).astype(true.dtype), true),
            true_codes[used],
        )
    columns = tiles.columns(block.window)
    # A cell's key is its slot, true code and mapped code as one number. The slots are the tiles
    # of a row, and then two for the cells with gaps.
    slots = np.append(np.arange(columns[0], columns[-1] + 1), [ONE_LACKS, SEVERAL_LACK])
    shape = slots.size, true_codes.size, max(len(each.palette) for each in candidates)
    size = shape[0] * shape[1] * shape[2]
    kind, found = narrowest(size + 1).type, []
    # A row of tiles at a time keeps the keys short, and their counts in the processor's cache.
    for first_tile, rows in tiles.rows(block.window):
        base = np.broadcast_to((columns - columns[0]).astype(kind), gaps[rows].shape)
        if gaps[rows].any():
            base = np.maximum(base, (gaps[rows] > 0) * kind(slots.size - 2) + (gaps[rows] > 1))
        base = np.add(base * kind(shape[1]), true[rows], dtype=kind, casting="unsafe")
        base *= kind(shape[2])
        areas = None if block.areas is None else block.areas[rows]
        counted = _counted(base, [each.codes[rows] for each in candidates], size, areas)
        keys, cells, weights = zip(*counted)
        slot, row, col = np.unravel_index(np.concatenate(keys), shape)
        found.append(
            (
                np.arange(len(keys)).repeat([*map(len, keys)]),
                slots[slot] + first_tile * (slots[slot] >= 0),
                true_codes[row],
                col,
                np.concatenate(cells).astype(np.int64),
                np.concatenate(weights).astype(float),
            )
        )
    return Pairs._make(map(np.concatenate, zip(*found)))


def _counted(
    base: np.ndarray, planes: Sequence[np.ndarray], size: int, areas: np.ndarray | None
) -> Iterator[tuple[Any, Any, Any]]:
    """For each plane: the keys `base + plane` that occur, their cells, and their areas."""
    starts, lengths = _joint_runs(base, planes), None
    if starts is None:
        areas = None if areas is None else np.broadcast_to(areas, base.shape).ravel()
    else:
        lengths = run_lengths(starts, base.size).astype(float)
        areas = None if areas is None else run_weights(areas, starts, base.shape)
    base, *planes = (
        e.ravel() if starts is None else e.ravel().take(starts) for e in (base, *planes)
    )
    for plane in planes:
        keys = np.add(base, plane, dtype=base.dtype, casting="unsafe")
        # With many classes, most keys do not occur.
        known = distinct(keys) if size > 16 * keys.size + 2**14 else None
        bins = keys if known is None else known.searchsorted(keys)
        cells = np.bincount(bins, lengths)
        used = np.flatnonzero(cells > 0)
        weights = cells if areas is None else np.bincount(bins, areas)
        yield used if known is None else known.astype(np.int64), cells[used], weights[used]


def _joint_runs(base: np.ndarray, planes: Sequence[np.ndarray]) -> np.ndarray | None:
    """The starts of the runs along which no map changes; `None` if those are too short."""
    heads = run_heads(base)
    for plane in planes:
        heads |= run_heads(plane)
        if np.count_nonzero(heads) > _MOST_RUNS * heads.size:
            return None
    return np.flatnonzero(heads)
