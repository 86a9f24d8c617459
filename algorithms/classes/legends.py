"""Legends as they are published and styled: names and colours, with no column of classes."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .patterns import Range, is_name
from .values import ClassStyle, ClassStyles, as_value

RGB = ("red", "green", "blue")
# The headings by which a legend's columns go, best first, without spaces and underscores.
_HEADINGS = {
    "value": (
        "value",
        "pixelvalue",
        "classvalue",
        "gridcode",
        "code",
        "classcode",
        "classid",
        "id",
    ),
    "label": ("label", "name", "classname", "classlabel", "description", "legend"),
    "color": ("color", "rgb", "hex", "colorcode"),
    **{part: (part, part[0]) for part in RGB},
}
# A value, red, green and blue, and maybe an opacity and a label.
_COLOR_LINE = re.compile(
    r"([+-]?(?:inf|[\d.]+(?:e[+-]?\d+)?)|nv)((?:[\s,:]+\d{1,3}){3})(?:[\s,:]+\d{1,3})?(?:[\s,:]+(.*))?"
)


def legend_columns(headings: Sequence[str]) -> list[str]:
    """What each heading of a legend stands for, or "". Nothing if they are not a legend's."""
    plain = [re.sub(r"[\s_]", "", heading) for heading in headings]
    columns = [""] * len(plain)
    for column, names in _HEADINGS.items():
        if name := next((name for name in names if name in plain), None):
            columns[plain.index(name)] = column
    # A column such as "new class" is meant to recode, and must not be passed over.
    recodes = any("class" in name and not column for name, column in zip(plain, columns))
    says_something = {"label", "color", "red"}.intersection(columns)
    return columns if "value" in columns and says_something and not recodes else []


def color_map_rows(text: str) -> list[list[str]]:
    """The header and rows of a `.clr` file or a QGIS colour map. Nothing if it is neither."""
    lines = [line.strip() for line in text.splitlines()]
    entries = [
        _COLOR_LINE.fullmatch(line)
        for line in lines
        if line and not line.startswith(("#", "INTERPOLATION:"))
    ]
    rows = [[each[1], each[2], each[3] or ""] for each in entries if each and each[1] != "nv"]
    if not rows or not all(entries):
        return []
    if "INTERPOLATION:DISCRETE" in lines:
        for row, span in zip(rows, discrete_ranges([float(row[0]) for row in rows])):
            ends = f">{span.low!r}", f"<={span.high!r}"
            row[0] = " ".join(end for end in ends if "inf" not in end) or "*"
    return [["value", "color", "label"], *rows]


def discrete_ranges(bounds: Sequence[float]) -> list[Range]:
    """The values that each item of a discrete ramp stands for, from their upper bounds."""
    return [Range(low, high, low_open=True) for low, high in zip([-math.inf, *bounds], bounds)]


def by_value(styles: ClassStyles, found: np.ndarray) -> dict[Any, ClassStyle] | None:
    """Styles of ranges as those of single values, given the distinct values `found` in a map.

    `None` if a range holds several values or a fraction, and so is no class of the map's own.
    """
    spans = [span for span in styles if isinstance(span, Range)]
    held = {span: [*map(as_value, found[span.covers(found)][:2])] for span in spans}
    if any(len(own) > 1 or float in map(type, own) for own in held.values()):
        return None
    # A sample may miss a rare class. Where the others lie on their bounds, so does that.
    on_bounds = all(
        own[0] == span.high for span, own in held.items() if own and span.high < math.inf
    )
    pinned = {key: style for key, style in styles.items() if key not in held}
    for span, own in held.items():
        for value in own or [as_value(span.high)] * on_bounds:
            style = styles[span]
            pinned[value] = style if is_name(style.label) else style._replace(label="")
    return pinned
