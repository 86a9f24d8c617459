"""The report of accuracy from points."""

from __future__ import annotations

from ..pipeline.result import Result
from ..sampling.sample import Sample
from .matrix_table import matrix_table
from .page import render


def points_report(result: Result, sample: Sample, title: str) -> str:
    class_styles = list(sample.class_styles.values())
    classes = list(zip(class_styles, sample.scores_by_class().records()))
    return render(
        "points.html",
        result,
        title,
        heat=matrix_table(sample.points, class_styles),
        classes=classes,
    )
