"""The report of a focal pyramid."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..classes.styles import Ramp
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import distance
from ..focal.equilibrium import equilibrium
from ..focal.metrics import METRICS, Series
from ..focal.slices import Slice
from ..measures.catalogue import measures
from ..pipeline.result import Result
from .charts import Axis, Chart, Trace
from .page import render
from .pictures import Picture, picture

# Colours and dashes, so that the metrics' lines can be told apart in grey too.
_STROKES = (
    ("#b3261e", "7 4"),
    ("#2f6fbf", "2 3"),
    ("#14523c", ""),
    ("#c47a00", "10 3 2 3"),
    ("#7b3fa0", "14 4"),
)
_LINES = dict(zip(METRICS, itertools.cycle(_STROKES)))


class Section(NamedTuple):
    """All about one class, or about the maps as a whole if it has no `label`."""

    label: str
    series: list[Series]
    equilibrium: int | None
    charts: list[Chart]
    maps: dict[str, list[Picture]]


def pyramid_report(
    result: Result,
    series: Sequence[Series],
    samples: Mapping[Slice, np.ndarray],
    grid: Grid,
    cell_metres: float,
    title: str,
    runner: Runner,
) -> str:
    """`samples` has the values of each slice that is to be shown as a map."""
    tolerance, side = result.provenance["settings"]["tolerance"], min(grid.window.shape)
    drawn = runner.map(partial(_map, grid, cell_metres), list(samples.items()))
    pictures = {key: each for (key, _), each in drawn}
    windows, sections = series[0].windows, []
    for cls, group in itertools.groupby(series, lambda each: each.cls):
        own = list(group)
        settled = equilibrium(own, tolerance, side)
        maps: dict[str, list[Picture]] = {}
        for key in filter(lambda key: key.cls == cls, pictures):
            maps.setdefault(key.metric, []).append(pictures[key])
        sections.append(Section(own[0].label, own, settled, _charts(own, settled), maps))
    return render(
        "pyramid.html",
        result,
        title,
        sections=sections,
        classes=[section for section in sections if section.label],
        has_doubling=windows[-1] > 2 * windows[0],
        stops_early=2 * windows[-1] < side,
        size=partial(_size, cell_metres=cell_metres),
    )


def _map(grid: Grid, cell_metres: float, sample: tuple[Slice, np.ndarray]) -> Picture:
    key, values = sample
    parts = measures()[key.metric].title, key.label, _size(key.window, cell_metres)
    return picture(", ".join(filter(None, parts)), values, grid, Ramp())


def _size(window: int, cell_metres: float) -> str:
    """A window's side, short enough to head a small map."""
    cells = tr("{window:,} cells", window=window) if window > 1 else tr("1 cell")
    return cells if math.isnan(cell_metres) else f"{cells} ({distance(window * cell_metres)})"


def _charts(series: Sequence[Series], settled: int | None) -> list[Chart]:
    windows = series[0].windows
    across = Axis.logarithmic(tr("Window size (cells)"), windows[0], windows[-1])
    marker = (settled, tr("Equilibrium: {window:,}", window=settled)) if settled else None
    charts = []
    for column, name in (("mean", tr("Mean")), ("sd", tr("Standard deviation"))):
        traces = [_trace(each, column) for each in series]
        traces = [trace for trace in traces if trace.points]
        if values := [y or 0 for trace in traces for _, y in trace.points]:
            # Never so close up that a move within the tolerance looks large.
            low = max(0, min(values) - 0.05) if column == "mean" else 0
            up = Axis.spanning(name, low, min(1, max(values) + 0.05))
            heading = tr("{statistic} by window size", statistic=name)
            heading = ", ".join(filter(None, (heading, series[0].label)))
            charts.append(Chart(heading, across, up, traces, marker))
    return charts


def _trace(series: Series, column: str) -> Trace:
    color, dashes = _LINES[series.metric]
    points = [(window, getattr(series.levels[window], column)) for window in series.windows]
    defined = [point for point in points if point[1] is not None]
    return Trace(measures()[series.metric].title, color, defined, dashes)
