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

    `overlap` is the share of its cells that have that class in the other map too, or NaN.
    """

    value: Class
    cls: Class
    by_name: bool
    overlap: float


class Suggestion(NamedTuple):
    """The pairings of the reference and of the prediction, and the match that they give.

    `anchor` is the index of the map whose classes the other's join.
    """

    pairings: tuple[list[Pairing], list[Pairing]]
    anchor: int
    match: float


def suggest_pairing(
    schemes: Sequence[ClassScheme],
    recodes: Sequence[Recode],
    values: Sequence[Sequence[Class]],
    weights: np.ndarray,
) -> Suggestion:
    """`weights` crosses the `values` of the reference, in rows, with those of the prediction."""
    # No class table can move the class of empty cells, so that map's classes had better stay.
    sizes = [np.count_nonzero(weights.any(axis=1 - side)) for side in (0, 1)]
    anchor = min((0, 1), key=lambda side: (sizes[side], not is_class(schemes[side].empty)))
    joining = 1 - anchor
    named = _named_classes(schemes, recodes, values, anchor)
    by_name = [[named.get(recodes[side].named(v)) for v in values[side]] for side in (0, 1)]

    kept = [v if cls is None else cls for v, cls in zip(values[anchor], by_name[anchor])]
    overlaps = weights if anchor else weights.T
    taken = {*kept, *named.values()}
    joined = []
    for value, cls, overlap in zip(values[joining], by_name[joining], overlaps):
        if value == schemes[joining].empty:
            cls = value
        elif cls is None and overlap.any():
            cls = kept[overlap.argmax()]
        elif cls is None:
            cls = Text(f"{value} ({schemes[joining].name})") if value in taken else value
        joined.append(cls)

    classes = (joined, kept) if anchor else (kept, joined)
    same = positions(classes[0], classes[1])[:, None] == positions(classes[1], classes[1])
    first, second = (
        [
            Pairing(value, cls, name is not None, share)
            for value, cls, name, share in zip(
                values[side],
                classes[side],
                by_name[side],
                ratio((weights * same).sum(1 - side), weights.sum(1 - side)).tolist(),
            )
        ]
        for side in (0, 1)
    )
    return Suggestion((first, second), anchor, weights[same].sum() / weights.sum())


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
