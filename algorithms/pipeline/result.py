"""What every job returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..classes.styles import Style
from ..core.language import tr
from ..core.table import Table, plain
from ..core.text import figure
from ..measures.catalogue import measures
from ..measures.presence import PRESENCE


@dataclass(frozen=True)
class Result:
    """`scores` holds plain numbers by lower-case name, and `None` for one that is undefined.

    `styles` has a style for each map, by the name of its output. `warnings` tell why the numbers
    may not mean what they seem to, and `notes` how they came about.
    """

    scores: dict[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Callable[[], Table]] = field(default_factory=dict)
    styles: Mapping[str, Style] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.scores.update({name: plain(value) for name, value in self.scores.items()})

    def table(self, name: str) -> Table:
        """One of `tables`, or "summary". A table is only built when it is asked for."""
        if name != "summary":
            return self.tables[name]()
        known = measures()
        return Table.of(
            {
                "measure": (str, self.scores),
                "value": (float, self.scores.values()),
                "meaning": (str, [f"{known[m].title}. {known[m].meaning}" for m in self.scores]),
            }
        )

    def lines(self) -> list[str]:
        """The scores for people to read, with the reason for each that is null."""
        known = measures()
        # Without a presence question, one note explains all of its scores.
        unasked = PRESENCE if self.scores.get("tp", 0) is None else ()
        return [
            f"{known[name].title}: {figure(value)}"
            if value is not None
            else tr("{title}: null, since {why}", title=known[name].title, why=known[name].why_null)
            for name, value in self.scores.items()
            if name not in unasked
        ]
