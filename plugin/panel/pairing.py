"""Two legends, and which of their classes belong together."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...algorithms.frontend import to_spreadsheet_text

REFERENCE, PREDICTED = SIDES = ("REFERENCE", "PREDICTED")


def other_side(side: str) -> str:
    return PREDICTED if side == REFERENCE else REFERENCE


@dataclass(frozen=True)
class Entry:
    """A value of one map. Entries with the same `cls` are paired.

    `percent` is its share of the map. `paired_by` is "name", "code" or "overlap" while it stays as
    it was suggested, and `overlap` is then the share of it that has its class in the other map too.
    """

    side: str
    value: str
    cls: str
    label: str = ""
    color: str = ""
    percent: float | None = None
    paired_by: str = ""
    overlap: float | None = None
    nodata: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.side, self.value

    @property
    def name(self) -> str:
        return self.label or self.value

    @property
    def is_doubtful(self) -> bool:
        """Whether it is paired by overlap alone, or by a code with which it mostly disagrees."""
        is_weak = self.paired_by == "code" and self.overlap is not None and self.overlap < 0.5
        return not self.nodata and (self.paired_by == "overlap" or is_weak)

    @property
    def is_listed(self) -> bool:
        """All but the row that `matchlegends` adds for any value that it has not seen."""
        return self.value != "*" or self.percent is not None

    @classmethod
    def from_row(cls, side: str, row: Mapping[str, Any]) -> Entry:
        """From a row of a class table that `matchlegends` wrote."""
        return cls(
            side,
            row["value"],
            row["class"] or "",
            row["label"] or "",
            row["color"] or "",
            row["percent"],
            row["paired_by"] or "",
            row["overlap"],
            nodata=not row["class"],
        )


@dataclass(frozen=True)
class Pairing:
    """`present` has the classes that mean present. `is_edited` is true once an entry has moved."""

    entries: tuple[Entry, ...] = ()
    present: tuple[str, ...] = ()
    is_edited: bool = False

    @property
    def is_fitted(self) -> bool:
        """Whether any entry is paired by overlap alone."""
        return any(entry.paired_by == "overlap" and not entry.nodata for entry in self.entries)

    def of(self, side: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.side == side]

    def groups(self) -> dict[str | None, list[Entry]]:
        """The entries by class, and last, under `None`, those that are nodata."""
        groups: dict[str | None, list[Entry]] = {}
        for entry in sorted(self.entries, key=lambda entry: entry.nodata):
            if entry.is_listed:
                groups.setdefault(None if entry.nodata else entry.cls, []).append(entry)
        return groups

    def partners_for(self, entry: Entry) -> list[Entry]:
        others = self.of(other_side(entry.side))
        return [each for each in others if each.is_listed and not each.nodata]

    def paired(self, entry: Entry, partner: Entry) -> Pairing:
        return self._corrected(entry, cls=partner.cls, paired_by="", nodata=False)

    def unpaired(self, entry: Entry) -> Pairing:
        return self._corrected(entry, cls=self._own_class(entry), paired_by="", nodata=False)

    def with_nodata(self, entry: Entry, nodata: bool) -> Pairing:
        return self._corrected(entry, nodata=nodata, cls=entry.cls or self._own_class(entry))

    def with_present(self, cls: str, present: bool) -> Pairing:
        others = tuple(each for each in self.present if each != cls)
        return replace(self, present=others + (cls,) * present)

    def swapped(self) -> Pairing:
        entries = (replace(entry, side=other_side(entry.side)) for entry in self.entries)
        return replace(self, entries=tuple(entries))

    def updated(self, suggested: Sequence[Entry]) -> Pairing:
        """With a new suggestion for the same maps. An edited pairing only gains new values."""
        if not self.is_edited:
            # A tick follows the class, and not those that overlap alone had joined to it.
            ticked = {
                entry.key
                for entry in self.entries
                if entry.cls in self.present and entry.paired_by != "overlap"
            }
            present = dict.fromkeys(entry.cls for entry in suggested if entry.key in ticked)
            return Pairing(tuple(suggested), tuple(present))
        known = {entry.key: entry for entry in self.entries}
        kept_class = {e.cls: known[e.key].cls for e in suggested if e.key in known}
        entries = {key: replace(entry, percent=entry.percent and 0) for key, entry in known.items()}
        for entry in suggested:
            new = replace(entry, cls=kept_class.get(entry.cls) or self._own_class(entry))
            entries[entry.key] = replace(known.get(entry.key, new), percent=entry.percent)
        return replace(self, entries=tuple(entries.values()))

    def present_classes(self) -> list[str]:
        return [cls for cls in self.groups() if cls is not None and cls in self.present]

    def class_table(self, side: str) -> str:
        """The side's class table, as CSV."""
        rows = [
            (entry.value, "" if entry.nodata else entry.cls, entry.label, entry.color)
            for entry in self.of(side)
        ]
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(("value", "class", "label", "color"))
        writer.writerows(map(to_spreadsheet_text, row) for row in rows)
        return text.getvalue()

    def _corrected(self, entry: Entry, **changes: Any) -> Pairing:
        entries = (replace(each, **changes) if each == entry else each for each in self.entries)
        return replace(self, entries=tuple(entries), is_edited=True)

    def _own_class(self, entry: Entry) -> str:
        """A class that no other entry has."""
        taken = {each.cls.casefold() for each in self.entries if each != entry}
        taken.update(map(str.casefold, self.present))
        # As a present class, a range such as >0 would select others too.
        plain = [entry.value] * bool(re.fullmatch(r"-?\d+|[^\W\d][\w ]*", entry.value))
        numbered = (f"{entry.name} ({number})" for number in itertools.count(2))
        names = itertools.chain(plain, [f"{entry.name} ({entry.side.lower()})"], numbered)
        return next(name for name in names if name.casefold() not in taken)
