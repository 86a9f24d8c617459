"""The report of accuracy from points."""

from __future__ import annotations

from typing import Any

from ..core.result import Result
from ..core.sample import Sample
from .heat_table import heat_table
from .page import render


def points_report(result: Result, sample: Sample, record: dict[str, Any]) -> str:
    looks = list(sample.looks.values())
    classes = list(zip(looks, sample.class_table().records()))
    return render(
        "points.html", result, record, heat=heat_table(sample.points, looks), classes=classes
    )
