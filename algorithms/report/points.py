"""The report of accuracy from points."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..core import colors
from ..core.language import tr
from ..core.text import figure
from ..pipeline.result import Result
from ..sampling.accuracy import Accuracy, lowest_without_error
from .charts import Axis
from .figure import SOFT
from .matrix_table import MOST_SHOWN, matrix_table
from .page import render
from .row_charts import DotChart, Dots, Estimate

_SHARE_DIGITS = 4


def points_report(result: Result, accuracy: Accuracy, title: str) -> str:
    sample, rows = accuracy.sample, result.table("classes").records()
    styles, mapped = list(sample.classes.values()), accuracy.mapped_shares
    for row, share in zip(rows, mapped.tolist()):
        row["mapped_percent"] = None if math.isnan(share) else 100 * share
    has_estimates = result.scores["accuracy"] is not None
    hectares = [row["hectares"] for row in rows if row["hectares"]]
    used = result.scores["points_used"]
    charted = [rows[index] for index in sorted(np.argsort(-mapped, kind="stable")[:MOST_SHOWN])]
    return render(
        "points.html",
        result,
        title,
        design=sample.stratification.description,
        lowest=lowest_without_error(used) if np.trace(accuracy.points) == used else None,
        classes=list(zip(styles, rows)),
        area_digits=_digits_for(min(hectares)) if hectares else None,
        charts=[_area_chart(charted), _accuracy_chart(charted)] if has_estimates else [],
        uncharted=len(rows) - len(charted),
        shares=has_estimates and matrix_table(accuracy.proportions, styles, digits=_SHARE_DIGITS),
        counts=matrix_table(accuracy.points, styles),
        strata=result.table("strata").records(),
        margin=_margin,
    )


def _margin(interval: float | None, digits: int) -> str:
    """Half an interval as it follows its estimate. It is never shown as 0."""
    if not interval:
        return "" if interval is None else "†"
    least = 10.0**-digits
    return (
        f"± <{figure(least, digits)}" if interval < least / 2 else f"± {figure(interval, digits)}"
    )


def _digits_for(value: float) -> int:
    """The decimals that show three significant digits, up to four."""
    return min(max(2 - math.floor(math.log10(value)), 0), 4)


def _estimates(rows: list[dict[str, Any]], name: str) -> list[Estimate]:
    return [Estimate.around(row[name], row[f"{name}_ci"]) for row in rows]


def _labels(rows: list[dict[str, Any]], *names: str) -> list[str]:
    """A dagger marks the classes for which a dot without a line could read as certain."""
    return [row["label"] + " †" * any(row[f"{n}_ci"] == 0 for n in names) for row in rows]


def _area_chart(rows: list[dict[str, Any]]) -> DotChart:
    in_hectares = rows[0]["hectares"] is not None
    name, unit = ("hectares", tr("Hectares")) if in_hectares else ("percent", tr("% of the area"))
    mapped, estimated = [Estimate(row[f"mapped_{name}"]) for row in rows], _estimates(rows, name)
    largest = max(each.high or each.value or 0 for each in (*mapped, *estimated))
    return DotChart(
        tr("Mapped and estimated area"),
        Axis.spanning(unit, 0, largest),
        _labels(rows, name),
        [
            Dots(tr("Estimated, with 95% interval"), colors.GREEN, estimated),
            Dots(tr("Mapped"), SOFT, mapped),
        ],
    )


def _accuracy_chart(rows: list[dict[str, Any]]) -> DotChart:
    return DotChart(
        tr("Accuracy by class"),
        Axis.spanning(tr("Accuracy, with 95% interval"), 0, 1),
        _labels(rows, "precision", "recall"),
        [
            Dots(tr("User's"), "#2166ac", _estimates(rows, "precision")),
            Dots(tr("Producer's"), "#e66101", _estimates(rows, "recall")),
        ],
    )
