"""Merging small pieces into their largest neighbour: strip by strip, and then across the seams.

GDAL's sieve leaves small pieces that have only small neighbours, and a noisy image has many.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .connected_components import connected_components, numbered, painted, roots, touching


class Patchwork(NamedTuple):
    """The sizes of pieces, and in two rows the pairs of them that touch."""

    sizes: np.ndarray
    borders: np.ndarray

    def grouped(self, links: np.ndarray) -> tuple[np.ndarray, Patchwork]:
        groups = numbered(roots(self.sizes.size, *links)).astype(np.int32)
        return groups, Patchwork(np.bincount(groups, self.sizes), groups[self.borders])

    def sieved(self, smallest: float, held: np.ndarray) -> tuple[np.ndarray, Patchwork]:
        """Each piece's new number, and what is left. `held` pieces join no other."""
        numbers, rest = np.arange(self.sizes.size, dtype=np.int32), self
        # Small pieces may join each other and still be small, so this takes a few rounds.
        while True:
            small, (first, second) = rest.sizes < smallest, rest.borders
            pending = (first != second) & (small[first] | small[second])
            rest = rest._replace(borders=rest.borders.compress(pending, axis=1))
            by_size = np.argsort(rest.sizes, kind="stable")
            ranks, best = np.argsort(by_size), np.full(small.size, -1)
            np.maximum.at(best, rest.borders.ravel(), ranks[rest.borders[::-1].ravel()])
            small[numbers[held]] = False
            joining = np.flatnonzero(small & (best >= 0))
            if not joining.size:
                return numbers, rest
            groups, rest = rest.grouped(np.stack([joining, by_size[best[joining]]]))
            numbers = groups[numbers]


class Strip(NamedTuple):
    """`ids` numbers the pieces of `rest`, and `ends` has the labels of the first and last row."""

    ids: np.ndarray
    ends: np.ndarray
    rest: Patchwork


def sieve_strip(smallest: float, labels: np.ndarray) -> Strip:
    """Pieces in the first or last row may go on beyond it, and are left for `sieve_seams`."""
    runs, width = connected_components(labels), labels.shape[1]
    left = np.flatnonzero((runs.stops[:-1] == runs.starts[1:]) & (runs.starts[1:] % width > 0))
    neighbours = np.hstack([touching(runs, width, diagonal=False), (left, left + 1)])
    whole = Patchwork(np.bincount(runs.owners, runs.stops - runs.starts), runs.owners[neighbours])
    at_seam = (runs.starts < width) | (runs.starts >= labels.size - width)
    numbers, rest = whole.sieved(smallest, runs.owners[at_seam])
    return Strip(painted(runs, numbers[runs.owners], labels.shape), labels[[0, -1]], rest)


def sieve_seams(smallest: float, strips: Sequence[Strip]) -> list[np.ndarray]:
    """For each strip, the final id of each piece, from 1 in reading order; and last a 0."""
    starts = np.cumsum([0, *(strip.rest.sizes.size for strip in strips)])
    borders = [strip.rest.borders + start for strip, start in zip(strips, starts)]
    links = [np.zeros((2, 0), int)]
    for index, (upper, lower) in enumerate(zip(strips, strips[1:])):
        facing = np.stack([upper.ids[-1], lower.ids[0]])
        filled, facing = (facing >= 0).all(axis=0), facing + starts[index : index + 2, None]
        borders.append(facing[:, filled])
        links.append(facing[:, filled & (upper.ends[1] == lower.ends[0])])
    cut = Patchwork(np.concatenate([strip.rest.sizes for strip in strips]), np.hstack(borders))
    groups, whole = cut.grouped(np.hstack(links))
    numbers, _ = whole.sieved(smallest, held=np.zeros(0, int))
    return [np.append(ids, np.int32(0)) for ids in np.split(numbers[groups] + 1, starts[1:-1])]
