"""How many points a sample needs, and how they are shared among strata (Olofsson et al. 2014)."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..core.errors import InvalidSetting, LimitExceeded
from ..core.language import tr
from ..core.text import as_list_text, comma_list
from .census import Sizes

MOST_POINTS = 100_000
# What is this close to a whole number is one, but for floating-point error.
_ROUNDING = 1e-9


class Design(IntEnum):
    """How points are drawn: within each class of the map, or from the map as a whole."""

    STRATIFIED = 0
    SIMPLE = 1


class Allocation(IntEnum):
    """How points are shared among strata: by area, equally, or for the least overall error."""

    PROPORTIONAL = 0
    EQUAL = 1
    NEYMAN = 2


@dataclass(frozen=True)
class SampleSettings:
    """The size and design of a sample.

    Parameters
    ----------
    design : Stratified by class, or simple random.
    size : The number of points. Without it, as many as `target_se` needs.
    target_se : The standard error of the overall accuracy to aim for.
    expected_accuracy : A guess at the user's accuracy: one number, or one for each class in order.
    allocation : How the points are shared among the strata.
    minimum : The fewest points in a stratum. A simple random sample has no minimum.
    seed : The same seed and map give the same points.

    Examples
    --------
    >>> settings = SampleSettings(size=600, allocation=Allocation.NEYMAN, minimum=30)
    """

    design: Design = Design.STRATIFIED
    size: int | None = None
    target_se: float = 0.01
    expected_accuracy: float | str | Sequence[float] = 0.8
    allocation: Allocation = Allocation.PROPORTIONAL
    minimum: int = 50
    seed: int = 1

    def __post_init__(self) -> None:
        for name, convert in (
            ("design", Design),
            ("allocation", Allocation),
            ("expected_accuracy", _accuracies),
        ):
            object.__setattr__(self, name, convert(getattr(self, name)))
        if min(self.minimum, self.seed) < 0 or (self.size is not None and self.size < 1):
            raise InvalidSetting(
                tr("The size must be 1 or more, and the minimum and the seed 0 or more.")
            )
        if self.size and self.size > MOST_POINTS:
            raise _too_many(self.size)
        if not self.size and not 0 < self.target_se < 0.5:
            raise InvalidSetting(
                tr(
                    "The target standard error is {value:g}. Give a share between 0 and 0.5, such "
                    "as 0.01 for one percentage point, or give the number of points.",
                    value=self.target_se,
                )
            )

    def accuracies(self, labels: Sequence[str], layer: str) -> np.ndarray:
        """The expected user's accuracy of each class."""
        given = np.array(self.expected_accuracy)
        if given.size not in (1, len(labels)):
            raise InvalidSetting(
                tr(
                    "There are {given} expected accuracies, and “{layer}” has {count} classes. "
                    "Give one number, or one for each of these in turn: {classes}.",
                    given=given.size,
                    layer=layer,
                    count=len(labels),
                    classes=comma_list(labels),
                )
            )
        return np.broadcast_to(given, len(labels))


class Plan(NamedTuple):
    """The strata, and for each its expected user's accuracy and its number of points."""

    sizes: Sizes
    accuracies: np.ndarray
    points: np.ndarray
    warnings: list[str]

    @property
    def errors(self) -> np.ndarray:
        """The standard error to expect of each stratum's accuracy; NaN under two points."""
        freedom = np.where(self.points > 1, self.points - 1, np.nan)
        return np.sqrt(self.accuracies * (1 - self.accuracies) / freedom)

    @property
    def overall_error(self) -> float:
        errors = np.where(self.sizes.cells > 1, self.errors, 0)
        return math.hypot(*self.sizes.shares * errors)


def plan_sample(sizes: Sizes, accuracies: np.ndarray, settings: SampleSettings, layer: str) -> Plan:
    """A given size is kept or refused. A derived one moves to the nearest that can be drawn."""
    deviations, shares = np.sqrt(accuracies * (1 - accuracies)), sizes.shares
    minimum = settings.minimum if settings.design is Design.STRATIFIED else 0
    least = np.minimum(minimum, sizes.cells)
    wanted = settings.size or math.ceil((shares @ deviations / settings.target_se) ** 2 - _ROUNDING)
    size = int(np.clip(wanted, least.sum(), sizes.cells.sum()))
    if size > MOST_POINTS:
        raise _too_many(size)

    warnings = []
    if size != wanted:
        facts = {"layer": layer, "wanted": wanted, "size": size, "minimum": minimum}
        problem = (
            tr("{wanted:,} points are too few for a minimum of {minimum:,} in each class.", **facts)
            if size > wanted
            else tr("{wanted:,} points are more than “{layer}” has cells to draw from.", **facts)
        )
        if settings.size:
            remedy = tr("The nearest size that can be drawn is {size:,}.", size=size)
            if size > wanted:
                most = int(
                    max(m for m in range(wanted + 1) if np.minimum(m, least).sum() <= wanted)
                )
                remedy += " " + tr("Or lower the minimum to {most:,}.", most=most)
            raise InvalidSetting(f"{problem} {remedy}")
        warnings.append(f"{problem} {tr('The sample has {size:,} instead.', size=size)}")

    weights = (shares, np.ones(shares.size), shares * deviations)[settings.allocation]
    return Plan(sizes, accuracies, allocate(size, weights, least, sizes.cells), warnings)


def allocate(size: int, weights: np.ndarray, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """Whole numbers that add up to `size`, in proportion to `weights` within the bounds."""
    weights, most = np.maximum(weights, 1e-100), np.minimum(most, size)
    # The total is linear in the scale, between the scales at which some stratum meets a bound.
    scales = np.sort(np.concatenate([least / weights, most / weights]))
    totals = np.clip(scales[:, None] * weights, least, most).sum(axis=1)
    quotas = np.clip(np.interp(size, totals, scales) * weights, least, most)
    points = np.floor(quotas + _ROUNDING).astype(np.int64)
    by_remainder = np.argsort((points - quotas).round(9), kind="stable")
    points[by_remainder[: size - points.sum()]] += 1
    return points


def _accuracies(given: float | str | Sequence[float]) -> tuple[float, ...]:
    """From a list, or from text such as "0.7, 0.9", "0,7; 0,9" or "70% 90%"."""
    text = as_list_text(given)  # type: ignore[arg-type]
    words = re.findall(r"[^\s,;%]+", re.sub(r"(?<![\d.])0,(?=\d)", "0.", text))
    numbers = [float(word) if re.fullmatch(r"\d*\.?\d+", word) else math.nan for word in words]
    scale = 100 if all(number > 1 for number in numbers) else 1
    if not numbers or not all(0 < number < scale for number in numbers):
        raise InvalidSetting(
            tr(
                "The expected accuracy is “{text}”. Give a number above 0 and below 1, such as "
                "0.8, or one for each class, such as 0.7,0.6,0.9.",
                text=text,
            )
        )
    return tuple(number / scale for number in numbers)


def _too_many(size: int) -> LimitExceeded:
    return LimitExceeded(
        tr(
            "The sample would have {size:,} points, and the limit is {most:,}. Lower the size or "
            "the minimum, or raise the target standard error.",
            size=size,
            most=MOST_POINTS,
        )
    )
