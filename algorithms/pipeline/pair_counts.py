"""What one pass over two maps found."""

from __future__ import annotations

from functools import cached_property
from typing import Any, cast

from ..align.maps import PolygonMap
from ..classes.values import Entry, Gap, Unlisted, as_value, in_order, is_class
from ..core.errors import InvalidSetting, NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..metrics.confusion_matrix import ConfusionMatrix
from .block_pass import Rider, tabulate
from .comparison import Comparison

_LEFT_OUT = (Gap.OUTSIDE, Gap.EXCLUDED)


class PairCounts:
    def __init__(self, comparison: Comparison, runner: Runner, *riders: Rider | None) -> None:
        self.comparison, self.maps = comparison, (comparison.reference, comparison.predicted)
        raw, self.polygon_notes = tabulate(comparison.stack, runner, *riders)
        self.crosstab = raw.renamed(*comparison.settle)
        self.matrix = ConfusionMatrix.of(
            self.crosstab, comparison.frame.areas.typical, comparison.class_styles
        )
        inside = raw.onto([e for e in raw.reference if e not in _LEFT_OUT], raw.predicted)
        self.entries = inside.totals(0), inside.totals(1)
        self._check_merges()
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
            raise NothingToScore(
                tr(
                    "There is no cell to score: “{layer}” has no class anywhere that counts. {why} "
                    "Check its nodata value and class table, the study area and the exclusions.",
                    layer=comparison.reference.name,
                    why=self.outside_note(),
                )
            )

    def _check_merges(self) -> None:
        """The other map's names may make one class of a table's text and an uncovered value."""
        for layer, entries, settle in zip(self.maps, self.entries, self.comparison.settle):
            if layer.table:
                targets = {settle.named(target): target for target in layer.table.targets}
                for entry in entries:
                    if isinstance(entry, Unlisted) and (cls := settle.named(entry)) in targets:
                        raise layer.table.would_merge(entry.value, targets[cls], layer.name)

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
            raise NothingToScore(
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
                raise InvalidSetting(
                    tr(
                        "“{layer}” has no class field, so it only shows present (1) and absent "
                        "(0), while “{other}” has the classes {classes}. Name one of its fields: "
                        "{fields}. Or name the present classes, in a tool that takes them.",
                        layer=layer.name,
                        other=self.maps[1 - side].name,
                        classes=comma_list(self.classes(1 - side)),
                        fields=comma_list(cast(PolygonMap, layer).source.fields),
                    )
                )

    def titled(self, cls: Entry, side: int) -> str:
        style = self.maps[side].class_styles.get(cls)
        return (
            f"{cls} “{style.label}”"
            if style and style.label and as_value(style.label) != cls
            else str(cls)
        )

    def outside_note(self) -> str:
        return tr(
            "Cells outside: {beyond_area:,} beyond the study area, {excluded:,} excluded and "
            "{without_reference:,} without a reference class.",
            **self.outside,
        )
