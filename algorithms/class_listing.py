"""A class table to edit, made from the values that a layer holds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .core.class_table_rows import class_table_from_rows
from .core.classes import Look, in_order, is_class, listed
from .core.errors import MapAgreementError, NotWhole
from .core.language import tr
from .core.legend import complete_looks
from .core.result import Result
from .core.table import Table
from .raster.frame import Frame
from .raster.maps import Map, PolygonMap, open_map
from .raster.runner import Runner
from .raster.sources import Source
from .raster.tabulate import Stack, tabulate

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
        raise MapAgreementError(
            tr(
                "“{layer}” holds no values. Check its nodata value, band or field.",
                layer=source.name,
            )
        )

    values, looks = in_order(counts), {} if ranges else layer.looks
    table = Table.of(
        {
            "value": (str, [ranges.get(value, value) for value in values]),
            "class": (str, values),
            "label": (str, [looks.get(value, Look()).label for value in values]),
            "color": (str, [look.color for look in complete_looks(values, looks).values()]),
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
    return layer, {listed(entry): count for entry, count in counts.items() if is_class(entry)}
