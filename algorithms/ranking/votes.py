"""The candidates' votes in each cell: how many are right, or which class most of them give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry, Gap, is_class
from ..core.counting import narrowest
from .common_cells import shared_codes

# In a consensus, the entry of the cells where several classes have the most votes.
TIE = Gap.EMPTY
NOT_COMPARED = Gap.UNKNOWN
# Cells of all maps together that are voted on at a time: few enough for the processor's cache.
_CACHED_CELLS = 2**19


class Consensus(NamedTuple):
    """`votes` has how many maps give the commonest class, and `classes` has that class or `TIE`."""

    votes: np.ndarray
    classes: Categorical


def count_right(maps: Sequence[Categorical], present: Callable[[Any], bool] | None) -> np.ndarray:
    """How many maps have the first one's class or, with `present`, its presence."""
    planes, _ = shared_codes(as_presence(maps, present) if present else maps)
    return _votes_for(planes[0], planes[1:])


def as_presence(maps: Sequence[Categorical], present: Callable[[Any], bool]) -> list[Categorical]:
    """With the entries 1 for present, and 0 for all else."""
    return [
        replace(each, palette=tuple(int(is_class(e) and present(e)) for e in each.palette))
        for each in maps
    ]


def consensus_of(planes: np.ndarray, palette: tuple[Entry, ...]) -> Consensus:
    """For `shared_codes`. It holds in the cells where all maps have a class."""
    codes = [planes.dtype.type(code) for code, entry in enumerate(palette) if is_class(entry)]
    parts = np.array_split(planes, -(-planes.size // _CACHED_CELLS), axis=1)
    votes, winner, is_tie = map(np.concatenate, zip(*(_elect(part, codes) for part in parts)))
    entries = tuple(entry if is_class(entry) else NOT_COMPARED for entry in palette)
    return Consensus(votes, Categorical(winner, entries).painted(is_tie, TIE))


def _elect(planes: np.ndarray, codes: Sequence[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In each cell: the most votes for one of the `codes`, that code, and whether it is tied."""
    # Votes go in the high bits and the code in the low, so the maximum has both. Of tied classes,
    # one maximum keeps the highest code and the other, with those bits flipped, the lowest.
    bits = 8 * planes.itemsize
    kind, low = np.dtype(f"u{2 * planes.itemsize}").type, 2**bits - 1
    highest, lowest = np.zeros((2, *planes.shape[1:]), kind)
    # Either each class or each map's own choice stands for election, whichever are fewer.
    options: Any = codes if len(codes) < len(planes) else planes
    for option in options:
        ballot = np.multiply(_votes_for(option, planes), kind(low + 1), dtype=kind)
        ballot |= option
        np.maximum(highest, ballot, out=highest)
        ballot ^= kind(low)
        np.maximum(lowest, ballot, out=lowest)
    winner = highest.astype(planes.dtype)
    return (highest >> kind(bits)).astype(np.uint8), winner, winner != ~lowest.astype(planes.dtype)


def count_map(counts: np.ndarray, most: int, common: np.ndarray) -> Categorical:
    """Counts from 0 to `most` as a map, in the `common` cells."""
    palette = tuple(range(most + 1))
    return Categorical(counts.astype(narrowest(most + 1), copy=False), palette).painted(
        ~common, NOT_COMPARED
    )


def _votes_for(option: Any, planes: np.ndarray) -> np.ndarray:
    return (planes == option).view(np.uint8).sum(axis=0, dtype=np.uint8)
