"""What every job returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Union

from ..classes.styles import Style
from ..core.grid import Grid
from ..core.language import tr
from ..core.table import Table, plain
from ..core.text import figure
from ..measures.catalogue import measures
from ..measures.presence import PRESENCE

# A table, or a picklable function that builds it when it is asked for.
LazyTable = Union[Table, Callable[[], Table]]
# Inputs that say where to look, and so are not named in the summary.
_PLACES = ("area", "exclude")


@dataclass(frozen=True)
class Result:
    """What a job found. It can be pickled.

    Attributes
    ----------
    scores : Plain numbers by lower-case name, and `None` for one that is undefined.
    tables : By the name of their output. Read them with `table`.
    styles : A style for each map, by the name of its output.
    warnings : Why the numbers may not mean what they seem to.
    notes : How the numbers came about.
    grid : The grid on which the job worked.
    provenance : Its `inputs`, `settings`, `grid` and `version`, as in the JSON of `compare`.
    """

    scores: dict[str, Any] = field(default_factory=dict)
    tables: Mapping[str, LazyTable] = field(default_factory=dict)
    styles: Mapping[str, Style] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    grid: Grid | None = None
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.scores.update({name: plain(value) for name, value in self.scores.items()})

    def table(self, name: str) -> Table:
        """One of `tables`, or "summary": a row for each score, with the names of the maps."""
        table = self._summary if name == "summary" else self.tables[name]
        return table if isinstance(table, Table) else table()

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

    def _summary(self) -> Table:
        known = measures()
        numbers = {name: value for name, value in self.scores.items() if not known[name].is_text}
        inputs = self.provenance.get("inputs", {})
        names = {role: facts["name"] for role, facts in inputs.items() if role not in _PLACES}
        names |= {name: value for name, value in self.scores.items() if name not in numbers}
        return Table.of(
            {
                "measure": (str, numbers),
                "value": (float, numbers.values()),
                "meaning": (str, [f"{known[m].title}. {known[m].meaning}" for m in numbers]),
                **{role: (str, [name] * len(numbers)) for role, name in names.items()},
            }
        )
