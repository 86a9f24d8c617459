"""A spatial index of rings and their edges."""

from __future__ import annotations

import numpy as np

from ..core.counting import run_heads, unroll
from .rings import Bounds, Rings

# Long rings are cut into chains of this many edges, each with bounds of its own.
CHAIN_EDGES = 64


class RingIndex:
    """Finds the rings and edges near a box. `bounds` has a box for each ring."""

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

    @property
    def nbytes(self) -> int:
        """About how much memory it takes, with its rings."""
        return 16 * self.rings.x.size + 64 * self._ends.size

    def near(self, box: Bounds) -> np.ndarray:
        """The rings whose bounds meet the box, ascending."""
        return np.flatnonzero(self.bounds.meets(box))

    def outlines(self, chosen: np.ndarray, box: Bounds) -> Rings:
        """The chosen rings, the same within the box, but with their detours beyond it cut short."""
        rings = self.rings
        if chosen.size == rings.features.size and self._ends.size < 2 * chosen.size:
            return rings
        chains, owners = unroll(self._first_chains[chosen], self._first_chains[chosen + 1])
        starts, stops = self._starts[chains], self._starts[chains + 1]
        if chains.size > chosen.size:
            # Chains that follow each other on one side of the box become one edge.
            x_min, y_min, x_max, y_max = self._chains.chosen(chains)
            beyond = [y_max < box.y_min, y_min > box.y_max, x_max < box.x_min, x_min > box.x_max]
            side = np.select(beyond, [1, 2, 3, 4])
            kept = np.flatnonzero((side == 0) | run_heads(side) | run_heads(owners))
            starts, stops, owners = starts[kept], stops[kept], owners[kept]
            stops = np.where(side[kept] == 0, stops, starts + 1)
        vertices = _ranges(starts, stops)
        offsets = np.append(0, np.cumsum(stops - starts))[np.append(run_heads(owners), True)]
        x, y = rings.x.take(vertices, mode="wrap"), rings.y.take(vertices, mode="wrap")
        return Rings(x, y, offsets, rings.parts[chosen], rings.features[chosen])


def _ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Every number of every range, in order."""
    counts = stops - starts
    numbers = np.repeat(stops - np.cumsum(counts), counts)
    numbers += np.arange(numbers.size)
    return numbers
