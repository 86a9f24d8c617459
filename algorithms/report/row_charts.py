"""Charts that are read along a row: dots with intervals, and a stacked bar."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core import colors
from ..core.text import percent
from .charts import Axis, Marker, Plot
from .figure import HALF_PAGE, INK, LINE, SOFT, WHOLE_PAGE, Figure, Key, text_width, wrapped

BAR_HEIGHT = 28
_STRIPE = "#f4f6f8"


class Estimate(NamedTuple):
    """A value and the ends of its interval. What is `None` or NaN is not drawn."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def around(cls, value: float | None, margin: float | None) -> Estimate:
        """A value, give or take a margin."""
        if value is None or margin is None:
            return cls(value)
        return cls(value, value - margin, value + margin)


class Dots(NamedTuple):
    """An estimate for each row. Without a label it stays out of the legend."""

    label: str
    color: str
    estimates: Sequence[Estimate]


@dataclass(frozen=True)
class DotChart:
    """Labelled rows with one or two series of estimates. Intervals stop at the axis's ends."""

    title: str
    across: Axis
    labels: Sequence[str]
    series: Sequence[Dots]
    marker: Marker | None = None

    def draw(self, width: int = HALF_PAGE) -> Figure:
        figure = Figure(self.title, width)
        figure.bottom += 8 * bool(self.marker)
        labels = [wrapped(label, 0.38 * width, most=2) for label in self.labels]
        widths = [text_width(line) for lines in labels for line in lines]
        left = 12 + 1.1 * max(widths, default=0)
        heights = [max(len(lines) * (LINE - 2) + 4, 8 + 9 * len(self.series)) for lines in labels]
        tops = [figure.bottom + 6 + sum(heights[:row]) for row in range(len(labels))]
        for top, height in list(zip(tops, heights))[::2]:
            figure.box(0, top, width, height, _STRIPE)
        plot = Plot.on(figure, self.across, left, sum(heights), grid=True)
        if self.marker:
            plot.mark(figure, self.across, self.marker)
        marks = zip(self.series, ("dot", "diamond"))
        keys = [Key(dots.label, dots.color, mark) for dots, mark in marks]
        for row, (lines, top, height) in enumerate(zip(labels, tops, heights)):
            middle = top + height / 2
            for index, line in enumerate(lines):
                y = middle + (index - (len(lines) - 1) / 2) * (LINE - 2)
                figure.text(left - 10, y + 4, line, "end")
            for index, (dots, key) in enumerate(zip(self.series, keys)):
                y = middle + (index - (len(keys) - 1) / 2) * 9
                self._draw_estimate(figure, plot, y, dots.estimates[row], key)
        figure.legend([key for key in keys if key.label])
        return figure

    def _draw_estimate(
        self, figure: Figure, plot: Plot, y: float, estimate: Estimate, key: Key
    ) -> None:
        value, low, high = (
            None if x is None or math.isnan(x) else self.across.place(x, plot.left, plot.right)
            for x in estimate
        )
        if low is not None and high is not None:
            figure.line([(low, y), (high, y)], key.color, stroke_width=2)
        if value is not None:
            figure.mark(value, y, key)


class Part(NamedTuple):
    label: str
    color: str
    share: float


@dataclass(frozen=True)
class StackedBar:
    """One bar, divided among parts whose shares add up to 1."""

    title: str
    parts: Sequence[Part]

    def draw(self, width: int = WHOLE_PAGE) -> Figure:
        figure = Figure(self.title, width)
        x, top = 1.0, figure.bottom
        for _, color, share in self.parts:
            length, label = max(share, 0) * (width - 2), percent(share)
            figure.box(x, top, length, BAR_HEIGHT, color)
            if text_width(label) + 6 < length:
                ink = "#fff" if colors.is_dark(color) else INK
                figure.text(x + length / 2, top + BAR_HEIGHT / 2 + 4, label, "middle", fill=ink)
            x += length
        figure.box(1, top, width - 2, BAR_HEIGHT, "none", stroke=SOFT, stroke_width=0.5)
        figure.bottom = top + BAR_HEIGHT + 2
        figure.legend([Key(f"{p.label} · {percent(p.share)}", p.color) for p in self.parts])
        return figure
