"""The report of classification uncertainty."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core import colors
from ..core.grid import Grid
from ..core.language import tr
from ..core.legend import Legend
from ..core.pairs import positions
from ..core.result import Result
from .charts import Axis, Chart, Trace
from .page import render
from .pictures import picture


def uncertainty_report(
    result: Result, maps: Mapping[str, np.ndarray], grid: Grid, record: dict[str, Any]
) -> str:
    styles: Mapping[str, Any] = result.styles
    swatches = styles["output_class"].swatches
    # Classes may be any numbers, so they are painted by their place in the legend.
    values, cells = np.unique(maps["output_class"], return_inverse=True)
    places = positions(values.tolist(), [swatch.value for swatch in swatches])[cells]
    legend = Legend(tuple(swatch._replace(value=place) for place, swatch in enumerate(swatches)))
    pictures = [
        picture(
            tr("Most likely class"),
            legend.paint(places.reshape(maps["output"].shape)),
            grid,
            legend,
        ),
        picture(
            tr("Quadratic score"), styles["output"].paint(maps["output"]), grid, styles["output"]
        ),
    ]
    chart = _chart(result) if "bins" in result.tables else None
    return render(
        "uncertainty.html",
        result,
        record,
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
