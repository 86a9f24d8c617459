"""The one value that says how the classes of the layers are read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from ..classes.selection import Selection
from ..classes.values import Class, ClassStyles, Entry, is_class, without_mark


@dataclass(frozen=True)
class Recode:
    """What each entry of one layer counts as.

    `aliases` renames classes, and may give empty cells a class. With `reduce`, every class then
    becomes 1 for present or 0 for absent.
    """

    aliases: Mapping[Any, Class] = field(default_factory=dict)
    reduce: Selection | None = None

    def named(self, entry: Entry) -> Entry:
        plain = without_mark(entry)
        return self.aliases.get(plain, plain)

    def __call__(self, entry: Entry) -> Entry:
        cls: Any = self.named(entry)
        return int(self.reduce(cls)) if self.reduce and is_class(cls) else cls


@dataclass(frozen=True)
class Meaning:
    """How the classes of the layers are read. The first layer is the reference.

    `recodes` has one entry for each layer, and all else speaks of the recoded classes. `selection`
    tells which would be present, and `has_presence` whether that is a question at all.
    `class_styles` label and colour them all; `own_styles` do so for drawing each layer.
    """

    recodes: tuple[Recode, ...]
    selection: Selection = field(default_factory=Selection)
    has_presence: bool = False
    class_styles: ClassStyles = field(default_factory=dict)
    own_styles: tuple[ClassStyles, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def presence(self) -> Selection | None:
        """The present classes, or `None` where the layers are only compared class by class."""
        return self.selection if self.has_presence else None

    @property
    def is_reduced(self) -> bool:
        """Whether all that is left of the classes is present (1) and absent (0)."""
        return any(recode.reduce for recode in self.recodes)

    def reads_cells_as(self, other: Meaning) -> bool:
        return (self.recodes, self.selection) == (other.recodes, other.selection)


class Purpose(Enum):
    """What a job wants of the classes, which decides the questions that it must ask."""

    CLASSES = "scores class by class, and presence scores where there is such a question"
    PRESENCE = "presence scores above all"
    LEGENDS = "a pairing of legends that may be unrelated"
    COVERAGE = "only where each layer has a class"

    @property
    def scores(self) -> bool:
        return self in (Purpose.CLASSES, Purpose.PRESENCE)


@dataclass(frozen=True)
class Reading:
    """What the user has said about the classes, and what the job wants of them."""

    purpose: Purpose = Purpose.CLASSES
    present: str = ""
    nodata: str = ""
    by_code: bool = False
