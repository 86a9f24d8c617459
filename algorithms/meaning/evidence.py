"""What the cells show about the classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..classes.scheme import ClassScheme
from ..classes.values import Class, Entry, Gap, in_order, is_class
from ..core.errors import Answer
from ..core.language import tr
from ..core.text import LISTED_IN_MESSAGES, comma_list
from ..metrics.crosstab import Crosstab, positions
from .meaning import Recode
from .names import class_names

_LEFT_OUT = (Gap.OUTSIDE, Gap.EXCLUDED)


class Evidence:
    """The reference crossed with each other layer, within the study area and after `aliases`.

    A side is a layer's index. `found` has the cells, or points, of each entry of each side.
    """

    def __init__(
        self,
        schemes: Sequence[ClassScheme],
        aliases: Sequence[Mapping[Any, Class]],
        crosstabs: Sequence[Crosstab],
        elsewhere: Mapping[int, Iterable[Entry]],
    ) -> None:
        """`elsewhere` has entries that a side is known to hold, though they were not counted."""
        self.schemes, self.aliases = schemes, aliases
        named = [Recode(each).named for each in aliases]
        # A lone layer is crossed with nothing.
        self.crosstabs = [
            inside(crosstab).renamed(named[0], other)
            for crosstab, other in zip(crosstabs, named[1:] or named)
        ]
        self.found = [self.facing(side).totals(0) for side in self.sides]
        for side, entries in elsewhere.items():
            self.found[side] = {**dict.fromkeys(map(named[side], entries), 0), **self.found[side]}
        self.names = class_names(schemes, aliases)

    @property
    def sides(self) -> range:
        return range(len(self.schemes))

    def facing(self, side: int) -> Crosstab:
        """`side` in rows, against the reference; the reference faces the first other layer."""
        return self.crosstabs[side - 1].transposed() if side else self.crosstabs[0]

    def classes(self, side: int) -> list[Any]:
        return in_order(filter(is_class, self.found[side]))

    def empty_class(self, side: int) -> Entry:
        """What the user said that the side's empty cells stand for."""
        return Recode(self.aliases[side]).named(self.schemes[side].empty)

    def titled(self, cls: Entry, side: int) -> str:
        """A class with its name, for a message."""
        names = [name for name in self.names[side].get(cls, ()) if name != cls]
        return f"{cls} “{names[0]}”" if names else str(cls)

    def class_lists(self, *sides: int) -> str:
        return " ".join(
            tr(
                "“{layer}” has the classes {classes}.",
                layer=self.schemes[side].name,
                classes=comma_list(self.titled(cls, side) for cls in self.classes(side)),
            )
            for side in sides or self.sides[:2]
        )

    def presence_answers(self, classes: Iterable[Class], side: int) -> list[Answer]:
        return [
            Answer(tr("{cls} is present", cls=self.titled(cls, side)), {"PRESENT": str(cls)})
            for cls in list(classes)[:LISTED_IN_MESSAGES]
        ]


def inside(crosstab: Crosstab) -> Crosstab:
    """The counts within the study area that are not excluded."""
    kept = [entry for entry in dict.fromkeys(crosstab.reference) if entry not in _LEFT_OUT]
    return crosstab.onto(kept, list(dict.fromkeys(crosstab.predicted)))


def agreeing(crosstab: Crosstab) -> int:
    """The cells in which both layers have the same class."""
    return sum(
        int(crosstab.cells[row, column])
        for row, column in enumerate(positions(crosstab.reference, crosstab.predicted))
        if column < len(crosstab.predicted) and is_class(crosstab.reference[row])
    )


def parameter_of(side: int, setting: str) -> str:
    """The name of the tool parameter for one side's setting, such as REFERENCE_EMPTY."""
    return f"{'PREDICTED' if side else 'REFERENCE'}_{setting}"
