"""What one pass over two maps found, and what the user must know about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, cast

from ..core.classes import Entry, Gap, Unlisted, as_value, in_order, is_class, listing
from ..core.errors import MapAgreementError
from ..core.language import tr
from ..core.legend import Style, percent
from ..core.matrix import Matrix
from ..core.result import Result
from ..core.table import Table
from .comparison import Comparison
from .crs import describe
from .frame import Frame
from .maps import PolygonMap, RasterMap
from .runner import Runner
from .sources import Raster, Source
from .tabulate import Rider, tabulate

# A class that covers more of one map than this, and is missing from the other, is suspect.
SUSPECT_SHARE = 0.01
_LEFT_OUT = (Gap.OUTSIDE, Gap.EXCLUDED)


class Survey:
    def __init__(self, comparison: Comparison, runner: Runner, *riders: Rider | None) -> None:
        self.comparison, self.maps = comparison, (comparison.reference, comparison.predicted)
        raw, self._polygon_notes = tabulate(comparison.stack, runner, *riders)
        self.crosstab = raw.renamed(*comparison.settle)
        self.matrix = Matrix.of(self.crosstab, comparison.frame.areas.typical, comparison.looks)
        inside = raw.onto([e for e in raw.reference if e not in _LEFT_OUT], raw.predicted)
        self._entries = inside.totals(0), inside.totals(1)
        named = inside.renamed(*(settle.named for settle in comparison.settle))
        # Each map's cells in the study area by class, before any reduction to present and absent.
        self.found = named.totals(0), named.totals(1)
        totals = raw.totals(0)
        self.outside = {
            "beyond_area": totals.get(Gap.OUTSIDE, 0),
            "excluded": totals.get(Gap.EXCLUDED, 0),
            "without_reference": totals.get(Gap.EMPTY, 0) + totals.get(Gap.UNKNOWN, 0),
        }
        if not self.matrix.cells.any():
            raise MapAgreementError(
                tr(
                    "There is no cell to score: “{layer}” has no class anywhere that counts. {why} "
                    "Check its nodata value and class table, the study area and the exclusions.",
                    layer=comparison.reference.name,
                    why=self._outside_note(),
                )
            )

    def classes(self, side: int) -> list[Any]:
        return in_order(filter(is_class, self.found[side]))

    @cached_property
    def counts(self) -> dict[str, int]:
        margins = self.matrix.margins
        return {
            "cells_outside": sum(self.outside.values()),
            "cells_predicted": int(margins.reference.sum()),
            "cells_unpredicted": int(margins.unpredicted.sum()),
        }

    def check_scorable(self) -> None:
        """Refuse maps that no score could describe. The status map can still show them."""
        if not self.counts["cells_predicted"]:
            raise MapAgreementError(
                tr(
                    "There is no cell to score: “{predicted}” has no class wherever “{reference}” "
                    "has one. Check its nodata value, class table and CRS, or look at the status "
                    "map.",
                    reference=self.maps[0].name,
                    predicted=self.maps[1].name,
                )
            )
        for side, layer in enumerate(self.maps):
            further = [cls for cls in self.classes(1 - side) if cls not in (0, 1)]
            bare = (
                isinstance(layer, PolygonMap)
                and layer.is_presence
                and not self.comparison.is_reduced
            )
            if further and bare:
                raise MapAgreementError(
                    tr(
                        "“{layer}” has no class field, so it only shows present (1) and absent "
                        "(0), while “{other}” has the classes {classes}. Name one of its fields: "
                        "{fields}. Or name the present classes, in a tool that takes them.",
                        layer=layer.name,
                        other=self.maps[1 - side].name,
                        classes=listing(self.classes(1 - side)),
                        fields=listing(cast(PolygonMap, layer).source.fields),
                    )
                )

    def result(
        self,
        scores: dict[str, Any],
        tables: Mapping[str, Callable[[], Table]] | None = None,
        styles: Mapping[str, Style] | None = None,
    ) -> Result:
        return Result(scores, tables or {}, styles or {}, self._warnings(), self._notes())

    def _warnings(self) -> list[str]:
        pair = self.comparison.pair
        same = tr(
            "“{layer}” is compared with itself. Choose another layer as one of the maps.",
            layer=pair.reference.name,
        )
        warnings = [same] if _reading(pair.reference) == _reading(pair.predicted) else []
        for side, layer in enumerate(self.maps):
            classes, found = self.classes(side), self.found[side]
            total = sum(found[cls] for cls in classes)
            lonely = [
                f"{self.titled(cls, side)} ({percent(found[cls] / total)})"
                for cls in classes
                if found[cls] > SUSPECT_SHARE * total and cls not in self.found[1 - side]
            ]
            if lonely and self.classes(1 - side) and not self.comparison.is_reduced:
                warnings.append(
                    tr(
                        "These classes of “{layer}” never occur in “{other}”: {classes}. If the "
                        "two legends differ, align them with class tables.",
                        layer=layer.name,
                        other=self.maps[1 - side].name,
                        classes=listing(lonely),
                    )
                )
            if isinstance(layer, RasterMap) and len(classes) == 1 and Gap.EMPTY in found:
                warnings.append(
                    tr(
                        "“{layer}” has one class and empty cells, which are not scored as a class. "
                        "If they mean absent, say which class they stand for.",
                        layer=layer.name,
                    )
                )
        return warnings + self._renumbered()

    def _renumbered(self) -> list[str]:
        """Warn where the two legends give one name different numbers."""
        first, second = (
            {
                as_value(layer.looks[cls].label): cls
                for cls in self.classes(side)
                if cls in layer.looks
            }
            for side, layer in enumerate(self.maps)
        )
        moved = [
            f"{name} ({cls}, {second[name]})"
            for name, cls in first.items()
            if name and second.get(name, cls) != cls
        ]
        text = tr(
            "The two maps give the same names to different classes: {names}. Classes are compared "
            "by their codes, so align them with class tables.",
            names=listing(moved),
        )
        return [text] if moved else []

    def titled(self, cls: Entry, side: int) -> str:
        look = self.maps[side].looks.get(cls)
        return (
            f"{cls} “{look.label}”"
            if look and look.label and as_value(look.label) != cls
            else str(cls)
        )

    def _notes(self) -> list[str]:
        notes = [*grid_notes(self.comparison.frame), self._outside_note(), *self._polygon_notes]
        for layer, entries in zip(self.maps, self._entries):
            notes += unlisted_note(layer.name, entries)
        return notes

    def _outside_note(self) -> str:
        return tr(
            "Cells outside: {beyond_area:,} beyond the study area, {excluded:,} excluded and "
            "{without_reference:,} without a reference class.",
            **self.outside,
        )


def _reading(source: Source) -> tuple[object, ...]:
    which = (
        source.band if isinstance(source, Raster) else (source.field, source.filter, source.count)
    )
    return source.name, source.path or id(source), which, source.classes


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
        values=listing(
            tr("{value} (count: {count:,})", value=e.value, count=counts[e]) for e in unlisted
        ),
    )
    return [note] if unlisted else []
