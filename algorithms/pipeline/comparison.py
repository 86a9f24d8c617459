"""Maps made ready to compare: on one grid, and with one meaning for their classes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..align.frame import Frame
from ..align.grid_choice import choose_grid, is_unbounded, no_overlap
from ..align.layers import open_layer
from ..align.pair import Legends, MapSettings, Pair, Weight
from ..classes.selection import ClassList
from ..core.errors import Question
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import as_list_text
from ..io.source import Source
from ..meaning.decision import decide, first_guess, may_take_gaps_as_absent
from ..meaning.meaning import Purpose, Reading
from ..metrics.crosstab import Crosstab
from .block_pass import Reducer, Stack
from .pair_counts import PairCounts
from .reducers import CrossTabulation, PolygonNotes

# Scores go by area once the largest cell is over this many times the smallest.
MOST_CELL_SPREAD = 1.1
# A large grid's meaning is first guessed from this many small windows, down and across.
_GLIMPSES, _GLIMPSE_SHAPE = 3, (16, 256)


class Comparison:
    """A reference and any number of other maps, laid on one grid. Leaving it closes them."""

    def __init__(
        self,
        sources: Sequence[Source],
        settings: MapSettings,
        purpose: Purpose = Purpose.CLASSES,
        present: ClassList = "",
    ) -> None:
        self.sources, self.settings = sources, settings
        self.reading = reading_of(settings, purpose, present)
        self.layers = [open_layer(source, self.reading.nodata) for source in sources]
        self.schemes = [layer.scheme for layer in self.layers]
        meaning = first_guess(self.schemes, self.reading)
        self._gaps_may_count = may_take_gaps_as_absent(self.schemes, self.reading)

        target = choose_grid(self.layers, settings, self._gaps_may_count)
        self.frame, self.grid = Frame(target, settings.area, settings.exclude), target.grid
        self.maps = [layer.on(target, settings.majority) for layer in self.layers]
        self._check_overlap()
        self.stack = Stack(self.frame, self.maps, meaning)

    @classmethod
    def of(
        cls, pair: Pair, purpose: Purpose = Purpose.CLASSES, present: ClassList = ""
    ) -> Comparison:
        return cls([pair.reference, pair.predicted], pair, purpose, present)

    def __enter__(self) -> Comparison:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stack.__exit__(*failure)

    @property
    def by_area(self) -> bool:
        """Whether scores are shares of area, and not of cells."""
        areas, weight = self.frame.areas, self.settings.weight
        automatic = weight == Weight.AUTOMATIC and areas.spread > MOST_CELL_SPREAD
        return areas.vary and (automatic or weight == Weight.AREA)

    @property
    def extent_note(self) -> str:
        """A sentence on what was compared; blank if that is all of the reference."""
        if not self.frame.target.is_overlap:
            return ""
        return tr(
            "The maps are compared only where their bounds overlap, on {width:,} × {height:,} "
            "cells. The rest of “{reference}” is left out, and does not count as unpredicted.",
            width=self.grid.width,
            height=self.grid.height,
            reference=self.layers[0].name,
        )

    def count(self, runner: Runner, *reducers: Reducer | None) -> PairCounts:
        """`count_each`, for two maps."""
        return self.count_each(runner, *reducers)[0]

    def count_each(self, runner: Runner, *reducers: Reducer | None) -> list[PairCounts]:
        """Cross the reference with each other map in one pass, which the `reducers` share.

        The counts settle what the classes mean, and `stack` has that meaning from then on. In the
        rare case that the reducers worked with another, they run again. One that is a
        `CrossTabulation` does the counting.
        """
        if any(reducers) and (self.reading.present or self._gaps_may_count):
            self._guess_from_glimpses(runner.part(0, 0))
        own = [reducer for reducer in reducers if isinstance(reducer, CrossTabulation)]
        guess, polygons = self.stack.meaning, PolygonNotes()
        counting = own[0] if own else CrossTabulation()
        self.stack.run(runner, None if own else counting, polygons, *reducers)
        self._settle(counting.crosstabs)
        notes = list(polygons.notes())
        counts = [
            PairCounts(self, side, crosstab, notes)
            for side, crosstab in enumerate(counting.crosstabs, min(1, len(self.maps) - 1))
        ]
        if any(reducers) and not self.stack.meaning.reads_cells_as(guess):
            self.stack.run(runner.part(1, 1), *reducers)
        return counts

    def _settle(self, crosstabs: Sequence[Crosstab]) -> None:
        self.stack = replace(self.stack, meaning=decide(self.schemes, self.reading, crosstabs))

    def _guess_from_glimpses(self, runner: Runner) -> None:
        """The cells may well overrule the legends here, and a good guess saves a second pass."""
        whole = self.grid.window
        if whole.cells > runner.block_cells:
            places = [(index + 1) / (_GLIMPSES + 1) for index in range(_GLIMPSES)]
            windows = [
                Window(int(down * whole.height), int(across * whole.width), *_GLIMPSE_SHAPE)
                for down in places
                for across in places
            ]
            counting = CrossTabulation()
            self.stack.run(runner, counting, windows=[w.intersection(whole) for w in windows])
            with suppress(Question):  # All cells may well settle what these few do not.
                self._settle(counting.crosstabs)

    def _check_overlap(self) -> None:
        area = self.settings.area
        for side, (layer, laid) in enumerate(zip(self.layers, self.maps)):
            # In a study area, outlines that lie elsewhere say that nothing is present here.
            if laid.reaches_grid or (area and is_unbounded(layer, self._gaps_may_count)):
                continue
            if area:
                raise no_overlap(layer.name, area.name)
            raise no_overlap(self.layers[0].name, self.layers[side or -1].name)


def reading_of(settings: MapSettings, purpose: Purpose, present: ClassList = "") -> Reading:
    by_code = settings.legends == Legends.BY_CODE
    return Reading(purpose, as_list_text(present), as_list_text(settings.nodata), by_code)
