"""What the user must know about a comparison: warnings first, and then notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..align.frame import Frame
from ..classes.scheme import ClassScheme, LayerKind
from ..classes.styles import Style
from ..classes.values import (
    SUSPECT_SHARE,
    Class,
    ClassStyle,
    ClassStyles,
    Entry,
    Unlisted,
    as_value,
    in_order,
)
from ..core.language import tr
from ..core.text import comma_list, percent
from ..io.crs import describe
from ..io.raster_source import Raster
from ..io.source import Source
from ..meaning.meaning import Purpose
from ..meaning.names import class_names
from ..metrics.scores import chance_scores
from .pair_counts import PairCounts
from .provenance import comparison_provenance
from .result import LazyTable, Result


def comparison_result(
    counts: PairCounts,
    scores: dict[str, Any],
    tables: Mapping[str, LazyTable] | None = None,
    styles: Mapping[str, Style] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """A result with its warnings, notes and provenance. `settings` are the job's own."""
    return Result(
        scores,
        tables or {},
        styles or {},
        list(comparison_warnings(counts)),
        list(comparison_notes(counts)),
        counts.comparison.grid,
        comparison_provenance(counts, settings or {}),
    )


def comparison_warnings(counts: PairCounts) -> Iterator[str]:
    purpose = counts.comparison.reading.purpose
    if purpose.scores:
        yield from _no_better_than_chance(counts)
    yield from idle_rows(counts.schemes)
    if purpose is not Purpose.LEGENDS and not counts.meaning.is_reduced:
        yield from _missing_classes(counts)
        yield from _renumbered_classes(counts)
    yield from _same_layer(counts)
    if counts.comparison.frame.globe.is_missed:
        yield tr(
            "“{layer}” lies off the globe in its CRS, so its areas mean nothing. Check that CRS.",
            layer=counts.comparison.frame.target.owner,
        )
    if purpose is Purpose.PRESENCE and not counts.meaning.has_presence:
        yield tr(
            "No class is named as present, and the maps do not make plain which are. They are "
            "compared class by class, and presence scores are undefined."
        )


def comparison_notes(counts: PairCounts) -> Iterator[str]:
    comparison = counts.comparison
    yield from filter(None, [comparison.extent_note])
    yield from counts.meaning.notes
    yield from grid_notes(comparison.frame)
    if comparison.by_area:
        yield tr("Cells differ in size, so the scores weigh each cell by its area.")
    elif comparison.frame.areas.vary:
        yield tr("The scores count cells, whatever their area.")
    yield counts.outside_note()
    yield from counts.polygon_notes
    for scheme, entries in zip(counts.schemes, counts.entries):
        yield from scheme.notes
        yield from unlisted_note(scheme.name, entries)
        if comparison.settings.majority and scheme.kind is not LayerKind.RASTER:
            yield tr(
                "Majority is for rasters, so “{layer}” is read at cell centres.", layer=scheme.name
            )


def idle_rows(schemes: Sequence[ClassScheme]) -> Iterator[str]:
    """A mistyped number, range or name reads as a text, and then matches nothing."""
    texts = set().union(*(scheme.texts for scheme in schemes))  # One table may serve all maps.
    for scheme in schemes:
        idle = scheme.table.idle_rows(texts) if scheme.table else []
        if idle:
            problem = tr(
                "These rows of the class table of “{layer}” are no number, range or class name "
                "there, and so match nothing: {rows}.",
                layer=scheme.name,
                rows=comma_list(idle),
            )
            remedy = (
                tr("Write ranges as 1..5 or >=5.")
                if scheme.has_numbers
                else tr("Check their spelling.")
            )
            yield f"{problem} {remedy}"


def _no_better_than_chance(counts: PairCounts) -> Iterator[str]:
    kappa = chance_scores(counts.matrix.margins)["kappa"]
    if kappa < 1e-12:
        yield tr(
            "“{predicted}” agrees with “{reference}” no better than chance (kappa {kappa:.2f}). "
            "Check their CRSs and legends.",
            reference=counts.schemes[0].name,
            predicted=counts.schemes[1].name,
            kappa=round(kappa, 2) or 0,
        )


def _missing_classes(counts: PairCounts) -> Iterator[str]:
    labels = counts.meaning.class_styles
    for side, scheme in enumerate(counts.schemes):
        classes, found = counts.classes(side), counts.found[side]
        total = sum(found[cls] for cls in classes)
        missing = [
            f"{_titled(cls, labels)} ({percent(found[cls] / total)})"
            for cls in classes
            if found[cls] > SUSPECT_SHARE * total and cls not in counts.found[1 - side]
        ]
        if missing and counts.classes(1 - side):
            yield tr(
                "These classes of “{layer}” never occur in “{other}”: {classes}. If the two "
                "legends differ, pair them with the tool “Match legends”.",
                layer=scheme.name,
                other=counts.schemes[1 - side].name,
                classes=comma_list(missing),
            )


def _titled(cls: Class, styles: ClassStyles) -> str:
    label = styles.get(cls, ClassStyle()).label
    return f"{cls} “{label}”" if label and as_value(label) != cls else str(cls)


def _renumbered_classes(counts: PairCounts) -> Iterator[str]:
    """Names are overruled by a class table, and by taking the codes as they are."""
    names = class_names(counts.schemes, [recode.aliases for recode in counts.recodes])
    first, second = (
        {names[side][cls][0]: cls for cls in counts.classes(side) if cls in names[side]}
        for side in (0, 1)
    )
    moved = [name for name, cls in first.items() if second.get(name, cls) != cls]
    if moved:
        yield tr(
            "The two maps give the same names to different classes: {names}. Your settings or "
            "class tables have them compared by their codes.",
            names=comma_list(f"{name} ({first[name]}, {second[name]})" for name in moved),
        )


def _same_layer(counts: PairCounts) -> Iterator[str]:
    """A dialog opens with one layer in both places."""
    sources = counts.comparison.sources
    if counts.side and _reading(sources[0]) == _reading(sources[counts.side]):
        yield tr(
            "“{layer}” is compared with itself. Choose another layer as one of the maps.",
            layer=sources[0].name,
        )


def _reading(source: Source) -> tuple[object, ...]:
    part = source.field, source.band if isinstance(source, Raster) else source.filter
    return source.name, source.path or id(source), part, source.classes


def grid_notes(frame: Frame) -> list[str]:
    grid = frame.grid
    notes = [
        tr(
            "The grid is that of “{owner}”: {width:,} × {height:,} cells of {across:.6g} × "
            "{down:.6g} map units, in {crs}.",
            owner=frame.target.owner,
            width=grid.width,
            height=grid.height,
            across=grid.cell_size[0],
            down=grid.cell_size[1],
            crs=describe(grid.crs).name,
        )
    ]
    if not grid.crs:
        notes.append(
            tr("Without a CRS the map units are unknown, so there are no hectares or metres.")
        )
    elif frame.areas.vary:
        notes.append(tr("This CRS distorts area, so areas are measured on the ellipsoid."))
    if frame.globe.has_edge:
        notes.append(tr("Cells that lie off the globe count as beyond the study area."))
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
