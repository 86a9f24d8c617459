"""A sample that was just drawn, as a layer that is ready to label and a table of its strata."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..classes.values import Class, ClassStyle
from ..classes.vector_styles import Categories, Category, Form
from ..core.grid import Grid
from ..core.language import tr
from ..core.table import Geometries, Table, class_type
from ..geometry import wkb
from ..io.crs import to_degrees
from . import sample_fields as fields
from .allocation import Plan
from .draw import Cells

_UNLABELLED = "#ff00ff"
# About a millimetre.
_DEGREE_DIGITS = 8


def designed_points(drawn: Cells, plan: Plan, labels: Sequence[str], grid: Grid) -> Table:
    """`labels` names the strata of `plan`."""
    x, y = grid.to_world(drawn.cols + 0.5, drawn.rows + 0.5)
    longitude, latitude = to_degrees(grid.crs, x, y)
    sizes, strata, count = plan.sizes, drawn.strata, x.size
    return Table.of(
        {
            fields.ID: np.arange(1, count + 1),
            # As text it takes a code or a name, and no format turns its blank into 0.
            fields.REFERENCE: (str, [None] * count),
            fields.LONGITUDE: longitude.round(_DEGREE_DIGITS),
            fields.LATITUDE: latitude.round(_DEGREE_DIGITS),
            fields.STRATUM: (class_type(sizes.entries), [sizes.entries[i] for i in strata]),
            fields.STRATUM_NAME: (str, [labels[i] for i in strata]),
            fields.STRATUM_CELLS: sizes.cells[strata],
            fields.STRATUM_HECTARES: _rounded(sizes.hectares)[strata],
            fields.STRATUM_SHARE: _rounded(sizes.shares)[strata],
            fields.CELL_WIDTH: np.full(count, float(grid.cell_size[0])),
            fields.CELL_HEIGHT: np.full(count, float(grid.cell_size[1])),
        },
        Geometries([*map(wkb.point, x.tolist(), y.tolist())], grid.crs, points=True),
    )


def labelling_style(classes: Mapping[Class, ClassStyle]) -> Categories:
    """Points show their label and never their stratum, which could sway the label."""
    uses = Counter(style.label for style in classes.values())
    names = {
        str(cls): style.label if uses[style.label] == 1 else f"{style.label} ({cls})"
        for cls, style in classes.items()
    }
    rows = [Category(str(cls), names[str(cls)], style.color) for cls, style in classes.items()]
    return Categories(
        fields.REFERENCE,
        (Category(None, tr("To label"), _UNLABELLED), *rows),
        label_field=fields.ID,
        form=Form(
            {fields.REFERENCE: names},
            hidden=(*fields.HIDDEN, "fid"),
            read_only=(fields.ID, fields.LONGITUDE, fields.LATITUDE),
        ),
    )


def plan_table(plan: Plan, labels: Sequence[str]) -> Table:
    sizes = plan.sizes
    return Table.of(
        {
            "stratum": (class_type(sizes.entries), sizes.entries),
            "label": (str, labels),
            "cells": sizes.cells,
            "hectares": _rounded(sizes.hectares),
            "percent": _rounded(100 * sizes.shares),
            "points": plan.points,
            "expected_accuracy": _rounded(plan.accuracies),
            "expected_se": _rounded(plan.errors),
        }
    )


def _rounded(values: np.ndarray) -> np.ndarray:
    """Without the last digits, which depend on the order in which areas were added."""
    return np.array([float(f"{value:.10g}") for value in values.tolist()])
