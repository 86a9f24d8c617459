"""The accuracy of a map, and the areas of its classes, from sample points."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from .core.classes import Entry, Gap, in_order, is_class, listing
from .core.errors import MapAgreementError
from .core.estimators import Estimates, stratified_estimates
from .core.grid import Window
from .core.language import tr
from .core.legend import complete_looks
from .core.matrix import SQUARE_METRES_PER_HECTARE
from .core.pairs import PairBlock
from .core.result import Result
from .core.table import Table, class_type
from .raster.comparison import Settle, class_looks, shared_names
from .raster.crs import Operations
from .raster.frame import Frame
from .raster.locate import cell_index, place
from .raster.maps import Features, open_map
from .raster.outputs import Outputs
from .raster.planning import comparison_grid
from .raster.provenance import record
from .raster.runner import Runner
from .raster.sources import FilePath, Pair, Points, Polygons, Source
from .raster.survey import grid_notes, unlisted_note
from .raster.tabulate import Rider, Stack, check_classes, tabulate
from .report.points import points_report


def point_accuracy(
    predicted: Source,
    points: Points,
    *,
    area: Polygons | None = None,
    operations: Operations | None = None,
    report: FilePath | None = None,
    runner: Runner = Runner(),
) -> Result:
    """Area-adjusted accuracy with 95% intervals, and the tables "matrix" and "classes".

    The estimates hold for a random sample, or one that is stratified by the map's classes.
    """
    with Outputs([predicted, points, area], runner, texts={"report": report}) as outputs:
        values = points.values
        truth = Features(points, values)
        check_classes(truth.entries, truth)
        layer = open_map(predicted)
        settle = Settle(shared_names(truth, layer))
        grid, owner = comparison_grid(
            Pair(predicted, predicted, area, operations=operations or {}), layer, layer
        )
        frame = Frame(grid, owner, operations or {}, area)
        frame.lay(layer)
        stack = outputs.enter_context(Stack(frame, (layer,), (settle, settle)))

        under: dict[int, Entry] = dict.fromkeys(range(len(values)), Gap.OUTSIDE)
        rider = Rider(
            partial(_entries_at, *_cells(points, frame)), lambda _, here: under.update(here)
        )
        census, notes = tabulate(stack, runner, rider)
        found = [truth.entries[code] for code in truth.codes[:-1]]
        visits = Counter(zip(under.values(), map(settle, found)))
        used = {pair: count for pair, count in visits.items() if all(map(is_class, pair))}
        off_map = sum(count for (cell, _), count in visits.items() if cell is Gap.OUTSIDE)
        unclassed = sum(
            count for (cell, cls), count in visits.items() if is_class(cell) and not is_class(cls)
        )
        left_out = {
            "points_off_map": off_map,
            "points_on_nodata": len(values) - sum(used.values()) - off_map - unclassed,
            "points_without_class": unclassed,
        }
        if not used:
            raise MapAgreementError(
                tr(
                    "No point of “{points}” can be scored on “{layer}”: {points_off_map:,} are "
                    "off the map, {points_on_nodata:,} on nodata and {points_without_class:,} "
                    "without a class. Check the CRSs and the class field.",
                    points=points.name,
                    layer=layer.name,
                    **left_out,
                )
            )

        mapped = census.renamed(settle, settle)
        classes = in_order([*filter(is_class, mapped.reference), *(cls for _, cls in used)])
        mapped = mapped.onto(classes, mapped.predicted)
        cells = mapped.cells[:, 0]
        hectares = (
            cells * frame.areas.typical if mapped.areas is None else mapped.areas[:, 0]
        ) / SQUARE_METRES_PER_HECTARE
        sample = np.zeros((len(classes), len(classes)), np.int64)
        for (cell, cls), count in used.items():
            sample[classes.index(cell), classes.index(cls)] = count
        estimates = stratified_estimates(sample, cells if mapped.areas is None else hectares)
        looks = complete_looks(classes, class_looks([layer, truth], settle.aliases, {}))
        labels = [looks[cls].label for cls in classes]

        result = Result(
            {
                "accuracy": estimates.accuracy.value,
                "accuracy_ci": estimates.accuracy.interval,
                "accuracy_unweighted": np.trace(sample) / sample.sum(),
                "points_used": sample.sum(),
                **left_out,
            },
            {
                "matrix": partial(
                    _matrix_table, classes, labels, sample, estimates, hectares.sum()
                ),
                "classes": partial(
                    _class_table, classes, labels, sample, estimates, cells, hectares
                ),
            },
            warnings=_warnings(labels, sample, cells),
            notes=[
                *grid_notes(frame),
                *notes,
                *unlisted_note(layer.name, census.totals(0)),
                *unlisted_note(points.name, truth.counts()),
            ],
        )
        inputs = {"predicted": predicted, "points": points, "area": area}
        outputs.text(
            "report", lambda: points_report(result, looks, sample, record(frame, inputs, {}))
        )
        outputs.finish({})
    return result


def _cells(points: Points, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    project = frame.projection_from(points.name, points.crs)
    x, y = np.asarray(points.x, float), np.asarray(points.y, float)
    cols, rows = place(frame.grid, *project(x, y))
    if np.isnan(cols).all() and not np.isnan(x).all():
        raise project.failure()
    return (
        cell_index(np.nan_to_num(rows, nan=-1), frame.grid.height),
        cell_index(np.nan_to_num(cols, nan=-1), frame.grid.width),
    )


def _entries_at(
    rows: np.ndarray, cols: np.ndarray, window: Window, block: PairBlock
) -> list[tuple[int, Entry]]:
    here = np.flatnonzero(
        (rows >= window.row) & (rows < window.bottom) & (cols >= window.col) & (cols < window.right)
    )
    codes = block.codes[rows[here] - window.row, cols[here] - window.col]
    return [(index, block.reference[code]) for index, code in zip(here.tolist(), codes.tolist())]


def _warnings(labels: list[str], sample: np.ndarray, cells: np.ndarray) -> list[str]:
    named, on_class = np.array(labels, object), sample.sum(axis=1)
    unmapped = (cells == 0) & (sample.sum(axis=0) > 0.01 * sample.sum())
    few, none = (cells > 0) & (on_class < 2), (cells > 0) & (on_class == 0)
    cases = {
        tr(
            "These classes of the points never occur on the map: {classes}. If the two legends "
            "differ, align them with class tables.",
            classes=listing(named[unmapped]),
        ): unmapped,
        tr(
            "These mapped classes have fewer than two points, so the intervals that depend on "
            "them are null: {classes}. Add points to them.",
            classes=listing(named[few]),
        ): few,
        tr(
            "These mapped classes have no point: {classes}. If they cover under 1% of the map, "
            "the rest stands for them; otherwise the estimates are null.",
            classes=listing(named[none]),
        ): none,
    }
    return [warning for warning, affected in cases.items() if affected.any()]


def _matrix_table(
    classes: list[Any], labels: list[str], sample: np.ndarray, estimates: Estimates, hectares: float
) -> Table:
    rows, cols = np.nonzero(sample)
    kind = class_type(classes)
    return Table.of(
        {
            "reference": (kind, [classes[col] for col in cols]),
            "predicted": (kind, [classes[row] for row in rows]),
            # A point stands for the cell that it is on.
            "cells": sample[rows, cols],
            "percent": 100 * estimates.proportions[rows, cols],
            "hectares": hectares * estimates.proportions[rows, cols],
            "reference_label": (str, [labels[col] for col in cols]),
            "predicted_label": (str, [labels[row] for row in rows]),
        }
    )


def _class_table(
    classes: list[Any],
    labels: list[str],
    sample: np.ndarray,
    estimates: Estimates,
    cells: np.ndarray,
    hectares: np.ndarray,
) -> Table:
    columns: dict[str, Any] = {"class": (class_type(classes), classes), "label": (str, labels)}
    for name, estimate, scale in (
        ("precision", estimates.precision, 1),
        ("recall", estimates.recall, 1),
        ("percent", estimates.share, 100),
        ("hectares", estimates.share, hectares.sum()),
    ):
        columns |= {name: estimate.value * scale, f"{name}_ci": estimate.interval * scale}
    return Table.of(
        {
            **columns,
            "mapped_cells": cells,
            "mapped_hectares": hectares,
            "mapped_points": sample.sum(axis=1),
            "reference_points": sample.sum(axis=0),
        }
    )
