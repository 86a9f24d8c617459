"""Axes, line charts and heat maps. `draw` gives each chart's figure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..classes.styles import Ramp
from ..core import colors
from ..core.text import short_figure
from .figure import FONT, HALF_PAGE, INK, RULE, SOFT, Figure, Key, text_width, wrapped

PLOT_HEIGHT = 220
MOST_TICKS = 9
# A line through fewer points than this shows each of them.
FEW_POINTS = 10

# A labelled place on the horizontal axis.
Marker = tuple[float, str]


class Axis(NamedTuple):
    """With `percent`, ticks that are shares are written as percentages."""

    title: str
    ticks: list[float]
    log: bool = False
    percent: bool = False

    @classmethod
    def spanning(cls, title: str, low: float, high: float, percent: bool = False) -> Axis:
        """Round ticks that enclose the range."""
        rough = (high - low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        ticks = [float(f"{index * step:.12g}") for index in range(first, max(last, first + 1) + 1)]
        return cls(title, ticks, percent=percent)

    @classmethod
    def logarithmic(cls, title: str, low: float, high: float) -> Axis:
        """Round ticks that enclose a range of positive numbers."""
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 2)
        for factors in ((1, 2, 5), (1, 3), (1,)):
            ticks = [float(f"{factor}e{power}") for power in powers for factor in factors]
            first = max(sum(tick <= low for tick in ticks) - 1, 0)
            ticks = ticks[first : max(sum(tick < high for tick in ticks), first + 1) + 1]
            if len(ticks) <= MOST_TICKS:
                break
        return cls(title, ticks, log=True)

    @property
    def labels(self) -> list[str]:
        return [
            f"{short_figure(100 * t)}%" if self.percent else short_figure(t) for t in self.ticks
        ]

    def place(self, value: float, start: float, stop: float) -> float:
        """Where a value lies between the axis's ends. One beyond the axis lies at its end."""
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        if self.log:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return start + (value - low) / (high - low) * (stop - start)


class Plot(NamedTuple):
    """The edges of the part of a figure that holds the data."""

    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def on(cls, figure: Figure, across: Axis, left: float, height: float, grid: bool) -> Plot:
        """Take room on a figure, and draw the horizontal axis under it."""
        labels, top = across.labels, figure.bottom + 6
        plot = cls(left, figure.width - text_width(labels[-1]) / 2 - 4, top, top + height)
        room = (plot.right - left) / (len(labels) - 1)
        every = math.ceil((max(map(text_width, labels)) + 4) / room)
        for index, (tick, label) in enumerate(zip(across.ticks, labels)):
            x = across.place(tick, left, plot.right)
            figure.line([(x, top if grid else plot.bottom), (x, plot.bottom + 5)], RULE)
            if index % every == 0:
                figure.text(x, plot.bottom + 18, label, "middle", fill=SOFT)
        figure.text((left + plot.right) / 2, plot.bottom + 36, across.title, "middle")
        figure.bottom = plot.bottom + 42
        return plot

    def mark(self, figure: Figure, across: Axis, marker: Marker) -> None:
        x = across.place(marker[0], self.left, self.right)
        figure.line([(x, self.top), (x, self.bottom)], INK, stroke_dasharray="3 3")
        half = text_width(marker[1], FONT - 1) / 2
        middle = min(max(x, half), figure.width - half)
        figure.text(middle, self.top - 3, marker[1], "middle", font_size=FONT - 1)


class Trace(NamedTuple):
    """A line, or without `line` only its points. A height of `None` or NaN is skipped."""

    label: str
    color: str
    points: Sequence[tuple[float, float | None]]
    dashes: str = ""
    line: bool = True


@dataclass(frozen=True)
class Chart:
    """A line chart. A trace without a label stays out of the legend."""

    title: str
    across: Axis
    up: Axis
    traces: Sequence[Trace]
    marker: Marker | None = None
    height: int = PLOT_HEIGHT

    def draw(self, width: int = HALF_PAGE) -> Figure:
        figure, left = Figure(self.title, width), 26 + max(map(text_width, self.up.labels))
        figure.bottom += 8 * bool(self.marker)
        plot = Plot.on(figure, self.across, left, self.height, grid=False)
        for tick, label in zip(self.up.ticks, self.up.labels):
            y = self.up.place(tick, plot.bottom, plot.top)
            figure.line([(left, y), (plot.right, y)], RULE)
            figure.text(left - 6, y + 4, label, "end", fill=SOFT)
        figure.upright_text(11, (plot.top + plot.bottom) / 2, self.up.title)
        if self.marker:
            plot.mark(figure, self.across, self.marker)
        keys = [self._draw_trace(figure, plot, trace) for trace in self.traces]
        figure.legend([key for key in keys if key.label])
        return figure

    def _draw_trace(self, figure: Figure, plot: Plot, trace: Trace) -> Key:
        path = [
            (self.across.place(x, plot.left, plot.right), self.up.place(y, plot.bottom, plot.top))
            for x, y in trace.points
            if y is not None and not math.isnan(y)
        ]
        if trace.line:
            figure.line(path, trace.color, stroke_width=2, stroke_dasharray=trace.dashes)
        # Two points make a fitted line or a diagonal, whose ends are not data.
        if not trace.line or (len(path) != 2 and len(path) < FEW_POINTS):
            for x, y in path:
                figure.mark(x, y, Key("", trace.color, "dot"))
        return Key(trace.label, trace.color, "line" if trace.line else "dot", trace.dashes)


@dataclass(frozen=True)
class HeatMap:
    """A small table of `values` (rows, columns) as colours; NaN is blank.

    `marked` is the row and column of a cell to outline. Numbers show where they fit.
    """

    title: str
    values: np.ndarray
    columns: Sequence[str]
    rows: Sequence[str]
    ramp: Ramp
    across_title: str = ""
    up_title: str = ""
    marked: tuple[int, int] | None = None
    digits: int = 2

    def draw(self, width: int = HALF_PAGE) -> Figure:
        figure = Figure(self.title, width)
        left = min(max(map(text_width, self.rows)) + (26 if self.up_title else 8), 0.45 * width)
        across = min((width - left - 12) / len(self.columns), 64)
        down, top = min(across, 26), figure.bottom
        self._draw_cells(figure, left, top, across, down)
        if self.marked:
            row, col = self.marked
            corner = left + col * across, top + row * down
            for ink, thickness in (("#fff", 5), (INK, 2)):
                figure.box(*corner, across, down, "none", stroke=ink, stroke_width=thickness)
        for row in _spaced(len(self.rows), (FONT + 1) / down):
            label = "".join(wrapped(self.rows[row], left - (25 if self.up_title else 7), most=1))
            figure.text(left - 6, top + (row + 0.5) * down + 4, label, "end", fill=SOFT)
        bottom = top + len(self.rows) * down
        for col in _spaced(len(self.columns), (max(map(text_width, self.columns)) + 3) / across):
            x = left + (col + 0.5) * across
            figure.text(x, bottom + 15, self.columns[col], "middle", fill=SOFT)
        figure.text(left + across * len(self.columns) / 2, bottom + 33, self.across_title, "middle")
        figure.upright_text(11, (top + bottom) / 2, self.up_title)
        figure.bottom = bottom + (38 if self.across_title else 20)
        figure.color_bar(self.ramp, left)
        return figure

    def _draw_cells(
        self, figure: Figure, left: float, top: float, wide: float, tall: float
    ) -> None:
        known = np.isfinite(self.values)
        labels = [f"{value:.{self.digits}f}" for value in self.values[known]]
        numbered = max((text_width(label, FONT - 2) for label in labels), default=0) + 3 < wide
        fills = self.ramp.colors_at(self.values[known])
        for (row, col), label, fill in zip(np.argwhere(known).tolist(), labels, fills):
            x, y = left + col * wide, top + row * tall
            figure.box(x, y, wide, tall, fill, stroke="#fff", stroke_width=0.5)
            if numbered:
                ink = "#fff" if colors.is_dark(fill) else INK
                figure.text(
                    x + wide / 2, y + tall / 2 + 3.5, label, "middle", fill=ink, font_size=10
                )


def _spaced(count: int, cells_a_label: float) -> range:
    """The rows or columns that have room for a label, the middle one among them."""
    step = math.ceil(cells_a_label)
    return range(count // 2 % step, count, step)
