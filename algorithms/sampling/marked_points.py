"""The points of a sample as a layer, each marked right or wrong."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..classes.values import Entry, is_class
from ..classes.vector_styles import Categories, Category
from ..core.language import tr
from ..core.table import Geometries, Table, class_type
from ..geometry import wkb
from ..io.crs import as_wkt
from .sample import Fate, Sample

_RIGHT, _WRONG = "right", "wrong"


def marked_points(sample: Sample) -> Table:
    """Every point with its own fields, its two classes, its outcome and the area it stands for."""
    visits, points = sample.visits, sample.visits.points
    outcomes = [
        (_RIGHT if true == mapped else _WRONG) if fate is Fate.USED else fate.name.lower()
        for fate, true, mapped in zip(visits.fates, visits.true, visits.mapped[0])
    ]
    weights = dict(zip(visits.used, sample.strata.point_weights().tolist()))
    added: dict[str, Any] = {
        **_class_columns("true", visits.true, sample),
        **_class_columns("map", visits.mapped[0], sample),
        "outcome": (str, outcomes),
        "weight": (float, map(weights.get, range(len(outcomes)))),
    }
    # A GeoPackage's own key need not be unique here, as a feature may have several points.
    own = {
        name + "_in" * (name.lower() in added): (_column_type(values), values)
        for name, values in points.attributes.items()
        if name.lower() != "fid"
    }
    shapes = [b"" if math.isnan(x + y) else wkb.point(x, y) for x, y in zip(points.x, points.y)]
    return Table.of({**own, **added}, Geometries(shapes, as_wkt(points.crs), points=True))


def outcome_style() -> Categories:
    return Categories(
        "outcome",
        (
            Category(_RIGHT, tr("Right"), "#2166ac"),
            Category(_WRONG, tr("Wrong"), "#e66101"),
            Category(None, tr("Not scored"), "#b0b0b0"),
        ),
    )


def _class_columns(side: str, entries: Sequence[Entry], sample: Sample) -> dict[str, Any]:
    classes = [entry if is_class(entry) else None for entry in entries]
    labels = {cls: style.label for cls, style in sample.classes.items()}
    return {
        f"{side}_class": (class_type(classes), classes),
        f"{side}_label": (str, [labels.get(cls, cls) for cls in classes]),  # type: ignore[arg-type]
    }


def _column_type(values: Sequence[object]) -> type:
    kinds = set(map(type, values)) - {type(None)}
    return (
        float if float in kinds and kinds <= {int, float} else class_type(values) if kinds else str
    )
