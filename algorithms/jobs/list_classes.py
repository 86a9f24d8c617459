"""A class table to edit, made from the values that a layer holds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..align.frame import Frame
from ..align.maps import Map, PolygonMap, open_map
from ..classes.class_table_reader import class_table_from_rows
from ..classes.styles import complete_styles
from ..classes.values import ClassStyle, in_order, is_class, without_mark
from ..core.errors import NothingToScore, NotWhole
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.source import Source
from ..pipeline.block_pass import Stack, tabulate
from ..pipeline.result import Result

# More than may be compared, since the table is how they are merged into fewer.
MOST_VALUES = 2**16
STARTING_RANGES = ("<=0", ">0")


def list_classes(source: Source, *, runner: Runner = Runner()) -> Result:
    """The table "output": each value with its count, label and colour, as its own class."""
    ranges: dict[Any, str] = {}
    try:
        layer, counts = _count(source, runner)
        note = tr("“{layer}” holds {count:,} values.", layer=source.name, count=len(counts))
    except NotWhole:
        ranges = dict(enumerate(STARTING_RANGES))
        rows = [("value", "class"), *((text, cls) for cls, text in ranges.items())]
        layer, found = _count(replace(source, classes=class_table_from_rows(rows)), runner)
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

    values, class_styles = in_order(counts), {} if ranges else layer.class_styles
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
    return Result(tables={"output": lambda: table}, notes=[note])


def _count(source: Source, runner: Runner) -> tuple[Map, dict[Any, int]]:
    """The cells, or the polygons, of each class."""
    layer = open_map(source)
    if isinstance(layer, PolygonMap):
        counts = layer.counts()
    else:
        frame = Frame(layer.file.grid, layer.name, {})
        frame.lay(layer)
        with Stack(frame, (layer,), most_classes=MOST_VALUES) as stack:
            counts = tabulate(stack, runner).crosstab.totals(0)
    return layer, {without_mark(entry): count for entry, count in counts.items() if is_class(entry)}
