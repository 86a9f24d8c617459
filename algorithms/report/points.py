"""The report of accuracy from points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.classes import Class, Look
from ..core.result import Result
from .heat import heat_table
from .page import render


def points_report(
    result: Result, looks: Mapping[Class, Look], sample: np.ndarray, record: dict[str, Any]
) -> str:
    ordered = list(looks.values())
    classes = list(zip(ordered, result.table("classes").records()))
    return render("points.html", result, record, heat=heat_table(sample, ordered), classes=classes)
