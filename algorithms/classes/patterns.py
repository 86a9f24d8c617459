"""The ways to name values, in a class table or a list of present classes."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any, Union

import numpy as np

from .values import Value, as_value

# A comma before exactly three digits could as well mark thousands, so it is no decimal comma.
_NUMBER = r"[+-]?(?:0,\d+|\d+,(?!\d{3}(?!\d))\d+|\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_SPAN = re.compile(rf"({_NUMBER})\s*(?:\.\.|-|to)\s*({_NUMBER})")
_BOUNDS = re.compile(rf"(?:(>=?)\s*({_NUMBER}))?\s*(?:and|&)?\s*(?:(<=?)\s*({_NUMBER}))?")
_TYPOGRAPHY = str.maketrans({"\u2013": "-", "\u2212": "-", "≥": ">=", "≤": "<=", "…": ".."})


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`. An open end is itself left out."""

    low: float
    high: float
    low_open: bool = False
    high_open: bool = False

    def covers(self, values: Any) -> Any:
        """For a number, or an array of them."""
        low: Any = self.low
        high: Any = self.high
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            # A Float32 cell that was saved as 0.1 is not above 0.1.
            with np.errstate(over="ignore"):
                low, high = np.array([low, high], float).astype(values.dtype)
        above = values > low if self.low_open else values >= low
        return above & (values < high if self.high_open else values <= high)

    def shared(self, other: Range) -> Range | None:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        meet = low < high or (low == high and closed and not low_open)
        return Range(low, high, low_open, not closed) if meet else None


@dataclass(frozen=True)
class Prefix:
    """The empty prefix, written `*`, stands for everything."""

    text: str


Pattern = Union[Value, Range, Prefix]


def _number(text: str) -> Any:
    whole = as_value(text)
    return whole if isinstance(whole, int) else as_value(float(text.replace(",", ".")))


def parse_pattern(raw: object) -> Pattern | None:
    """Read `7`, `1-5`, `-3..-1`, `>0.1`, `>0.1 <=2`, `PFO*`, `*` or a text; `None` if blank."""
    value = as_value(raw)
    if not isinstance(value, str):
        return value
    text = value.casefold().translate(_TYPOGRAPHY)
    if re.fullmatch(_NUMBER, text):
        return _number(text)
    if span := _SPAN.fullmatch(text):
        return Range(*sorted(map(_number, span.groups())))
    if (bounds := _BOUNDS.fullmatch(text)) and any(bounds.groups()):
        above, low, below, high = bounds.groups()
        return Range(
            _number(low) if low else -math.inf,
            _number(high) if high else math.inf,
            above == ">",
            below == "<",
        )
    return Prefix(value[:-1].strip().casefold()) if value.endswith("*") else value


def matches(pattern: Pattern, value: Value) -> bool:
    if isinstance(pattern, Range):
        number = parse_pattern(value) if isinstance(value, str) else value
        return isinstance(number, (int, float)) and pattern.covers(number)
    if isinstance(pattern, Prefix):
        return not pattern.text or (
            not isinstance(value, float) and str(value).casefold().startswith(pattern.text)
        )
    return pattern == value


def is_name(label: object) -> bool:
    """Whether a label says more than a number or a range does."""
    return isinstance(parse_pattern(label), (str, Prefix))


def reads_names(pattern: Pattern) -> bool:
    """Numbers, ranges and numeric prefixes mean values, even where a label reads the same."""
    return isinstance(pattern, str) or (isinstance(pattern, Prefix) and not pattern.text.isdigit())
