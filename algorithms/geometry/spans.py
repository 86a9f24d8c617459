"""Shapes in a block, as stretches of cells along its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.counting import run_heads, run_lengths, unroll
from ..core.grid import Window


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
        nothing = cls(*np.zeros((3, 0), np.int64))
        return cls(*map(np.concatenate, zip(nothing, *groups)))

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

    `top` is each stretch's highest owner, or -1. `claims` and `claimants` pair every stretch
    with every owner that covers it.
    """

    lengths: np.ndarray
    top: np.ndarray
    claims: np.ndarray
    claimants: np.ndarray

    @classmethod
    def of(cls, spans: Spans, size: int) -> Overlay:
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
        return cls(np.diff(keys >> bits, prepend=0, append=size), top, claims, spans.owners[span])

    def paint(self, values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """The block, given a value for each stretch."""
        return np.repeat(values, self.lengths).reshape(shape)
