"""The report of accuracy from points."""

from __future__ import annotations

from ..pipeline.result import Result
from ..sampling.accuracy import Accuracy
from .matrix_table import matrix_table
from .page import render


def points_report(result: Result, accuracy: Accuracy, title: str) -> str:
    class_styles = list(accuracy.sample.classes.values())
    classes = list(zip(class_styles, accuracy.scores_by_class().records()))
    return render(
        "points.html",
        result,
        title,
        heat=matrix_table(accuracy.points, class_styles),
        classes=classes,
    )
