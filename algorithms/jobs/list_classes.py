"""A class table to edit, made from the values that a layer holds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

from ..align.frame import Frame
from ..align.layers import open_layer
from ..align.target import Target
from ..classes.class_table_reader import class_table_from_rows
from ..classes.scheme import ClassScheme, FeatureScheme
from ..classes.styles import complete_styles
from ..classes.values import ClassStyle, in_order, is_class, without_mark
from ..core.errors import NothingToScore, NotWhole
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.source import Source
from ..pipeline.block_pass import Stack
from ..pipeline.provenance import provenance
from ..pipeline.reducers import census
from ..pipeline.result import Result

# More than may be compared, since the table is how they are merged into fewer.
MOST_VALUES = 2**16
STARTING_RANGES = ("<=0", ">0")


def list_classes(source: Source, *, runner: Runner = Runner()) -> Result:
    """List the values of a layer, as a class table to edit.

    Parameters
    ----------
    source : A raster band, or polygons with a class field.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The table "output": each value with its count, label and colour, as its own class. For
        measurements it has two ranges instead.

    Examples
    --------
    >>> list_classes(Raster("survey.tif")).table("output").records()
    """
    ranges: dict[Any, str] = {}
    try:
        scheme, grid, counts = _count(source, runner)
        note = tr("“{layer}” holds {count:,} values.", layer=source.name, count=len(counts))
    except NotWhole:
        ranges = dict(enumerate(STARTING_RANGES))
        rows = [("value", "class"), *((text, cls) for cls, text in ranges.items())]
        scheme, grid, found = _count(replace(source, classes=class_table_from_rows(rows)), runner)
        counts = {**dict.fromkeys(ranges, 0), **found}
        note = tr(
            "“{layer}” holds measurements, so the table starts with two ranges. Set their bounds.",
            layer=source.name,
        )
    if not counts:
        raise NothingToScore(
            tr(
                "“{layer}” holds no values. Check its nodata value, band or field.",
                layer=source.name,
            )
        )

    values, class_styles = in_order(counts), {} if ranges else scheme.class_styles
    table = Table.of(
        {
            "value": (str, [ranges.get(value, value) for value in values]),
            "class": (str, values),
            "label": (str, [class_styles.get(value, ClassStyle()).label for value in values]),
            "color": (
                str,
                [style.color for style in complete_styles(values, class_styles).values()],
            ),
            "count": (int, [counts[value] for value in values]),
        }
    )
    return Result(
        tables={"output": table},
        notes=[note],
        grid=grid,
        provenance=provenance(None, {"input": source}),
    )


def _count(source: Source, runner: Runner) -> tuple[ClassScheme, Grid | None, dict[Any, int]]:
    """The layer's scheme and grid, and the cells, or the polygons, of each class."""
    layer = open_layer(source)
    if layer.grid:
        target = Target(layer.grid, layer.name)
        with Stack.of_one(Frame(target), layer.on(target), MOST_VALUES) as stack:
            counts = census(stack, runner).totals(0)
    else:
        counts = cast(FeatureScheme, layer.scheme).counts()
    classes = {without_mark(entry): count for entry, count in counts.items() if is_class(entry)}
    return layer.scheme, layer.grid, classes
