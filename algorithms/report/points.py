"""The report of accuracy from points."""

from __future__ import annotations

from typing import Any

from ..pipeline.result import Result
from ..sampling.sample import Sample
from .matrix_table import matrix_table
from .page import render


def points_report(result: Result, sample: Sample, record: dict[str, Any]) -> str:
    class_styles = list(sample.class_styles.values())
    classes = list(zip(class_styles, sample.scores_by_class().records()))
    return render(
        "points.html",
        result,
        record,
        heat=matrix_table(sample.points, class_styles),
        classes=classes,
    )
