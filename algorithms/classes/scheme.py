"""Classification schemes: what one layer's values stand for, before it meets another."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from typing import Any

import numpy as np

from ..core.counting import narrowest
from ..core.errors import LimitExceeded, MapAgreementError, NotWhole
from ..core.language import tr
from .categorical import Categorical
from .class_table import ClassTable
from .patterns import Range, parse_pattern
from .selection import Selection, parse_classes
from .values import (
    MOST_CLASSES,
    Class,
    ClassStyle,
    ClassStyles,
    Entry,
    Gap,
    Text,
    Value,
    as_class,
    as_value,
    combine_styles,
    field_values,
    in_order,
    is_class,
    is_padded,
    nearly_whole,
    without_mark,
)


class LayerKind(Enum):
    RASTER = "a raster band"
    POLYGONS = "polygons with classes"
    OUTLINES = "polygons that only say where something is present"
    POINTS = "sample points"


class ClassScheme:
    """A layer's classes with their names and colours, after its class table.

    `empty` is what its empty cells stand for: a class, `Gap.UNKNOWN`, or `Gap.EMPTY` if nobody
    has said. `names` has every name by which a class goes, best first.
    """

    def __init__(
        self,
        name: str,
        kind: LayerKind,
        stored_styles: Sequence[ClassStyles],
        *,
        table: ClassTable | None = None,
        empty: Class | None = None,
        nodata: str = "",
        values: Collection[object] = (0,),
        spellings: Mapping[str, Value] | None = None,
    ) -> None:
        """`stored_styles` are by value, best first. `nodata` lists values that are empty.

        `values` are those that occur, or any number where they are not known beforehand.
        `spellings` gives the value of each text of a field that looks like a number.
        """
        spellings, self.notes = spellings or {}, list[str]()
        table = table and table.for_texts({value for value in values if isinstance(value, str)})
        if table and table.only_names:
            table.check({*values, *spellings}, has_numbers=False)
            self.notes.append(
                tr(
                    "“{table}” has no column “class”, so it only names the values of “{layer}”.",
                    table=table.name,
                    layer=name,
                )
            )
            stored_styles, table = [table.class_styles, *stored_styles], None
        self.name, self.kind, self.table = name, kind, table
        self.value_names = _names(stored_styles)
        self.has_numbers = any(isinstance(value, (int, float)) for value in values)
        names = [name for each in self.value_names.values() for name in each]
        # Its text classes, and the names of its values.
        self.texts: set[object] = {value for value in values if isinstance(value, str)}
        self.texts.update(name for name in names if isinstance(parse_pattern(name), str))
        own_texts = [text for text, value in spellings.items() if text == value]
        self.nodata = Selection(parse_classes(nodata, names + own_texts), self.value_names)
        self._classified: dict[tuple[Value, str], Entry] = {}

        styles = list(stored_styles)
        if table:
            table.check({*self.texts, *spellings}, self.has_numbers)
            # A value's own style suits the class of that number only if the table keeps it there.
            kept = {v for each in styles for v in each if table.keeps(v, self.names_of(v))}
            styles = [table.class_styles, *({v: s[v] for v in s if v in kept} for s in styles)]
        self.class_styles: dict[Any, ClassStyle] = combine_styles(*styles)
        self.names = _names(styles)
        # Another layer may tell 01 from 1, and users may type either.
        for text, value in spellings.items():
            is_kept = not table or (text == value and table.keeps(value, ()))
            if is_kept and (text == value or is_padded(text)):
                self.names[value] = (*self.names.get(value, ()), text)
        self.empty = self._meaning_of_empty(empty)

    @property
    def recodes(self) -> bool:
        """Whether a whole value may be of another class than its own number."""
        return self.table is not None

    @property
    def rounds(self) -> bool:
        """Whether a value such as 1.000000000000002 is a class, and no measurement."""
        return not (self.table and self.table.has_thresholds)

    def names_of(self, value: Value) -> tuple[str, ...]:
        """The names of a stored value, before the class table."""
        return self.value_names.get(value, ())

    def known_classes(self) -> set[Class]:
        """The classes that are known before any cell is read."""
        return _classes_among([*(self.table.targets if self.table else ()), self.empty])

    def classify(self, value: Value, spelled: str = "") -> Entry:
        """The class of a stored value. `spelled` is a number as a text field has it."""
        if isinstance(value, float) and self.rounds and nearly_whole(value):
            value = round(value)
        if self.table is None:
            if isinstance(value, float):
                raise self.fractional(value)
            return value
        if (value, spelled) not in self._classified:
            entry = self.table.classify(value, self.names_of(value), self.name, spelled)
            self._classified[value, spelled] = entry
        return self._classified[value, spelled]

    def class_of_cell(self, value: Value) -> Entry:
        """The class of a raster's cell."""
        return self.classify(value)

    def threshold(self, values: np.ndarray) -> Categorical:
        """The classes of cells that need not be whole; empty where no row of the table has one."""
        if self.table is None:
            return Categorical.filled(values.shape, Gap.EMPTY)
        return self.table.threshold(values)

    def empty_ranges(self) -> list[Range]:
        """The values of cells that are listed as nodata."""
        return self.nodata.ranges()

    def fractional(self, value: float) -> MapAgreementError:
        if self.table:
            return self.table.uncovered_fraction(value, self.name)
        return NotWhole(
            tr(
                "“{layer}” holds values that are not whole numbers, such as {value:.7g}, so they "
                "cannot be classes. Give it a class table with ranges such as >0.1; the tool "
                "“Best threshold” finds one. If that value means no data, list it as nodata.",
                layer=self.name,
                value=value,
            )
        )

    def _meaning_of_empty(self, given: Class | None) -> Entry:
        """A class may be given by its name."""
        written = Text(str(given).strip())
        cls = written if written in self.texts else as_class(given)
        if cls is None or cls == Text("unknown"):
            return Gap.EMPTY if cls is None else Gap.UNKNOWN
        if self.table and cls in self.table.targets:
            return cls
        classes = (each for each in in_order(self.names) if cls in self.names[each])
        values = (each for each in in_order(self.value_names) if cls in self.value_names[each])
        return next(itertools.chain(classes, map(self.classify, values)), cls)


class FeatureScheme(ClassScheme):
    """The scheme of features that each have a class: feature `i` has `entries[codes[i]]`.

    The last code, which feature -1 picks, is one past the entries and stands for a gap.
    """

    def __init__(
        self,
        name: str,
        kind: LayerKind,
        stored_styles: ClassStyles,
        cells: Sequence[object],
        *,
        fields: Sequence[str] = (),
        index: np.ndarray | None = None,
        **options: Any,
    ) -> None:
        """`cells` has each feature's attribute, and `fields` the names of all attributes.

        With `index`, `cells` are the distinct attributes, and feature `i` has `cells[index[i]]`.
        """
        table = options.get("table")
        rows = [rule.text for rule in table.rules] if table else []
        values = field_values(cells, [*rows, *(v for v in stored_styles if isinstance(v, str))])
        spellings: dict[str, Any] = {
            Text(cell.strip()): value
            for cell, value in values.items()
            if isinstance(cell, str) and isinstance(parse_pattern(cell), int)
        }
        super().__init__(
            name, kind, [stored_styles], values=values.values(), spellings=spellings, **options
        )
        self.fields = tuple(fields)
        entries: dict[Entry, int] = {}
        code_of = {
            cell: entries.setdefault(self._entry(cell, value), len(entries))
            for cell, value in values.items()
        }
        self.entries = tuple(entries)
        codes = [*map(code_of.__getitem__, cells), len(entries)]
        self.codes = np.array(codes, narrowest(len(entries) + 1))
        if index is not None:
            self.codes = np.append(self.codes[index], self.codes[-1])

    def counts(self) -> dict[Entry, int]:
        """The features of each entry."""
        return dict(zip(self.entries, np.bincount(self.codes).tolist()))

    def known_classes(self) -> set[Class]:
        return _classes_among([*self.entries, self.empty])

    def _entry(self, cell: object, value: Any) -> Entry:
        if value is None:
            return Gap.UNKNOWN
        if self.kind is not LayerKind.OUTLINES and self.nodata.patterns and self.nodata(value):
            return self.empty if is_class(self.empty) else Gap.UNKNOWN
        spelled = cell.strip() if isinstance(cell, str) and isinstance(value, int) else ""
        return self.classify(value, spelled)


def check_class_count(entries: Sequence[Entry], layer: str, most: int = MOST_CLASSES) -> None:
    if len(entries) > most and len(set(filter(is_class, entries))) > most:
        raise LimitExceeded(
            tr(
                "“{layer}” has more than {most:,} classes. If it holds measurements or ids, group "
                "them with a class table, or choose another band or field.",
                layer=layer,
                most=most,
            )
        )


def _classes_among(entries: list[Entry]) -> set[Class]:
    return {without_mark(entry) for entry in entries if not isinstance(entry, Gap)}


def _names(class_styles: Sequence[ClassStyles]) -> dict[Any, tuple[str, ...]]:
    """Every text by which each value goes, in the form in which texts are compared."""
    names: dict[Any, tuple[str, ...]] = {}
    for value, style in (item for source in class_styles for item in source.items()):
        name = as_value(style.label)
        is_number = isinstance(name, str) and parse_pattern(name) == value != name
        if isinstance(name, str) and not is_number and name not in names.get(value, ()):
            names[value] = (*names.get(value, ()), name)
    return names
