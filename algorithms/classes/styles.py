"""How a map is coloured. One value serves the file, the layer style and the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Union

import numpy as np

from ..core import colors
from .values import Class, ClassStyle, ClassStyles
from .vector_styles import Categories


class Swatch(NamedTuple):
    """A legend row for a number of consecutive `values`, from `value` on.

    A blank colour is transparent.
    """

    value: int
    label: str
    color: str
    values: int = 1


@dataclass(frozen=True)
class Legend:
    """A label and a colour for each value of a categorical raster."""

    swatches: tuple[Swatch, ...]


@dataclass(frozen=True)
class Ramp:
    """Evenly spaced colours from `low` to `high`, for a raster's `band` or a table's `field`."""

    low: float = 0.0
    high: float = 1.0
    colors: tuple[str, ...] = colors.SCORE_RAMP
    band: int = 1
    field: str = ""
    title: str = ""

    @property
    def stops(self) -> list[float]:
        return np.linspace(self.low, self.high, len(self.colors)).tolist()

    def colors_at(self, values: np.ndarray) -> list[str]:
        parts = (
            np.interp(values, self.stops, part) for part in zip(*map(colors.to_rgb, self.colors))
        )
        return [colors.to_hex(*rgb) for rgb in zip(*parts)]


@dataclass(frozen=True)
class Marks:
    """Points, or outlines filled with a `wash` of their colour from 0 to 1, and their labels."""

    color: str
    wash: float = 0.0
    label_field: str = ""


@dataclass(frozen=True)
class Patches:
    """Ids, coloured only so that neighbours can be told apart."""

    count: int


Style = Union[Legend, Ramp, Marks, Patches, Categories]


def complete_styles(classes: Sequence[Class], known: ClassStyles) -> dict[Class, ClassStyle]:
    """A label and a colour for each class, made up where none is known."""
    class_styles = {}
    for index, cls in enumerate(classes):
        label, color = known.get(cls, ClassStyle())
        class_styles[cls] = ClassStyle(label or str(cls), color or colors.class_color(index))
    return class_styles
