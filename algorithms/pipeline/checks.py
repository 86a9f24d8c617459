"""What the user must know about a comparison: warnings first, and then notes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..align.frame import Frame
from ..align.maps import RasterMap
from ..classes.styles import Style
from ..classes.values import SUSPECT_SHARE, Entry, Gap, Unlisted, as_value, in_order
from ..core.language import tr
from ..core.table import Table
from ..core.text import comma_list, percent
from ..io.crs import describe
from ..io.raster_source import Raster
from ..io.source import Source
from .pair_counts import PairCounts
from .result import Result


def with_remarks(
    survey: PairCounts,
    scores: dict[str, Any],
    tables: Mapping[str, Callable[[], Table]] | None = None,
    styles: Mapping[str, Style] | None = None,
) -> Result:
    checks = _idle_rows, _missing_classes, _renumbered_classes, _lone_class, _same_layer
    warnings = [warning for check in checks for warning in check(survey)]
    notes = [*grid_notes(survey.comparison.frame), survey.outside_note(), *survey.polygon_notes]
    for layer, entries in zip(survey.maps, survey.entries):
        notes += unlisted_note(layer.name, entries)
        if survey.comparison.pair.majority and not isinstance(layer, RasterMap):
            notes.append(
                tr(
                    "Majority is for rasters, so “{layer}” is read at cell centres.",
                    layer=layer.name,
                )
            )
    return Result(scores, tables or {}, styles or {}, warnings, notes)


def _idle_rows(survey: PairCounts) -> Iterator[str]:
    """A mistyped number or range reads as a text, and then matches nothing."""
    texts = survey.maps[0].texts | survey.maps[1].texts  # One table may serve both maps.
    for layer in survey.maps:
        rules = layer.table.rules if layer.table and layer.has_numbers else ()
        if idle := [r.text for r in rules if isinstance(r.pattern, str) and r.pattern not in texts]:
            yield tr(
                "These rows of the class table of “{layer}” are no number, range or class name, "
                "and so match nothing: {rows}. Write ranges as 1..5 or >=5.",
                layer=layer.name,
                rows=comma_list(idle),
            )


def _missing_classes(survey: PairCounts) -> Iterator[str]:
    for side, layer in enumerate(survey.maps):
        classes, found = survey.classes(side), survey.found[side]
        total = sum(found[cls] for cls in classes)
        missing = [
            f"{survey.titled(cls, side)} ({percent(found[cls] / total)})"
            for cls in classes
            if found[cls] > SUSPECT_SHARE * total and cls not in survey.found[1 - side]
        ]
        if missing and survey.classes(1 - side) and not survey.comparison.is_reduced:
            yield tr(
                "These classes of “{layer}” never occur in “{other}”: {classes}. If the two "
                "legends differ, align them with class tables.",
                layer=layer.name,
                other=survey.maps[1 - side].name,
                classes=comma_list(missing),
            )


def _renumbered_classes(survey: PairCounts) -> Iterator[str]:
    first, second = (
        {
            as_value(layer.class_styles[cls].label): cls
            for cls in survey.classes(side)
            if cls in layer.class_styles
        }
        for side, layer in enumerate(survey.maps)
    )
    moved = [name for name, cls in first.items() if name and second.get(name, cls) != cls]
    if moved:
        yield tr(
            "The two maps give the same names to different classes: {names}. Classes are compared "
            "by their codes, so align them with class tables.",
            names=comma_list(f"{name} ({first[name]}, {second[name]})" for name in moved),
        )


def _lone_class(survey: PairCounts) -> Iterator[str]:
    for side, layer in enumerate(survey.maps):
        has_nodata = isinstance(layer, RasterMap) and Gap.EMPTY in survey.found[side]
        if has_nodata and len(survey.classes(side)) == 1:
            yield tr(
                "“{layer}” has one class and empty cells, which are not scored as a class. If "
                "they mean absent, say which class they stand for.",
                layer=layer.name,
            )


def _same_layer(survey: PairCounts) -> Iterator[str]:
    """A dialog opens with one layer in both places."""
    reference, predicted = (layer.source for layer in survey.maps)
    if _reading(reference) == _reading(predicted):
        yield tr(
            "“{layer}” is compared with itself. Choose another layer as one of the maps.",
            layer=reference.name,
        )


def _reading(source: Source) -> tuple[object, ...]:
    part = source.band if isinstance(source, Raster) else (source.field, source.filter)
    return source.name, source.path or id(source), part, source.classes


def grid_notes(frame: Frame) -> list[str]:
    grid = frame.grid
    notes = [
        tr(
            "The grid is that of “{owner}”: {width:,} × {height:,} cells of {across:.6g} × "
            "{down:.6g} map units, in {crs}.",
            owner=frame.owner,
            width=grid.width,
            height=grid.height,
            across=grid.cell_size[0],
            down=grid.cell_size[1],
            crs=describe(grid.crs).name,
        )
    ]
    if not grid.crs:
        notes.append(
            tr("Without a CRS the map units are unknown, so hectares and metres are null.")
        )
    elif frame.areas.vary:
        notes.append(tr("This CRS distorts area, so areas are measured on the ellipsoid."))
    return notes


def unlisted_note(layer: str, counts: Mapping[Entry, int]) -> list[str]:
    unlisted = in_order(entry for entry in counts if isinstance(entry, Unlisted))
    note = tr(
        "“{layer}”: its class table does not cover these values, which keep their own class: "
        "{values}.",
        layer=layer,
        values=comma_list(
            tr("{value} (count: {count:,})", value=e.value, count=counts[e]) for e in unlisted
        ),
    )
    return [note] if unlisted else []
