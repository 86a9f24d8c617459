"""Shapes in a block, as stretches of cells along its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.counting import run_heads, run_lengths, unroll
from ..core.grid import Window

_OWNER_BITS = 31


class Spans(NamedTuple):
    """Owner `owners[i]` covers the flat cell positions from `starts[i]` up to `stops[i]`."""

    starts: np.ndarray
    stops: np.ndarray
    owners: np.ndarray

    @classmethod
    def of_cells(cls, owners: np.ndarray) -> Spans:
        """The runs of a block of owners, where a negative one is nobody."""
        starts = np.flatnonzero(run_heads(owners))
        runs = cls(starts, starts + run_lengths(starts, owners.size), owners.ravel()[starts])
        return runs.where(runs.owners >= 0)

    @classmethod
    def joined(cls, groups: Sequence[Spans]) -> Spans:
        filled = [group for group in groups if group.starts.size]
        if len(filled) == 1:
            return filled[0]
        return cls(*map(np.concatenate, zip(np.zeros((3, 0), np.int64), *filled)))

    def where(self, chosen: np.ndarray) -> Spans:
        return Spans(self.starts[chosen], self.stops[chosen], self.owners[chosen])

    def placed(self, part: Window, block: Window) -> Spans:
        """Spans of a part of a block, as spans of the block."""
        if part == block:
            return self
        inner = part.within(block)
        shift = self.starts // part.width * (block.width - part.width)
        shift += inner.row * block.width + inner.col
        return Spans(self.starts + shift, self.stops + shift, self.owners)

    def merged(self, size: int) -> Spans:
        """The same cover, with no cell twice for one owner."""
        if not self.starts.size:
            return self
        shift = self.owners.astype(np.int64) * (size + 1)
        order = np.argsort(shift + self.starts, kind="stable")
        starts, stops = (shift + self.starts)[order], (shift + self.stops)[order]
        reach = np.maximum.accumulate(stops)
        starts[1:] = np.maximum(starts[1:], reach[:-1])
        rest = Spans(starts - shift[order], stops - shift[order], self.owners[order])
        return rest.where(rest.stops > rest.starts)


class Overlay(NamedTuple):
    """A block cut into stretches that have one cover throughout. Some are of no length.

    `top` is each stretch's highest owner, or -1, and `owners` has the owner of every span. Where
    spans overlap, the stretch `shared[i]` is covered by `sharers[i]`, among others.
    """

    lengths: np.ndarray
    top: np.ndarray
    owners: np.ndarray
    shared: np.ndarray
    sharers: np.ndarray

    @classmethod
    def of(cls, spans: Spans, size: int) -> Overlay:
        """Owners are numbers from 0, and the spans are not empty."""
        # Where no two spans overlap, as on most maps, their starts and stops sort alike.
        keys = spans.starts << _OWNER_BITS
        keys |= spans.owners
        keys.sort()
        ends = np.empty(2 * keys.size + 2, np.min_scalar_type(-size - 1))
        ends[0], ends[1:-1:2], ends[-1] = 0, keys >> _OWNER_BITS, size
        ends[2:-1:2] = np.sort(spans.stops.astype(ends.dtype))
        lengths = np.diff(ends)
        if lengths.min() < 0:
            return cls._of_overlapping(spans, size)
        top = np.full(lengths.size, -1, np.int32)
        top[1::2] = keys & ((1 << _OWNER_BITS) - 1)
        return cls(lengths, top, spans.owners, *np.zeros((2, 0), np.int64))

    @classmethod
    def _of_overlapping(cls, spans: Spans, size: int) -> Overlay:
        spans = spans.where(np.argsort(spans.owners, kind="stable"))
        # One sort ranks all the ends. At one place, stops come first, so touching is no overlap.
        ends = np.concatenate([spans.stops, spans.starts])
        bits = ends.size.bit_length()
        keys = np.sort(ends << bits | np.arange(ends.size))
        ranks = np.empty_like(keys)
        ranks[keys & ((1 << bits) - 1)] = np.arange(1, ends.size + 1)
        claims, span = unroll(*np.split(ranks, 2)[::-1])
        top = np.full(ends.size + 1, -1)
        top[claims] = spans.owners[span]  # Of repeated indices, the last is kept.
        lengths = np.diff(keys >> bits, prepend=0, append=size)
        return cls(lengths, top, spans.owners, claims, spans.owners[span])

    def paint(self, values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """The block, given a value for each stretch."""
        return np.repeat(values, self.lengths).reshape(shape)
