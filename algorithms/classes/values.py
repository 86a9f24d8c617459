"""What a cell can hold: a class, or one of the ways of having none."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, Union

import numpy as np

MOST_CLASSES = 1024
# A class that makes up more of one layer than this, and is missing from the other, is suspect.
SUSPECT_SHARE = 0.01

Class = Union[int, str]
Value = Union[int, float, str]


class Text(str):
    """A text class. It keeps its spelling, and equals any `Text` that differs only in case."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.casefold() == other.casefold()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.casefold())


# The class of absent cells where 0 is taken. It is an id in tables, and so is never translated.
ABSENT = Text("absent")


class Gap(Enum):
    """The reasons why a cell has no class."""

    OUTSIDE = "beyond the study area"
    EXCLUDED = "excluded"
    EMPTY = "nodata, and nobody has said what that means"
    UNKNOWN = "no class"


@dataclass(frozen=True)
class Unlisted:
    """A class that no row of its class table covers, kept apart so that it can be counted."""

    value: Class


Entry = Union[Class, Gap, Unlisted]


class ClassStyle(NamedTuple):
    """The label and `#rrggbb` colour of a class; either may be blank."""

    label: str = ""
    color: str = ""


ClassStyles = Mapping[Any, ClassStyle]


def is_class(entry: Entry) -> bool:
    return not isinstance(entry, Gap)


def without_mark(entry: Any) -> Any:
    """The entry, with an `Unlisted` class as a plain one."""
    return entry.value if isinstance(entry, Unlisted) else entry


def as_value(raw: object) -> Value | None:
    """The form in which values are compared: 2, 2.0 and "2" are equal, as are "Bog" and " bog"."""
    raw = raw.item() if isinstance(raw, np.generic) else raw
    if isinstance(raw, float):
        return None if math.isnan(raw) else int(raw) if raw.is_integer() else raw
    if isinstance(raw, int):
        return int(raw)
    text = "" if raw is None else " ".join(str(raw).split())
    if re.fullmatch(r"[+-]?\d+(\.0*)?", text):
        return int(text.partition(".")[0])
    return Text(text) if text else None


def is_padded(text: object) -> bool:
    """Whether it is a whole number with leading zeros."""
    return isinstance(text, str) and bool(re.fullmatch(r"\s*0\d+\s*", text))


def field_values(cells: Iterable[object], beside: Iterable[object] = ()) -> dict[Any, Any]:
    """`as_value` of each distinct cell of a field, except where leading zeros tell texts apart.

    Among "1", "01" and "001", the last two stay texts. "01" alone is the number 1. `beside` has
    more spellings that are in use.
    """
    values = {cell: as_value(cell) for cell in dict.fromkeys(cells)}
    padded = [*filter(is_padded, values)]
    spellings = defaultdict[Any, set[Any]](set)
    for cell in (*values, *beside) if padded else ():
        spellings[as_value(cell)].add(str(cell).strip() if is_padded(cell) else None)
    return values | {c: Text(str(c).strip()) for c in padded if len(spellings[values[c]]) > 1}


def nearly_whole(values: Any) -> Any:
    """Where floats are whole but for rounding, such as 1.000000000000002."""
    whole = np.rint(values)
    with np.errstate(invalid="ignore"):
        return np.abs(values - whole) <= np.clip(np.abs(whole) * 5e-7, 1e-12, 1e-3)


def as_class(raw: object) -> Class | None:
    """A class that a user typed, where a fraction such as 1.1 can only be a name."""
    value = as_value(raw)
    return Text(value) if isinstance(value, float) else value


def in_order(values: Iterable[Any]) -> list[Any]:
    """The distinct values: numbers ascending, then texts."""

    def place(entry: Any) -> tuple[bool, Any]:
        value = without_mark(entry)
        return (True, value.casefold()) if isinstance(value, str) else (False, value)

    return sorted(set(values), key=place)


def combine_styles(*sources: ClassStyles) -> dict[Any, ClassStyle]:
    """For each class, the first label and the first colour that any source gives."""
    class_styles: dict[Any, ClassStyle] = {}
    for source in sources:
        for value, style in source.items():
            known = class_styles.get(value, ClassStyle())
            # A label that only repeats the number must not hide a real name.
            label = "" if isinstance(as_value(style.label), int) else style.label
            class_styles[value] = ClassStyle(known.label or label, known.color or style.color)
    return class_styles
