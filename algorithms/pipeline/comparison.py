"""Two maps made ready to compare: on one grid, and with one set of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..align.frame import Frame
from ..align.grid_choice import comparison_grid, no_overlap, no_polygons
from ..align.maps import Classified, Map, PolygonMap, open_map
from ..align.pair import Pair
from ..classes.presence import Presence, Selection, check_readings, parse_present
from ..classes.values import (
    Class,
    ClassStyle,
    ClassStyles,
    Entry,
    Gap,
    combine_styles,
    in_order,
    is_class,
    without_mark,
)
from ..core.colors import GREEN, WHITE
from ..core.language import tr
from .block_pass import Stack


@dataclass(frozen=True)
class Settle:
    """What an entry of one map counts as. With `reduce`, that is 1 for present and 0 for absent."""

    aliases: Mapping[Any, Class] = field(default_factory=dict)
    reduce: Selection | None = None

    def named(self, entry: Entry) -> Entry:
        return self.aliases.get(without_mark(entry), without_mark(entry))

    def __call__(self, entry: Entry) -> Entry:
        cls: Any = self.named(entry)
        return int(self.reduce(cls)) if self.reduce and is_class(cls) else cls


class Comparison:
    """`present` is `None` for a job that compares class by class. For a presence job it lists the
    present classes, or is blank for the default.
    """

    def __init__(self, pair: Pair, present: str | None = None) -> None:
        self.pair, self.present = pair, present and present.strip()
        self.reference, self.predicted = maps = open_map(pair.reference), open_map(pair.predicted)
        aliases = shared_names(*maps)
        self.asked = self._asked_presence(aliases)
        for layer, selection in zip(maps, self.asked):
            if present is not None and isinstance(layer, PolygonMap):
                _take_gaps_as_absent(layer, selection, aliases)

        # Against bare outlines, all that the other map can be asked is present or absent.
        self.is_reduced = present is not None and any(map(is_outline, maps))
        self.settle = tuple(Settle(aliases, s if self.is_reduced else None) for s in self.asked)
        self.presence = Presence(Selection(), Selection()) if self.is_reduced else self.asked
        self.class_styles = self._class_styles(aliases)

        self.grid, owner = comparison_grid(pair, *maps)
        self.frame = Frame(self.grid, owner, pair.operations, pair.area, pair.exclude)
        for layer in maps:
            self.frame.lay(layer, pair.majority)
        self._check_overlap()
        self.stack = Stack(self.frame, maps, self.settle)  # type: ignore[arg-type]

    def __enter__(self) -> Comparison:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stack.__exit__(*failure)

    def _asked_presence(self, aliases: Mapping[Any, Class]) -> Presence:
        own = [
            {aliases.get(value, value): names for value, names in layer.names.items()}
            for layer in (self.reference, self.predicted)
        ]
        known = (name for names in own for each in names.values() for name in each)
        patterns = parse_present(self.present or "", known)
        for names in own:
            check_readings(patterns, names)
        # A map borrows the other's name for a class that it has not named itself.
        return Presence(
            *(
                Selection((1,))
                if is_outline(layer)
                else Selection(patterns, {**own[1 - side], **own[side]})
                for side, layer in enumerate((self.reference, self.predicted))
            )
        )

    def _class_styles(self, aliases: Mapping[Any, Class]) -> ClassStyles:
        maps = self.reference, self.predicted
        bare = {0: ClassStyle(tr("Absent"), WHITE), 1: ClassStyle(tr("Present"), GREEN)}
        if self.is_reduced:
            return bare
        return class_looks(maps, aliases, bare if any(map(is_outline, maps)) else {})

    def _check_overlap(self) -> None:
        for layer in (self.reference, self.predicted):
            if isinstance(layer, PolygonMap) and not layer.source.rings.x.size:
                raise no_polygons(layer.name)
        if self.reference.reaches_grid and self.predicted.reaches_grid:
            return
        if not self.pair.area:
            raise no_overlap(self.reference.name, self.predicted.name)
        for layer in (self.reference, self.predicted):
            # In a study area, outlines that lie elsewhere say that nothing is present here.
            if not layer.reaches_grid and not (
                isinstance(layer, PolygonMap) and is_class(layer.empty)
            ):
                raise no_overlap(layer.name, self.pair.area.name)


def is_outline(layer: Map) -> bool:
    return isinstance(layer, PolygonMap) and layer.is_presence


def shared_names(first: Classified, second: Classified) -> dict[Any, Class]:
    """Where one map's text class is the name of classes in the other, one class for them all."""
    aliases: dict[Any, Class] = {}
    for texts, named in ((first, second), (second, first)):
        wanted = {
            cls for cls in texts.known_classes() - named.known_classes() if isinstance(cls, str)
        }
        for value in in_order(named.names):
            for name in wanted.intersection(named.names[value]):
                if value not in aliases:
                    aliases[value] = aliases.setdefault(name, value)
    return aliases


def class_looks(
    layers: Iterable[Classified], aliases: Mapping[Any, Class], last: ClassStyles
) -> ClassStyles:
    """Class tables first, and then the layers' own styles and attribute tables."""
    layers = list(layers)
    sources = [
        *(layer.table.class_styles for layer in layers if layer.table),
        *(layer.class_styles for layer in layers),
    ]
    renamed = (
        {aliases.get(cls, cls): style for cls, style in source.items()} for source in sources
    )
    return combine_styles(*renamed, last)


def _take_gaps_as_absent(
    layer: PolygonMap, present: Selection, aliases: Mapping[Any, Class]
) -> None:
    if layer.empty is Gap.EMPTY and all(present(aliases.get(c, c)) for c in layer.known_classes()):
        layer.empty = tr("absent") if present(0) else 0
