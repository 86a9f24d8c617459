"""A labelled sample against any number of maps: each point's stratum, true class and map class."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..align.frame import Frame
from ..classes.values import Class, ClassStyle, Entry, Gap, is_class
from ..core.errors import NothingToScore
from ..core.language import tr
from ..core.table import Table
from ..core.text import comma_list
from ..io.point_source import Points
from ..meaning.meaning import Meaning
from ..metrics.crosstab import positions
from .census import LEFT_OUT, Sizes
from .estimators import Strata
from .stratification import Stratification


class Fate(Enum):
    """What became of a point. Each value is the name of the score that counts them."""

    USED = "points_used"
    OFF_MAP = "points_off_map"
    ON_NODATA = "points_on_nodata"
    WITHOUT_CLASS = "points_without_class"
    REPEATED = "points_repeated"
    TIED = "points_tied"


@dataclass(frozen=True)
class Visits:
    """All points as they were given. `true` and each list of `mapped` have an entry for each.

    `places` lists the points at each position, with first the one that speaks for them.
    """

    points: Points
    true: Sequence[Entry]
    mapped: Sequence[Sequence[Entry]]
    fates: Sequence[Fate]
    places: Sequence[Sequence[int]]

    @classmethod
    def of(cls, points: Points, true: Sequence[Entry], mapped: Sequence[Sequence[Entry]]) -> Visits:
        """Points at one place count once, with their commonest label, and not at all on a tie."""
        fates = [*map(_fate, true, *mapped)]
        places = defaultdict[Any, list[int]](list)
        for index, (x, y) in enumerate(zip(points.x, points.y)):
            if x == x and y == y:
                places[x, y].append(index)
        for place in (each for each in places.values() if len(each) > 1):
            voters = [index for index in place if fates[index] is Fate.USED]
            votes = Counter(true[index] for index in voters).most_common(2)
            is_tie = len(votes) == 2 and votes[0][1] == votes[1][1]
            for index in voters:
                fates[index] = Fate.TIED if is_tie else Fate.REPEATED
            if voters and not is_tie:
                place.sort(key=lambda index: true[index] != votes[0][0])
                fates[place[0]] = Fate.USED
        return cls(points, true, mapped, fates, list(places.values()))

    @property
    def used(self) -> list[int]:
        return [index for index, fate in enumerate(self.fates) if fate is Fate.USED]

    @property
    def speakers(self) -> list[int]:
        """One point for each place."""
        return [place[0] for place in self.places]

    def notes(self) -> list[str]:
        counts = self.counts()
        note = tr(
            "Points at one place count once, with their commonest label. That leaves out "
            "{points_repeated:,} repeated labels, and {points_tied:,} that are tied.",
            **counts,
        )
        return [note] if counts[Fate.REPEATED.value] or counts[Fate.TIED.value] else []

    def counts(self) -> dict[str, int]:
        counts = Counter(self.fates)
        return {fate.value: counts[fate] for fate in Fate}

    def check_any_used(self, layers: str) -> None:
        if Fate.USED not in self.fates:
            raise NothingToScore(
                tr(
                    "No point of “{points}” can be scored on “{layer}”: {points_off_map:,} are off "
                    "the map, {points_on_nodata:,} on nodata, {points_without_class:,} without a "
                    "class and {points_tied:,} tied with others at their place. Check the CRSs and "
                    "the class field.",
                    points=self.points.name,
                    layer=layers,
                    **self.counts(),
                )
            )


def _fate(true: Entry, *mapped: Entry) -> Fate:
    if any(entry in LEFT_OUT for entry in mapped):
        return Fate.OFF_MAP
    if not all(map(is_class, mapped)):
        return Fate.ON_NODATA
    return Fate.USED if is_class(true) else Fate.WITHOUT_CLASS


@dataclass(frozen=True)
class Sample:
    """The usable points of a sample: those with a label, where every map has a class.

    Attributes
    ----------
    classes : The classes of the points and the maps, in order, each with its label and colour.
    true : For each usable point, its true class as an index into `classes`.
    mapped : The same for each map, with the shape (maps, points).
    strata : Each usable point's stratum, the sizes of the strata, and the estimator.
    mapped_sizes : For each map, the size of each class where all the maps have one.
    meaning : How the classes were read. The points are its first layer.
    visits : All points, usable or not. `visits.counts()` are the scores that count them.
    """

    classes: dict[Class, ClassStyle]
    true: np.ndarray
    mapped: np.ndarray
    strata: Strata
    mapped_sizes: Sequence[Sizes]
    meaning: Meaning
    visits: Visits
    stratification: Stratification
    # For each stratum, the places that still await a label.
    unlabelled: np.ndarray
    frame: Frame
    warnings: list[str]
    notes: list[str]

    @property
    def stratum_labels(self) -> list[str]:
        return [*map(self.stratification.label, self.stratification.sizes.entries)]

    def strata_table(self) -> Table:
        return Table.of(
            {
                "stratum": (str, map(_id_of, self.stratification.sizes.entries)),
                "label": (str, self.stratum_labels),
                "cells": (int, self.strata.cells.round()),
                "hectares": self.strata.hectares,
                "percent": 100 * self.strata.shares,
                "points": self.strata.points,
                "unlabelled": self.unlabelled,
            }
        )


def _id_of(stratum: Any) -> Any:
    return None if isinstance(stratum, Gap) else stratum


def count_strata(visits: Visits, found: Stratification, carried: bool) -> tuple[Strata, np.ndarray]:
    """The strata for the estimator, and the places of each that await a label.

    Sizes that the points have `carried` may include land that is not judged, for which the points
    there stand. In a partly labelled sample, they count as far as their stratum is labelled.
    """
    speakers = visits.speakers
    of_place = positions([found.of_point[index] for index in speakers], found.sizes.entries)
    fates, size = [visits.fates[index] for index in speakers], len(found.sizes.entries)

    def count(*wanted: Fate) -> np.ndarray:
        chosen = np.array([fate in wanted for fate in fates], bool)
        return np.bincount(of_place[chosen], minlength=size + 1)[:size]

    used, waiting = count(Fate.USED), count(Fate.WITHOUT_CLASS, Fate.TIED)
    outside = count(Fate.OFF_MAP, Fate.ON_NODATA) * carried
    draws = used + outside * np.where(waiting, used / np.maximum(used + waiting, 1), 1)
    of_point = positions([found.of_point[index] for index in visits.used], found.sizes.entries)
    return Strata(found.sizes.cells, found.sizes.hectares, of_point, draws), waiting


def stratum_warnings(strata: Strata, labels: Sequence[str], unlabelled: np.ndarray) -> list[str]:
    names, warnings = np.array(labels, object), []
    if (partly := unlabelled > 0).any():
        lacking = zip(names[partly], unlabelled[partly], (unlabelled + strata.points)[partly])
        warnings.append(
            tr(
                "The sample is partly labelled. Points still to label, by stratum: {strata}. The "
                "estimates hold if the points were labelled in their order, and not the easy ones "
                "first.",
                strata=comma_list(
                    tr("{name} ({lacking:,} of {all:,})", name=name, lacking=count, all=total)
                    for name, count, total in lacking
                ),
            )
        )
    if strata.is_thin.any():
        warnings.append(
            tr(
                "These strata have fewer than two points, so the intervals that depend on them "
                "are undefined: {strata}. Add points to them.",
                strata=comma_list(names[strata.is_thin]),
            )
        )
    if (none := strata.draws == 0).any():
        warnings.append(
            tr(
                "These strata have no point: {strata}. If they cover under 1% of the map, the rest "
                "stands for them; otherwise the estimates are undefined.",
                strata=comma_list(names[none]),
            )
        )
    return warnings
