"""A suggested pairing of two legends: by equal names, and then by where the classes lie."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classes.scheme import ClassScheme
from ..classes.values import Class, Entry, Text, in_order, is_class
from ..metrics.crosstab import positions
from ..metrics.scores import ratio
from .meaning import Recode
from .names import class_names

# A value with less than this share of its cells in its class on the other map is weakly paired.
WEAK_OVERLAP = 0.5


class Pairing(NamedTuple):
    """A value of one map, and the class that it joins.

    `paired_by` is "name", "code" or "overlap", and blank for a value that stays as it is.
    `overlap` is the share of its cells that have that class in the other map too, or NaN.
    """

    value: Class
    cls: Class
    paired_by: str
    overlap: float

    @property
    def is_weak(self) -> bool:
        return self.overlap < WEAK_OVERLAP and self.paired_by in ("code", "overlap")


class Suggestion(NamedTuple):
    """The pairings of the reference and of the prediction, and the match that they give.

    `anchor` is the index of the map whose classes the other's join. `agree` marks the pairs of
    values, as (reference, prediction), that are then one class.
    """

    pairings: tuple[list[Pairing], list[Pairing]]
    anchor: int
    agree: np.ndarray
    match: float


def suggest_pairing(
    schemes: Sequence[ClassScheme],
    recodes: Sequence[Recode],
    values: Sequence[Sequence[Class]],
    weights: np.ndarray,
    keep_codes: bool = False,
) -> Suggestion:
    """`weights` crosses the `values` of the reference, in rows, with those of the prediction.

    With `keep_codes`, maps that seem to share their codes pair by overlap only what both lack.
    """
    # No class table can move the class of empty cells, so that map's classes had better stay.
    sizes = [np.count_nonzero(weights.any(axis=1 - side)) for side in (0, 1)]
    anchor = min((0, 1), key=lambda side: (sizes[side], not is_class(schemes[side].empty)))
    scheme, recode = schemes[1 - anchor], recodes[1 - anchor].named
    named = _named_classes(schemes, recodes, values, anchor)
    shared = [recodes[anchor].named(value) for value in values[anchor]]
    kept = [(named[c], "name") if c in named else (v, "") for v, c in zip(values[anchor], shared)]
    coded = {**dict(zip(shared, values[anchor])), **named}

    overlaps = weights if anchor else weights.T
    likeliest = [kept[row.argmax()][0] if row.any() else None for row in overlaps]
    as_coded = np.array([coded.get(recode(v)) == c for v, c in zip(values[1 - anchor], likeliest)])
    sizes_of_values = overlaps.sum(axis=1)
    keep_codes &= (
        min(as_coded[sizes_of_values > 0].mean(), np.average(as_coded, weights=sizes_of_values))
        >= 0.5
    ) and not _are_other_legends(schemes, values)
    # Classes of the anchor that no value would join by its code or name.
    unclaimed = {cls for cls, _ in kept} - {coded.get(recode(v)) for v in values[1 - anchor]}

    def join(value: Class, likely: Class | None) -> tuple[Class, str]:
        cls = recode(value)
        if value == scheme.empty:
            return value, ""
        if cls in named:
            return named[cls], "name"
        if cls in coded and (keep_codes or coded[cls] == likely):
            return coded[cls], "code"
        if likely is not None and (not keep_codes or likely in unclaimed):
            return likely, "overlap"
        return Text(f"{value} ({scheme.name})") if value in coded.values() else value, ""

    joined = list(map(join, values[1 - anchor], likeliest))
    return _scored(values, (joined, kept) if anchor else (kept, joined), weights, anchor)


def _are_other_legends(schemes: Sequence[ClassScheme], values: Sequence[Sequence[Class]]) -> bool:
    """Whether the maps have other codes, and other names for all the named codes that they share.

    Names alone prove nothing, since one legend may come in two languages.
    """
    first, second = (scheme.names for scheme in schemes)
    named = set(values[0]).intersection(values[1], first, second)
    differ = [set(first[code]).isdisjoint(second[code]) for code in named]
    return set(values[0]) != set(values[1]) and bool(differ) and all(differ)


def _scored(
    values: Sequence[Sequence[Class]],
    choices: Sequence[Sequence[tuple[Class, str]]],
    weights: np.ndarray,
    anchor: int,
) -> Suggestion:
    rows, cols = ([cls for cls, _ in each] for each in choices)
    agree = positions(rows, cols)[:, None] == positions(cols, cols)
    agreeing = weights * agree
    first, second = (
        [
            Pairing(value, *choice, share)
            for value, choice, share in zip(
                values[side],
                choices[side],
                ratio(agreeing.sum(1 - side), weights.sum(1 - side)).tolist(),
            )
        ]
        for side in (0, 1)
    )
    return Suggestion((first, second), anchor, agree, agreeing.sum() / weights.sum())


def _named_classes(
    schemes: Sequence[ClassScheme],
    recodes: Sequence[Recode],
    values: Sequence[Sequence[Class]],
    anchor: int,
) -> dict[Entry, Class]:
    """For each class that both legends name alike, the anchor's own value for it."""
    names = class_names(schemes, [recode.aliases for recode in recodes])
    known = [[*values[side], *in_order(schemes[side].names)] for side in (0, 1)]
    others = set(map(recodes[1 - anchor].named, known[1 - anchor]))
    named: dict[Entry, Class] = {}
    for value in known[anchor]:
        cls = recodes[anchor].named(value)
        has_shared_name = set(names[0].get(cls, ())) & set(names[1].get(cls, ()))
        if cls in others and (isinstance(cls, str) or has_shared_name):
            named.setdefault(cls, value)
    return named
