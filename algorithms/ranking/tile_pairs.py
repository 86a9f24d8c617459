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
    """The pairs of each candidate. Where all cells are alike, each has the area 1."""
    (reference, *candidates), gaps = block.stored, count_gaps(block.maps[1:])
    true, true_codes = _without_unused(reference)
    # Each candidate's own code for each true code. Where it has none, any of its codes will do.
    entries = [block.maps[0].palette[code] for code in true_codes]
    twins = [positions(entries, each.palette) % len(each.palette) for each in block.maps[1:]]
    numbers, down, across = tiles.of(block.window)
    slots = np.append(numbers, [ONE_LACKS, SEVERAL_LACK])
    # A cell's group is its slot and its true code as one number.
    kind = narrowest(slots.size * true_codes.size + 1).type
    groups = down.astype(kind) + across.astype(kind)
    if gaps.any():
        np.maximum(groups, (gaps > 0) * kind(numbers.size) + (gaps > 1), out=groups)
    groups *= kind(true_codes.size)
    np.add(groups, true, out=groups, casting="unsafe")
    items, planes = _items(groups, [true, *(each.codes for each in candidates)], block.areas)
    shape = slots.size, true_codes.size, max(len(each.palette) for each in candidates)
    tile_of, true_of = slots.repeat(true_codes.size), np.tile(true_codes, slots.size)
    return [
        Pairs(tile_of[group], true_of[group], *rest)
        for group, *rest in _by_group(items, planes, twins, shape)
    ]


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

    The items' keys are their groups, and `planes` has the true codes first. `shape` is the numbers
    of slots, true codes and mapped codes.

    Maps mostly agree, so only the items that differ are counted. The rest of each group agrees.
    """
    (true, *candidates), (slots, codes, width) = planes, shape
    groups, *totals = items.counted(slots * codes)
    expected: dict[bytes, np.ndarray] = {}
    # A pair's key is its group and its mapped code as one number.
    size = slots * codes * width
    kind = narrowest(size + 1)
    first_keys = np.multiply(items.keys, width, dtype=kind, casting="unsafe")
    for plane, twin in zip(candidates, twins):
        twin = twin.astype(narrowest(width))
        if twin.tobytes() not in expected:
            expected[twin.tobytes()] = look_up(twin, true)
        pairs = items._replace(keys=np.add(first_keys, plane, dtype=kind, casting="unsafe"))
        differing = pairs.at(np.flatnonzero(plane != expected[twin.tobytes()]))
        keys, *amounts = differing.counted(size)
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
