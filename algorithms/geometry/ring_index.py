"""A spatial index of rings and their edges."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.counting import unroll
from .rings import Bounds, Rings

# Long rings are cut into chains of this many edges, each with bounds of its own.
CHAIN_EDGES = 64
_BOXES_AT_A_TIME = 256


class Edges(NamedTuple):
    """Edge `i` runs from `x1[i], y1[i]` to `x2[i], y2[i]`, in the ring `rings[i]`."""

    x1: np.ndarray
    y1: np.ndarray
    x2: np.ndarray
    y2: np.ndarray
    rings: np.ndarray


class RingIndex:
    """Finds the rings and edges near a box. `bounds` has each ring's."""

    def __init__(self, rings: Rings) -> None:
        self.rings, offsets = rings, rings.offsets
        sizes = np.diff(offsets)
        # A chain's edges leave the vertices from its start up to the next start, and reach its end.
        if sizes.max(initial=0) <= CHAIN_EDGES:
            self._first_chains = np.arange(offsets.size)
            self._starts, self._ends = offsets, offsets[:-1]
            self._chains = self.bounds = rings.bounds
        else:
            counts = -(-sizes // CHAIN_EDGES)
            self._first_chains = np.concatenate([[0], np.cumsum(counts)])
            steps, ring = unroll(np.zeros_like(counts), counts)
            self._starts = np.append(offsets[ring] + steps * CHAIN_EDGES, offsets[-1])
            self._ends = self._starts[1:].copy()
            self._ends[self._first_chains[1:] - 1] = offsets[:-1]
            x, y = rings.x[self._ends], rings.y[self._ends]
            own = Bounds(rings.x, rings.y, rings.x, rings.y).grouped(self._starts[:-1])
            self._chains = own.union(Bounds(x, y, x, y))
            self.bounds = self._chains.grouped(self._first_chains[:-1])
        self._by_y = np.argsort(self.bounds.y_min)
        self._y_mins = self.bounds.y_min[self._by_y]
        self._reach = np.maximum.accumulate(self.bounds.y_max[self._by_y])

    def near(self, box: Bounds) -> np.ndarray:
        """The rings whose bounds meet the box, ascending."""
        first = np.searchsorted(self._reach, box.y_min)
        band = self._by_y[first : np.searchsorted(self._y_mins, box.y_max, "right")]
        return np.sort(band[self.bounds.chosen(band).meets(box)])

    def edges(self, rings: np.ndarray, box: Bounds) -> Edges:
        """Edges that enclose the same part of the box as these rings do.

        Chains above and below it are left out, and those beside it are cut short to one edge.
        Rings are counted by their place in `rings`.
        """
        chains, owners = unroll(self._first_chains[rings], self._first_chains[rings + 1])
        stops = self._starts[chains + 1]
        if chains.size > rings.size:
            bounds = self._chains.chosen(chains)
            stops = np.where(bounds.meets(box), stops, self._starts[chains] + 1)
            level = (bounds.y_max >= box.y_min) & (bounds.y_min <= box.y_max)
            chains, owners, stops = chains[level], owners[level], stops[level]
        return self._edges(chains, stops, owners)

    def crossed(self, boxes: Bounds) -> np.ndarray:
        """Which boxes an edge passes through. Boxes that follow each other should lie close."""
        crossed = np.zeros(boxes.x_min.size, bool)
        for start in range(0, crossed.size, _BOXES_AT_A_TIME):
            some = boxes.chosen(np.s_[start : start + _BOXES_AT_A_TIME])
            whole = some.total()
            rings = self.near(whole)
            chains, _ = unroll(self._first_chains[rings], self._first_chains[rings + 1])
            chains = chains[self._chains.chosen(chains).meets(whole)]
            box, chain = np.nonzero(some.chosen(np.s_[:, None]).meets(self._chains.chosen(chains)))
            *ends, box = self._edges(chains[chain], self._starts[chains[chain] + 1], box)
            crossed[start + box[_passes_through(some.chosen(box), *ends)]] = True
        return crossed

    def _edges(self, chains: np.ndarray, stops: np.ndarray, owners: np.ndarray) -> Edges:
        starts, x, y = self._starts[chains], self.rings.x, self.rings.y
        vertices, chain = unroll(starts, stops)
        following = vertices + 1
        following[np.cumsum(stops - starts) - 1] = self._ends[chains]
        return Edges(x[vertices], y[vertices], x[following], y[following], owners[chain])


def _passes_through(
    box: Bounds, x1: np.ndarray, y1: np.ndarray, x2: np.ndarray, y2: np.ndarray
) -> np.ndarray:
    """An edge misses a box if their bounds are apart, or all corners are on one side of it."""
    run, rise = x2 - x1, y2 - y1
    side = run * (box.y_min + box.y_max - 2 * y1) - rise * (box.x_min + box.x_max - 2 * x1)
    reach = np.abs(run) * (box.y_max - box.y_min) + np.abs(rise) * (box.x_max - box.x_min)
    return (np.abs(side) <= reach) & box.meets(Bounds(x1, y1, x1, y1).union(Bounds(x2, y2, x2, y2)))
