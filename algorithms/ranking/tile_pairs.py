"""The pairs of codes that each candidate forms with the reference in a block, counted by tile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..classes.categorical import Categorical
from ..core.counting import distinct, look_up, narrowest, run_heads, run_lengths, run_weights
from ..metrics.crosstab import positions
from ..pipeline.block_pass import Block
from .common_cells import count_gaps
from .jackknife import Tiles

# In place of a tile, for cells in which one candidate has no class, or several have none.
ONE_LACKS, SEVERAL_LACK = -2, -1
# Where more of the cells than this start a run in some map, counting cell by cell is faster.
_MOST_RUNS = 0.2
# A reference's longer palette is first cut down to the codes that occur.
_SHORT_PALETTE = 16


class Pairs(NamedTuple):
    """Of one candidate: an item for each tile and two codes that occur together."""

    tile: np.ndarray
    true: np.ndarray
    mapped: np.ndarray
    cells: np.ndarray
    areas: np.ndarray


class _Items(NamedTuple):
    """Cells or runs of cells. Without `lengths` each is one cell, and without `areas` all alike."""

    keys: np.ndarray
    lengths: np.ndarray | None
    areas: np.ndarray | None

    def at(self, index: np.ndarray) -> _Items:
        return _Items._make(e if e is None else e.take(index, mode="wrap") for e in self)

    def counted(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The keys below `size` that occur, and the cells and the area of each."""
        # With many classes, most keys do not occur.
        known = distinct(self.keys) if size > 16 * self.keys.size + 2**14 else None
        bins = self.keys if known is None else known.searchsorted(self.keys)
        cells = np.bincount(bins, self.lengths)
        used = np.flatnonzero(cells > 0)
        areas = cells if self.areas is None else np.bincount(bins, self.areas)
        return used if known is None else known.astype(np.int64), cells[used], areas[used]


def count_pairs(tiles: Tiles, block: Block) -> list[Pairs]:
    """Where all cells are alike, each has the area 1."""
    (reference, *candidates), gaps = block.stored, count_gaps(block.maps[1:])
    true, true_codes = _without_unused(reference)
    # For each candidate and true code, its own code for that entry, or any other of its codes.
    entries = [block.maps[0].palette[code] for code in true_codes]
    twins = [positions(entries, each.palette) % len(each.palette) for each in block.maps[1:]]
    columns = tiles.columns(block.window)
    # The slots are the tiles of a row, and then two for the cells with gaps.
    slots = np.append(np.arange(columns[0], columns[-1] + 1), [ONE_LACKS, SEVERAL_LACK])
    shape = slots.size, true_codes.size, max(len(each.palette) for each in candidates)
    kind, found = narrowest(shape[0] * shape[1] * shape[2] + 1).type, []
    # A row of tiles at a time keeps the keys short, and their counts in the processor's cache.
    for first_tile, rows in tiles.rows(block.window):
        slot = np.broadcast_to((columns - columns[0]).astype(kind), gaps[rows].shape)
        if gaps[rows].any():
            slot = np.maximum(slot, (gaps[rows] > 0) * kind(slots.size - 2) + (gaps[rows] > 1))
        groups = np.add(slot * kind(shape[1]), true[rows], dtype=kind, casting="unsafe")
        planes = [true[rows], *(each.codes[rows] for each in candidates)]
        items = _items(groups, planes, None if block.areas is None else block.areas[rows])
        tile_of = np.repeat(slots + first_tile * (slots >= 0), shape[1])
        true_of = np.tile(true_codes, slots.size)
        found.append(
            [(tile_of[g], true_of[g], *rest) for g, *rest in _by_group(*items, twins, shape)]
        )
    return [Pairs._make(map(np.concatenate, zip(*own))) for own in zip(*found)]


def _without_unused(block: Categorical) -> tuple[np.ndarray, np.ndarray]:
    """The cells as indices into the codes that occur, and those codes."""
    if len(block.palette) <= _SHORT_PALETTE:
        return block.codes, np.arange(len(block.palette))
    used = block.counts() > 0
    index = (used.cumsum() - used).astype(block.codes.dtype)
    return look_up(index, block.codes), np.flatnonzero(used)


def _items(
    groups: np.ndarray, planes: Sequence[np.ndarray], areas: np.ndarray | None
) -> tuple[_Items, list[np.ndarray]]:
    """The runs along which no map changes or, if those are short, the cells; and their codes."""
    heads = run_heads(groups)
    for plane in planes[1:]:
        heads |= run_heads(plane)
        if np.count_nonzero(heads) > _MOST_RUNS * heads.size:
            areas = areas if areas is None else np.broadcast_to(areas, groups.shape).ravel()
            return _Items(groups.ravel(), None, areas), [each.ravel() for each in planes]
    starts = np.flatnonzero(heads)
    keys, *codes = (each.ravel().take(starts, mode="wrap") for each in (groups, *planes))
    areas = areas if areas is None else run_weights(areas, starts, groups.shape)
    return _Items(keys, run_lengths(starts, groups.size).astype(float), areas), codes


def _by_group(
    items: _Items, planes: Sequence[np.ndarray], twins: Sequence[np.ndarray], shape: tuple[int, ...]
) -> Iterator[tuple[Any, ...]]:
    """For each candidate: the group, mapped code, cells and area of each pair that occurs.

    An item's group is its slot and true code as one number, and `planes` has the true codes first.
    Maps mostly agree, so only the items that differ are counted. The rest of each group agrees.
    """
    (true, *candidates), (slots, codes, width) = planes, shape
    groups, *totals = items.counted(slots * codes)
    expected: dict[bytes, np.ndarray] = {}
    for plane, twin in zip(candidates, twins):
        twin = twin.astype(narrowest(width))
        if twin.tobytes() not in expected:
            expected[twin.tobytes()] = look_up(twin, true)
        index = np.flatnonzero(plane != expected[twin.tobytes()])
        differing = items.at(index)
        np.multiply(differing.keys, differing.keys.dtype.type(width), out=differing.keys)
        np.add(differing.keys, plane.take(index, mode="wrap"), out=differing.keys, casting="unsafe")
        keys, *amounts = differing.counted(slots * codes * width)
        group, mapped = np.divmod(keys, width)
        rest = [
            total - np.bincount(group, amount, slots * codes)[groups]
            for total, amount in zip(totals, amounts)
        ]
        agree = rest[0] > 0
        yield (
            np.append(group, groups[agree]),
            np.append(mapped, twin[groups[agree] % codes]),
            *(np.append(amount, more[agree]) for amount, more in zip(amounts, rest)),
        )
