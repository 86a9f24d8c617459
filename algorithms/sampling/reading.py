"""Reading a labelled sample against any number of maps, in one pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ..align.frame import Frame
from ..align.grid_choice import choose_grid
from ..align.layers import open_layer
from ..align.maps import Layer
from ..align.pair import MapSettings
from ..classes.scheme import ClassScheme, FeatureScheme, LayerKind, check_class_count
from ..classes.selection import ClassList
from ..classes.styles import complete_styles
from ..classes.values import ClassStyle, Entry, Gap, in_order, is_class, without_mark
from ..core.errors import Answer, InvalidSetting, LimitExceeded, NotWhole, Question
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..io.point_source import Points
from ..io.source import Source
from ..meaning.decision import decide
from ..meaning.meaning import Meaning, Purpose, Reading, Recode
from ..metrics.crosstab import Crosstab, positions
from ..pipeline.block_pass import Stack
from ..pipeline.checks import grid_notes, idle_rows, unlisted_note
from ..pipeline.comparison import reading_of
from ..pipeline.reducers import PolygonNotes
from .census import LEFT_OUT, Census
from .labels import cleaned, through_map_table
from .point_values import PointValues, entries_at, has_cells_of
from .sample import Sample, Visits, count_strata, stratum_warnings
from .stratification import (
    MapLayer,
    Stratification,
    carries_strata,
    from_fields,
    from_layer,
    from_maps,
)


def read_sample(
    points: Points,
    sources: Sequence[Source],
    settings: MapSettings,
    runner: Runner,
    *,
    strata: Source | None = None,
    purpose: Purpose = Purpose.CLASSES,
    present: ClassList = "",
) -> Sample:
    """The points that have a label and lie where every map of `sources` has a class.

    Their strata are the first of these that exists: the layer `strata`; the points' own fields;
    the map's values before its class table; the map's classes.
    """
    reading, carried = reading_of(settings, purpose, present), not strata and carries_strata(points)
    maps = [open_layer(source, reading.nodata) for source in sources]
    overlay = _Overlay(points, maps, open_layer(strata) if strata else None, settings, carried)
    overlay.run(reading, runner)
    truth, notes = overlay.truth(reading)
    schemes = [truth, *(layer.scheme for layer in maps)]
    labels = [truth.entries[code] for code in truth.codes[:-1].tolist()]
    meaning = overlay.decide(schemes, labels, reading, runner)

    on_ground, *recodes = meaning.recodes
    mapped = [[*map(recode, entries)] for recode, entries in zip(recodes, overlay.entries)]
    visits = Visits.of(points, [*map(on_ground, labels)], mapped)
    visits.check_any_used(comma_list(layer.name for layer in maps))
    true, *mapped = ([each[i] for i in visits.used] for each in (visits.true, *visits.mapped))
    sizes = [overlay.census.covered(side) for side in range(len(maps))]
    on_maps = (recode(entry) for recode, own in zip(recodes, sizes) for entry in own.entries)
    classes = in_order([*true, *on_maps, *(cls for each in mapped for cls in each)])

    found = overlay.stratify(visits, meaning)
    counted, unlabelled = count_strata(visits, found, carried)
    names = [*map(found.label, found.sizes.entries)]
    return Sample(
        complete_styles(classes, meaning.class_styles),
        positions(true, classes),
        np.array([positions(each, classes) for each in mapped]),
        counted,
        [own.grouped(recode, classes) for recode, own in zip(recodes, sizes)],
        meaning,
        visits,
        found,
        unlabelled,
        overlay.frame,
        warnings=[
            *found.doubts,
            *overlay.warnings(),
            *idle_rows(schemes),
            *stratum_warnings(counted, names, unlabelled),
        ],
        notes=[
            found.description,
            *visits.notes(),
            *notes,
            *meaning.notes,
            *overlay.notes(),
            *unlisted_note(points.name, truth.counts()),
        ],
    )


class _Overlay:
    """The maps, any layer of strata, and the first map before its class table, on one grid.

    After `run`, `entries` has what each of those `layers` stores at every point.
    """

    def __init__(
        self,
        points: Points,
        maps: Sequence[Layer],
        strata: Layer | None,
        settings: MapSettings,
        carried: bool,
    ) -> None:
        self._points, self._maps, self._strata, self._carried = points, maps, strata, carried
        self._settings, self._required = settings, [*maps, *filter(None, [strata])]
        unbounded = not maps[0].grid and is_class(maps[0].scheme.empty)
        target = choose_grid(self._required, settings, unbounded)
        self.frame = Frame(target, settings.area, settings.exclude)
        # Gaps that are a class reach as far as the sample does, if anything says how far that is.
        self._has_no_edge = unbounded and not settings.area and not strata
        self.census, self._polygons = Census(len(self._required)), PolygonNotes()
        self._values = PointValues(points, target)

    def run(self, reading: Reading, runner: Runner) -> None:
        first, self._layers, self._stored = self._maps[0], self._required, None
        if first.source.classes and first.scheme.table:
            with suppress(NotWhole, LimitExceeded):  # Then its values are measurements.
                stored = open_layer(replace(first.source, classes=None, empty=None), reading.nodata)
                self._read([*self._required, stored], runner)
                self._stored = len(self._required)
                return
        self._read(self._required, runner)

    def truth(self, reading: Reading) -> tuple[FeatureScheme, list[str]]:
        """The scheme of the points' labels, and notes on how they were read."""
        known = [
            {
                *map(without_mark, self.census.found(side)),
                *layer.scheme.texts,
                *layer.scheme.names,
                *layer.scheme.known_classes(),
            }
            for side, layer in enumerate(self._layers)
            if layer is not self._strata
        ]
        points, notes = cleaned(self._points, known, reading), list[str]()
        if self._maps[0].scheme.table:
            stored = self.entries[self._stored] if self._stored else None
            points, notes = through_map_table(points, self._maps[0].scheme, stored, reading)
        truth = FeatureScheme(
            points.name,
            LayerKind.POINTS,
            points.class_styles,
            points.values,
            table=points.classes,
            nodata=reading.nodata,
        )
        check_class_count(truth.entries, points.name)
        return truth, notes

    def decide(
        self,
        schemes: Sequence[ClassScheme],
        labels: Sequence[Entry],
        reading: Reading,
        runner: Runner,
    ) -> Meaning:
        """What the classes mean. If that makes gaps a class, the census is taken again."""
        sides = range(len(self._maps))
        crosstabs = [
            Crosstab.of_pairs(p for p in zip(labels, self.entries[side]) if p[1] not in LEFT_OUT)
            for side in sides
        ]
        meaning = decide(schemes, reading, crosstabs, {s + 1: self.census.found(s) for s in sides})
        if any(Gap.EMPTY in recode.aliases for recode in meaning.recodes[1:]):
            with self._stack(self._layers, meaning.recodes[1:]) as stack:
                stack.run(runner.part(1, 1), self.census)
        return meaning

    def stratify(self, visits: Visits, meaning: Meaning) -> Stratification:
        if self._carried:
            return from_fields(self._points, [i for place in visits.places for i in place])
        if self._strata:
            return from_layer(self._layer(len(self._maps), visits, Recode()))
        recodes, scheme = meaning.recodes[1:], self._maps[0].scheme
        maps = [
            self._layer(side, visits, recode, meaning.class_styles)
            for side, recode in enumerate(recodes)
        ]
        values = self._layer(self._stored, visits, Recode()) if self._stored else None

        def class_of(value: Any) -> Entry:
            return recodes[0](scheme.classify(value) if is_class(value) else scheme.empty)

        return from_maps(self._points, visits.used, visits.speakers, maps, values, class_of)

    def warnings(self) -> list[str]:
        """Gaps that are a class have no edge; points beyond the bounds show it is elsewhere."""
        if not self._has_no_edge or self._carried:
            return []
        problem = tr(
            "The gaps of “{layer}” are a class, and its area depends on where the map ends.",
            layer=self._maps[0].name,
        )
        remedy = tr("Give the study area from which the points were drawn.")
        if self._values.beyond_grid.any():
            raise InvalidSetting(f"{problem} {tr('Some points lie beyond its bounds.')} {remedy}")
        return [f"{problem} {tr('The bounds of its polygons were taken.')} {remedy}"]

    def notes(self) -> list[str]:
        unlisted = (unlisted_note(m.name, self.census.found(s)) for s, m in enumerate(self._maps))
        notes = [*grid_notes(self.frame), *self._polygons.notes(), *chain(*unlisted)]
        return list(dict.fromkeys(notes))

    def _stack(self, layers: Sequence[Layer], recodes: Sequence[Recode] = ()) -> Stack:
        meaning = Meaning((*recodes, *[Recode()] * (len(layers) - len(recodes))))
        target, majority = self.frame.target, self._settings.majority
        return Stack(self.frame, [layer.on(target, majority) for layer in layers], meaning)

    def _read(self, layers: Sequence[Layer], runner: Runner) -> None:
        values, target = self._values, self.frame.target
        resampled = [s for s, layer in enumerate(layers) if not has_cells_of(layer, target.grid)]
        steps = np.linspace(0.7 if resampled else 1, 1, len(resampled) + 1).tolist()
        with self._stack(layers) as stack:
            stack.run(runner.part(0, steps[0]), self.census, values, self._polygons)
        entries = list(values.entries)
        for side, start, stop in zip(resampled, steps, steps[1:]):
            entries[side] = entries_at(self._points, layers[side], target, runner.part(start, stop))
        in_frame = np.array([entry not in LEFT_OUT for entry in values.entries[0]], bool)
        if self._has_no_edge and self._carried:
            in_frame |= values.beyond_grid
        if self._strata:
            self._check_strata_field(entries[len(self._maps)])
            in_frame &= np.array([*map(is_class, entries[len(self._maps)])], bool)
        self._layers = list(layers)
        self.entries = [
            [entry if kept else Gap.OUTSIDE for entry, kept in zip(each, in_frame.tolist())]
            for each in entries
        ]

    def _check_strata_field(self, at_points: Sequence[Entry]) -> None:
        """Polygons without a field are two strata, inside and outside, if both have points."""
        scheme: Any = self._strata and self._strata.scheme
        if scheme.kind is LayerKind.OUTLINES and 0 not in at_points:
            raise Question(
                tr(
                    "The strata “{layer}” are polygons. Name the field that tells their stratum: "
                    "{fields}.",
                    layer=scheme.name,
                    fields=comma_list(scheme.fields),
                ),
                "STRATA_FIELD",
                [
                    Answer(tr("Use the field {name}", name=name), {"STRATA_FIELD": name})
                    for name in scheme.fields
                ],
            )

    def _layer(
        self,
        side: int,
        visits: Visits,
        recode: Recode,
        styles: Mapping[Any, ClassStyle] | None = None,
    ) -> MapLayer:
        """A class that only a point shows, in a polygon that covers no cell centre, has no size."""
        layer, sizes = self._layers[side], self.census.covered(side)
        at_points = [*map(recode.named, self.entries[side])]
        found = {*map(recode.named, sizes.entries), *(at_points[i] for i in visits.used)}
        entries = [*in_order(filter(is_class, found)), *(gap for gap in Gap if gap in found)]
        label = partial(
            _label, layer.scheme.class_styles if styles is None or recode.reduce else styles
        )
        return MapLayer(layer.name, at_points, sizes.grouped(recode.named, entries), label)


def _label(styles: Mapping[Any, ClassStyle], entry: Entry) -> str:
    return (styles.get(entry, ClassStyle()).label or str(entry)) if is_class(entry) else tr("Empty")
