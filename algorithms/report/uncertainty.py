"""The report of classification uncertainty."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core import colors
from ..core.grid import Grid
from ..core.language import tr
from ..pipeline.result import Result
from .charts import Axis, Chart, Trace
from .page import render
from .pictures import picture

PICTURED = ("output_class", "output")


def uncertainty_report(
    result: Result, maps: Mapping[str, np.ndarray], grid: Grid, title: str
) -> str:
    styles: Mapping[str, Any] = result.styles
    titles = tr("Most likely class"), tr("Quadratic score")
    pictures = [
        picture(caption, maps[name], grid, styles[name]) for name, caption in zip(PICTURED, titles)
    ]
    chart = _chart(result) if "bins" in result.tables else None
    return render(
        "uncertainty.html",
        result,
        title,
        pictures=pictures,
        chart=chart,
        classes=result.table("classes").records(),
    )


def _chart(result: Result) -> Chart:
    bins = [(mqs, accuracy) for mqs, accuracy, _ in result.table("bins").rows]
    slope, intercept = result.scores["slope"], result.scores["intercept"]
    traces = [Trace(tr("Bins of equal count"), colors.GREEN, bins, line=False)]
    if slope is not None:
        ends = [(x, intercept + slope * x) for x in (bins[0][0], bins[-1][0])]
        traces.append(Trace(tr("Fitted line"), colors.RED, ends))
    heights = [y for trace in traces for _, y in trace.points if y is not None]
    return Chart(
        tr("Accuracy against uncertainty"),
        Axis.spanning(tr("Mean quadratic score"), 0, bins[-1][0]),
        Axis.spanning(tr("Accuracy"), min(*heights, 0.9), max(*heights, 1)),
        traces,
    )
