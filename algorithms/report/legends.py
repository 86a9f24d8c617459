"""The report of a suggested pairing of two legends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..classes.values import ClassStyle, ClassStyles
from ..meaning.pairing import Suggestion
from ..pipeline.result import Result
from .matrix_table import matrix_table
from .page import render

# The class tables have the rest.
MOST_LISTED = 200


class Row(NamedTuple):
    """A class with its `share` of the map, and the class of the other map that it `joins`."""

    style: ClassStyle
    share: float
    joins: ClassStyle | None
    paired_by: str
    overlap: float
    is_weak: bool


def legends_report(
    result: Result,
    suggestion: Suggestion,
    styles: Sequence[ClassStyles],
    weights: np.ndarray,
    title: str,
) -> str:
    """`weights` is (reference, prediction), over the values that `styles` has for each map."""
    side, anchor = 1 - suggestion.anchor, suggestion.anchor
    shown = [[_captioned(*each) for each in own.items()] for own in styles]
    classes = {each.cls: style for each, style in zip(suggestion.pairings[anchor], shown[anchor])}
    shares = weights.sum(axis=anchor) / weights.sum()
    rows = [
        Row(style, share, classes.get(each.cls), each.paired_by, each.overlap, each.is_weak)
        for each, style, share in zip(suggestion.pairings[side], shown[side], shares)
        if share
    ]
    rows.sort(key=lambda row: (not row.is_weak, row.overlap))
    across, down = (np.flatnonzero(weights.any(axis=1 - each)) for each in (0, 1))
    matrix = matrix_table(
        weights.T[np.ix_(down, across)],
        [shown[1][index] for index in down],
        columns=[shown[0][index] for index in across],
        agree=suggestion.agree.T[np.ix_(down, across)],
        digits=1,
    )
    names = [result.provenance["inputs"][role]["name"] for role in ("reference", "predicted")]
    return render(
        "legends.html",
        result,
        title,
        rows=rows[:MOST_LISTED],
        unlisted=len(rows[MOST_LISTED:]),
        weak=sum(row.is_weak for row in rows),
        joining=names[side],
        anchor=names[anchor],
        matrix=matrix,
        by_area=weights.dtype.kind == "f",
    )


def _captioned(value: object, style: ClassStyle) -> ClassStyle:
    named = style.label and style.label != str(value)
    return style._replace(label=f"{value} {style.label}" if named else str(value))
