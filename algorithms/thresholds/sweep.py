"""A continuous map against a reference, at every threshold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from ..align.pair import Pair
from ..align.raster_map import RasterLayer, RasterMap
from ..classes.categorical import Categorical
from ..classes.scheme import LayerKind
from ..classes.selection import ClassList
from ..classes.values import Class, Entry, Gap, is_class
from ..core.errors import InvalidSetting, NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..meaning.decision import decide, first_guess
from ..meaning.empty_rules import check_empty_cells
from ..meaning.evidence import inside
from ..meaning.meaning import Meaning, Purpose, Recode
from ..meaning.required_presence import require_presence
from ..metrics.crosstab import Crosstab, PairBlock, pair_codes
from ..pipeline.block_pass import Stack
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.reducers import PolygonNotes
from ..pipeline.thumbnail import Sampler
from .continuous_map import (
    EMPTY,
    HAS_VALUE,
    VALID,
    ContinuousMap,
    PolygonValues,
    RasterValues,
    indexed,
)
from .curve import Curve
from .passes import ThresholdSample, ValueHistogram
from .questions import check_fill_values, check_reference_fill


class Sweep:
    """The two maps on one grid. `run` gives the curve, and sets `counts`. Leaving it closes them.

    In `counts`, every predicted cell that is scored has the class `HAS_VALUE`.
    """

    def __init__(self, pair: Pair, present: ClassList) -> None:
        predicted = pair.predicted
        if predicted.classes or (isinstance(predicted, Raster) and predicted.field):
            raise InvalidSetting(
                tr(
                    "“{layer}” is taken with its values as they are. Leave out its class table "
                    "and, for a raster, its field.",
                    layer=predicted.name,
                )
            )
        if isinstance(predicted, Polygons):
            predicted, numbers = indexed(predicted, str(pair.nodata))
        self.comparison = Comparison([pair.reference, predicted], pair, Purpose.PRESENCE, present)
        layer, laid = self.comparison.layers[1], self.comparison.maps[1]
        self._values: ContinuousMap = (
            RasterValues(layer.file, cast(RasterMap, laid).warp)
            if isinstance(layer, RasterLayer)
            else PolygonValues(laid, numbers)
        )
        self._reference, self._predicted = self.comparison.schemes
        self._reading = self.comparison.reading
        if self._reference.kind is LayerKind.OUTLINES:  # They are what is present.
            self._reading = replace(self._reading, present="")

    def __enter__(self) -> Sweep:
        return self

    def __exit__(self, *failure: object) -> None:
        self.comparison.__exit__(*failure)

    def run(self, runner: Runner, lower_is_present: bool, pictured: bool) -> Curve:
        """With `pictured`, `outcomes` can be asked for afterwards."""
        comparison = self.comparison
        height, width = comparison.stack.block_shape(runner)
        # Values take more room than classes, so the large blocks for slanted grids are halved.
        is_slanted = isinstance(self._values, RasterValues) and not self._values.warp.is_separable
        blocks = comparison.grid.window.blocks(max(height >> is_slanted, 1), width)
        guess = first_guess([self._reference], self._reading)
        stack = Stack(comparison.frame, comparison.maps[:1], guess)
        sample, polygons = ThresholdSample(self._values), PolygonNotes()
        stack.run(runner.part(0, 0.45), sample, polygons, windows=blocks)
        stack = replace(stack, meaning=self._meaning(sample.crosstab))
        self._count(sample.crosstab, stack.meaning, list(polygons.notes()))

        thresholds, self._is_complete = sample.thresholds(), sample.is_complete
        if not thresholds.size:
            raise NothingToScore(
                tr(
                    "“{layer}” has no finite value where the reference has a class. Check its "
                    "nodata value and band.",
                    layer=self._predicted.name,
                )
            )
        sampler = Sampler(comparison.grid) if pictured else None
        histogram = ValueHistogram(self._values, thresholds, comparison.by_area, sampler)
        stack.run(runner.part(0.45, 1), histogram, windows=blocks)
        self._thumbnail = histogram.thumbnail
        counted = histogram.cells, histogram.weights
        curve = Curve.of(thresholds, counted, lower_is_present, is_class(self._predicted.empty))
        check_fill_values(curve, self._predicted.name, self._reading.nodata)
        return curve

    def outcomes(self, curve: Curve, index: int) -> PairBlock:
        """The maps in small, cut at a threshold, with 1 for present and 0 for absent."""
        is_present, is_absent, numbers, status = self._thumbnail
        valid = status == VALID
        scored = valid | ((status == EMPTY) & is_class(self._predicted.empty))
        called = valid & curve.calls_present(numbers, index)
        palette = Gap.UNKNOWN, 0, 1
        reference = Categorical(is_absent + np.uint8(2) * is_present, palette)
        predicted = Categorical(scored.view(np.uint8) + called, palette)
        return PairBlock(pair_codes(reference, predicted), palette, palette)

    def class_table(self, curve: Curve, index: int) -> Table:
        """Two rows that give the reference's commonest present and absent class."""
        classes = [self._commonest(present) for present in (True, False)]
        styles = [self.counts.matrix.class_styles[cls] for cls in classes]
        return Table.of(
            {
                "value": (str, [curve.rule(index, present) for present in (True, False)]),
                "class": (str, classes),
                "label": (str, [style.label for style in styles]),
                "color": (str, [style.color for style in styles]),
            }
        )

    def notes(self) -> Iterator[str]:
        name = self._predicted.name
        if is_class(self._predicted.empty):
            yield tr(
                "The empty cells of “{layer}” are absent at every threshold. With the class table "
                "in another tool, give {cls} as their class.",
                layer=name,
                cls=self._commonest(False),
            )
        elif cells := self.counts.cells["cells_unpredicted"]:
            yield tr(
                "{cells:,} cells without a value in “{layer}” are left out.",
                cells=cells,
                layer=name,
            )
        if self.comparison.settings.majority:
            yield tr("Majority is for classes, so “{layer}” is read at cell centres.", layer=name)
        if not self._is_complete:
            yield tr(
                "The values are too many to try all, so an even sample of them was tried. The "
                "scores at the threshold are exact, and AUC is within 0.0001."
            )

    def _meaning(self, crosstab: Crosstab) -> Meaning:
        """Values are no evidence about classes, so they stand in as a class of the reference."""
        own = next(filter(is_class, inside(crosstab).totals(0)), HAS_VALUE)
        evidence = crosstab.renamed(lambda e: e, lambda e: own if is_class(self._status(e)) else e)
        return decide([self._reference], self._reading, [evidence])

    def _count(self, crosstab: Crosstab, meaning: Meaning, polygon_notes: list[str]) -> None:
        comparison, empty = self.comparison, self._predicted.empty
        both = replace(meaning, recodes=(*meaning.recodes, Recode()))
        comparison.stack = replace(comparison.stack, meaning=both)
        crosstab = crosstab.renamed(lambda entry: entry, self._status)
        self.counts = PairCounts(comparison, 1, crosstab, polygon_notes)
        if meaning.presence:
            check_empty_cells(self.counts.crosstab, meaning.presence, self._predicted.name)
        matrix = self.counts.matrix
        self._cells = dict(zip(matrix.classes, matrix.cell_margins.reference.tolist()))
        scored = [cls for cls, cells in self._cells.items() if cells]
        require_presence(meaning, self._reference.name, scored)
        check_reference_fill(self._cells, meaning, self._reference, self._reading.nodata)
        if empty in scored and meaning.selection(cast(Class, empty)):
            raise InvalidSetting(
                tr(
                    "The empty cells of “{layer}” are given the class {cls}, which is present. "
                    "They can only be absent or unknown.",
                    layer=self._predicted.name,
                    cls=empty,
                )
            )

    def _status(self, entry: Entry) -> Entry:
        """Empty cells that were given a class are scored."""
        if entry is not Gap.EMPTY:
            return entry
        return HAS_VALUE if is_class(self._predicted.empty) else self._predicted.empty

    def _commonest(self, present: bool) -> Class:
        selection = self.counts.meaning.selection
        return max((c for c in self._cells if selection(c) == present), key=self._cells.__getitem__)
