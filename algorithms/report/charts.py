"""The geometry of line charts, which a template draws as SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

WIDTH, HEIGHT = 460, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 446, 14, 254


class Trace(NamedTuple):
    label: str
    color: str
    points: Sequence[tuple[float, float | None]]
    dashes: str = ""
    line: bool = True


class Axis(NamedTuple):
    title: str
    ticks: list[float]

    @classmethod
    def spanning(cls, title: str, low: float, high: float) -> Axis:
        """Round ticks that enclose the range."""
        rough = (high - low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls(
            title, [round(index * step, 10) for index in range(first, max(last, first + 1) + 1)]
        )

    def place(self, value: float, start: float, stop: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(start + share * (stop - start), 1)


@dataclass(frozen=True)
class Chart:
    """`marker` is a labelled place on the horizontal axis."""

    title: str
    across: Axis
    up: Axis
    traces: Sequence[Trace]
    marker: tuple[float, str] | None = None
    box = WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM

    def x(self, value: float) -> float:
        return self.across.place(value, LEFT, RIGHT)

    def y(self, value: float) -> float:
        return self.up.place(value, BOTTOM, TOP)

    def path(self, trace: Trace) -> list[tuple[float, float]]:
        return [(self.x(x), self.y(y)) for x, y in trace.points if y is not None]
