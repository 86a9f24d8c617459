"""Drawing cells at random from a map of any size, in two passes.

The first pass counts each class in horizontal strips of the grid. That settles how many points of
each stratum fall into each strip. The second pass gives the cells of those strips a random key
that depends only on the seed and the cell, and keeps the lowest. Blocks and threads play no part.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..classes.scheme import check_class_count
from ..classes.values import Entry, without_mark
from ..core.counting import look_up, narrowest, tally
from ..core.grid import Window
from ..core.runner import Runner
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from .census import Sizes

MOST_STRIPS = 8192
# In square metres. Cells at the edge of the globe have no area, and must still be drawable.
_LEAST_AREA = 1e-9
_STEPS = 128


class Cells(NamedTuple):
    """Drawn cells, each with the index of its stratum."""

    rows: np.ndarray
    cols: np.ndarray
    strata: np.ndarray


class StripCensus(Reducer):
    """Counts the entries of a lone map. `cells` and `areas` have an array over the strips for each.

    Areas are in square metres, and left empty where all cells are alike.
    """

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._stack, height = stack, stack.frame.grid.height
        self.strip_height = -(-height // MOST_STRIPS)
        self.strips = -(-height // self.strip_height)
        self.cells: dict[Entry, np.ndarray] = {}
        self.areas: dict[Entry, np.ndarray] = {}
        return partial(_count_strips, self.strip_height)

    def reduce(self, window: Window, part: tuple[Sequence[Entry], list[np.ndarray]]) -> None:
        entries, tables = part
        first = window.row // self.strip_height
        for totals, table in zip((self.cells, self.areas), tables):
            for entry, counts in zip(entries, table):
                if entry not in totals:
                    totals[entry] = np.zeros(self.strips, counts.dtype)
                totals[entry][first : first + counts.size] += counts
        check_class_count(list(self.cells), self._stack.maps[0].name)

    def sizes(self) -> Sizes:
        cells = np.array([each.sum() for each in self.cells.values()])
        areas = np.array([each.sum() for each in self.areas.values()])
        areas = areas if self.areas else cells * self._stack.frame.areas.typical
        return Sizes(list(self.cells), cells, areas / SQUARE_METRES_PER_HECTARE)


def draw(
    stack: Stack,
    census: StripCensus,
    strata: Mapping[Any, int],
    points: np.ndarray,
    seed: int,
    runner: Runner,
) -> Cells:
    """Draw cells without replacement, with a chance in proportion to their area, and shuffle them.

    `strata` gives each class the index of its stratum, and `points` has the size of each.
    """
    # Only `random` is used, since numpy may change its other streams from version to version.
    rng, quotas = np.random.default_rng(seed), []
    for stratum, size in enumerate(points.tolist()):
        own = [entry for entry in census.cells if strata.get(without_mark(entry)) == stratum]
        cells = np.sum([census.cells[entry] for entry in own], axis=0)
        areas = np.sum([(census.areas or census.cells)[entry] for entry in own], axis=0)
        areas = np.maximum(areas, _LEAST_AREA * cells)
        taken = _share_out(size, cells, areas, rng)
        strips = np.flatnonzero(taken)
        quotas.append(
            (strips, np.full(strips.size, stratum), taken[strips], cells[strips], areas[strips])
        )
    wanted = _Quotas(*map(np.concatenate, zip(*quotas)))
    lowest = _LowestKeys(wanted, strata, census.strip_height, np.uint64(rng.random() * 2**63))
    stack.run(runner, lowest, windows=[*filter(lowest.has_points_in, stack.blocks(runner))])
    drawn = lowest.cells()
    order = np.argsort(rng.random(drawn.rows.size))
    return Cells(*(each[order] for each in drawn))


def _share_out(
    size: int, cells: np.ndarray, areas: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """How many of `size` draws fall into each strip. One that repeats a cell is made again."""
    taken, typical = np.zeros(cells.size, np.int64), areas / np.maximum(cells, 1)
    while missing := size - taken.sum():
        left = cells - taken
        bounds = np.cumsum(typical * left)
        strips = np.searchsorted(bounds, rng.random(missing) * bounds[-1], side="right")
        slots = (rng.random(missing) * left[strips]).astype(np.int64)
        taken += np.bincount(np.unique(slots * cells.size + strips) % cells.size, None, cells.size)
    return taken


class _Quotas(NamedTuple):
    """For each strip and stratum that has points: how many, and its cells and area in all."""

    strips: np.ndarray
    strata: np.ndarray
    points: np.ndarray
    cells: np.ndarray
    areas: np.ndarray


class _LowestKeys(Reducer):
    """Finds the cells with the lowest keys for each quota."""

    def __init__(
        self, quotas: _Quotas, strata: Mapping[Any, int], strip_height: int, salt: np.uint64
    ) -> None:
        self._quotas, self._strata, self._height, self._salt = quotas, strata, strip_height, salt

    def has_points_in(self, window: Window) -> bool:
        return bool(_quotas_in(self._quotas, window, self._height).size)

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._parts: list[tuple[np.ndarray, ...]] = []
        return partial(_candidates, self._quotas, self._strata, self._height, self._salt)

    def reduce(self, window: Window, part: tuple[np.ndarray, ...]) -> None:
        self._parts.append(part)

    def cells(self) -> Cells:
        quota, keys, rows, cols = map(np.concatenate, zip(*self._parts))
        order = np.lexsort((keys, quota))
        ranks = np.arange(order.size) - np.searchsorted(quota[order], quota[order])
        kept = order[ranks < self._quotas.points[quota[order]]]
        return Cells(rows[kept], cols[kept], self._quotas.strata[quota[kept]])


def _count_strips(strip_height: int, block: Block) -> tuple[list[Entry], list[np.ndarray]]:
    """The block's entries, and their cells and any areas, each of shape (entries, strips)."""
    own, strips = block.stored[0], block.window.rows // strip_height
    size = int(strips[-1] - strips[0] + 1) * len(own.palette)
    codes = _by_row(own.codes, strips - strips[0], len(own.palette))
    tables = [tally(codes, size)]
    if block.areas is not None:
        tables.append(tally(codes, size, block.areas))
    tables = [table.reshape(-1, len(own.palette)).T for table in tables]
    used = np.flatnonzero(tables[0].any(axis=1))
    return [own.palette[code] for code in used], [table[used] for table in tables]


def _candidates(
    quotas: _Quotas, strata: Mapping[Any, int], strip_height: int, salt: np.uint64, block: Block
) -> tuple[np.ndarray, ...]:
    """The quota, key, row and column of each cell whose key may be among its quota's lowest."""
    own, window = block.stored[0], block.window
    here = _quotas_in(quotas, window, strip_height)
    strips, strip_of_quota = np.unique(quotas.strips[here], return_inverse=True)
    # The quota of each of those strips and each code, or -1.
    by_stratum = np.full((strips.size, len(strata) + 1), -1, np.int32)
    by_stratum[strip_of_quota, quotas.strata[here]] = here
    table = by_stratum[:, [strata.get(without_mark(entry), -1) for entry in own.palette]].ravel()

    # The odds that fewer cells than a quota's points lie under its bound are below 1 in 10¹⁵.
    ample = 2 * quotas.points + 40
    largest = 1.0 if block.areas is None else block.areas.max()
    bounds = ample * np.maximum(1 / quotas.cells, largest / quotas.areas)
    steps = np.append(np.ceil(np.minimum(bounds, 1) * _STEPS), 0).astype(np.uint8)

    lines = np.flatnonzero(np.isin(window.rows // strip_height, strips))
    strip_of_line = np.searchsorted(strips, window.rows[lines] // strip_height)
    codes = _by_row(own.codes[lines], strip_of_line, len(own.palette))
    # A cell's random number comes in two parts, as the cheap first one rules out most cells.
    coarse = _random_steps(salt, window.rows[lines], window.col, window.width)
    line, cols = np.divmod(np.flatnonzero(coarse < look_up(steps[table], codes)), window.width)
    quota, rows = table[codes[line, cols]], lines[line]
    fine = _random_bits(~salt, rows + window.row, cols + window.col) * 2.0**-64
    chance = (coarse[line, cols] + fine) / _STEPS
    area = 1.0 if block.areas is None else np.broadcast_to(block.areas, window.shape)[rows, cols]
    keys = chance / np.maximum(area, _LEAST_AREA)
    kept = (keys < (ample / quotas.areas)[quota]) | (chance < (ample / quotas.cells)[quota])
    return quota[kept], keys[kept], rows[kept] + window.row, cols[kept] + window.col


def _quotas_in(quotas: _Quotas, window: Window, strip_height: int) -> np.ndarray:
    first, last = window.row // strip_height, (window.bottom - 1) // strip_height
    return np.flatnonzero((quotas.strips >= first) & (quotas.strips <= last))


def _by_row(codes: np.ndarray, groups: np.ndarray, width: int) -> np.ndarray:
    """`codes` as indices into a table that has `width` entries for each ascending group of rows."""
    return codes + (groups * width).astype(narrowest((groups[-1] + 1) * width))[:, None]


def _random_steps(salt: np.uint64, rows: np.ndarray, left: int, width: int) -> np.ndarray:
    """A random number below `_STEPS` for each cell of some rows. One hash serves eight cells."""
    bits = _random_bits(salt, rows[:, None], np.arange(left // 8, (left + width + 7) // 8))
    return bits.view(np.uint8)[:, left % 8 :][:, :width] & np.uint8(_STEPS - 1)


def _random_bits(salt: np.uint64, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
    """64 random bits that depend only on the salt and the place. The hash is SplitMix64."""
    state = (rows.astype(np.int64) << 31 | cols).view(np.uint64)
    state *= np.uint64(0x9E3779B97F4A7C15)
    state += salt
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    state ^= state >> np.uint64(31)
    return state
