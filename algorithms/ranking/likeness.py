"""How alike maps are to each other, where there is no reference."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..classes.values import Entry
from ..core.counting import look_up
from ..core.table import Table
from ..metrics.crosstab import passing
from ..metrics.scores import ratio
from ..pipeline.block_pass import Block
from ..sampling.census import LEFT_OUT
from .common_cells import gaps_of
from .coverage import Coverage
from .votes import Consensus


class Overlaps(NamedTuple):
    """Weights that add up over blocks. Arrays have one or two axes of maps."""

    # Where any map has a class, where each has none there, and where it alone has none.
    covered: Any
    gaps: np.ndarray
    lone_gaps: np.ndarray
    # All the rest is of the common cells.
    cells: Any
    common: Any
    disputed: Any
    off_consensus: np.ndarray
    differing: np.ndarray
    present: np.ndarray
    differing_in_presence: np.ndarray


def overlaps_of(
    block: Block,
    planes: np.ndarray,
    palette: tuple[Entry, ...],
    vote: Consensus,
    gaps: np.ndarray,
    areas: np.ndarray | None,
) -> Overlaps:
    """`planes` and `palette` are the block's shared codes, and `gaps` counts the maps' gaps."""
    count, common = len(planes), gaps == 0
    weights = None if areas is None else np.broadcast_to(areas, gaps.shape).ravel()
    covered, missing = common, np.zeros((2, count))
    if not common.all():
        covered = (gaps < count) & block.maps[0].each(lambda entry: entry not in LEFT_OUT, bool)
        for index, own in enumerate(map(gaps_of, block.maps)):
            if own is not None:
                missing[:, index] = [
                    _weigh(own & covered & each, weights) for each in (True, gaps == 1)
                ]

    # Pairs can differ only in the cells that are not unanimous, and those are few.
    is_disputed, is_present = (
        common & (vote.votes < count),
        passing(palette, block.meaning.selection),
    )
    at = np.flatnonzero(is_disputed)
    own, shares = (
        planes.reshape(count, -1).take(at, axis=1),
        None if weights is None else weights[at],
    )
    winner, differing = vote.classes.codes.ravel()[at], _differing(own, shares)
    presence = look_up(is_present.view(np.uint8), own).view(bool)
    all_present = look_up(is_present.view(np.uint8), planes[0]).view(bool) & common & ~is_disputed
    return Overlaps(
        _weigh(covered, weights),
        missing[0],
        missing[1],
        np.count_nonzero(common),
        _weigh(common, weights),
        _weigh(is_disputed, weights),
        np.array([_weigh(each != winner, shares) for each in own]),
        differing,
        np.array([_weigh(each, shares) for each in presence]) + _weigh(all_present, weights),
        0 * differing if presence.all() else _differing(presence, shares),
    )


def _weigh(mask: np.ndarray, weights: np.ndarray | None) -> Any:
    return np.count_nonzero(mask) if weights is None else np.einsum("i,i", mask.ravel(), weights)


def _differing(planes: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    sums = np.zeros((len(planes), len(planes)))
    for first, second in itertools.combinations(range(len(planes)), 2):
        sums[first, second] = _weigh(planes[first] != planes[second], weights)
    return sums + sums.T


@dataclass(frozen=True)
class Likeness:
    """Every array is in the order in which the maps were given."""

    names: Sequence[str]
    overlaps: Overlaps
    has_presence: bool

    @cached_property
    def coverage(self) -> Coverage:
        whole = self.overlaps.covered or 1
        shares = 1 - self.overlaps.gaps / whole
        return Coverage(
            self.names, shares, self.overlaps.lone_gaps / whole, self.overlaps.common / whole
        )

    @cached_property
    def matches(self) -> np.ndarray:
        return 1 - self.overlaps.differing / self.overlaps.common

    @cached_property
    def ious(self) -> np.ndarray:
        present, differing = self.overlaps.present, self.overlaps.differing_in_presence
        twice_both = (present[:, None] + present - differing).clip(min=0)
        ious = ratio(twice_both, twice_both + 2 * differing)
        return ious if self.has_presence else ious * np.nan

    @cached_property
    def mean_match(self) -> np.ndarray:
        """With the other maps."""
        return (self.matches.sum(axis=1) - 1) / (len(self.names) - 1)

    @cached_property
    def order(self) -> np.ndarray:
        """The maps' indices, from the one that is most like the others."""
        return np.argsort(-self.mean_match.round(12), kind="stable")

    def scores(self) -> dict[str, Any]:
        return {
            "share_common": self.coverage.common,
            "share_unanimous": 1 - self.overlaps.disputed / self.overlaps.common,
        }

    def tables(self) -> dict[str, Table]:
        order, names = self.order, np.array(self.names, object)
        first, second = pairs = tuple(order[each] for each in np.triu_indices(order.size, 1))
        by_map = {
            "name": (str, names[order]),
            "mean_match": self.mean_match[order],
            "match_consensus": 1 - self.overlaps.off_consensus[order] / self.overlaps.common,
            "coverage": self.coverage.shares[order],
        }
        by_pair = {
            "first": (str, names[first]),
            "second": (str, names[second]),
            "match": self.matches[pairs],
            "iou": self.ious[pairs],
        }
        return {"ranking": Table.of(by_map), "pairs": Table.of(by_pair)}
