"""The report of a focal pyramid."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ..classes.styles import Ramp
from ..core.grid import Grid
from ..core.language import tr
from ..focal.metrics import Series
from ..measures.catalogue import measures
from ..pipeline.result import Result
from .charts import Axis, Chart, Trace
from .page import render
from .pictures import picture

# A colour and a dash for each metric, so that lines can be told apart in grey too.
LINES = {
    "precision": ("#b3261e", "7 4"),
    "recall": ("#2f6fbf", "2 3"),
    "f1": ("#14523c", ""),
    "match": ("#c47a00", "10 3 2 3"),
    "fss": ("#7b3fa0", "14 4"),
}


def pyramid_report(
    result: Result,
    series: Sequence[Series],
    labels: Mapping[Any, str],
    slices: Mapping[Any, np.ndarray],
    grid: Grid,
    window_title: Callable[[int], str],
    title: str,
) -> str:
    """`slices` has a small array for each key with a `metric`, `window` and `cls`."""
    settled = result.scores["equilibrium"]
    sections = []
    for cls in dict.fromkeys(each.cls for each in series):
        own = [each for each in series if each.cls == cls]
        pictured = [(key, values) for key, values in slices.items() if key.cls == cls]
        rows = [
            (
                metric,
                [picture(window_title(key.window), values, grid, Ramp()) for key, values in row],
            )
            for metric, row in groupby(pictured, lambda item: item[0].metric)
        ]
        sections.append(
            {"label": labels[cls], "series": own, "charts": _charts(own, settled), "slices": rows}
        )
    return render("pyramid.html", result, title, sections=sections, window_title=window_title)


def _charts(series: Sequence[Series], settled: int | None) -> list[Chart]:
    windows = [window for window in series[0].levels if window]
    across = Axis.spanning(tr("Window size (cells)"), 0, windows[-1])
    marker = (settled, tr("Equilibrium: {window}", window=settled)) if settled else None
    charts = []
    for column, title in (("mean", tr("Mean")), ("sd", tr("Standard deviation"))):
        traces = [
            Trace(
                measures()[each.metric].title,
                LINES[each.metric][0],
                [(w, getattr(each.levels[w], column)) for w in windows],
                LINES[each.metric][1],
            )
            for each in series
        ]
        traces = [trace for trace in traces if any(y is not None for _, y in trace.points)]
        values = [y for trace in traces for _, y in trace.points if y is not None]
        if values:
            # Never so close up that a move within the tolerance looks large.
            low = max(0, min(values) - 0.05) if column == "mean" else 0
            charts.append(
                Chart(
                    title,
                    across,
                    Axis.spanning(title, low, min(1, max(values) + 0.05)),
                    traces,
                    marker,
                )
            )
    return charts
