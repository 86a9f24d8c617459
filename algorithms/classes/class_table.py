"""Class tables: the rules that turn a map's values into classes."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InvalidClassTable, MapAgreementError
from ..core.language import tr
from .categorical import Categorical
from .patterns import Pattern, Prefix, Range, matches, reads_names
from .values import Class, ClassStyle, Entry, Gap, Text, Unlisted, Value, as_value, combine_styles


class Rule(NamedTuple):
    """One row. `text` and `class_text` are its value and class as they were written.

    `target` is `None` for a blank class. `objection` is what is wrong with the value, unless a map
    has that very text as a class.
    """

    text: str
    pattern: Pattern
    target: Class | None
    style: ClassStyle
    objection: str = ""
    class_text: str = ""

    @property
    def entry(self) -> Entry:
        return Gap.UNKNOWN if self.target is None else self.target


class ClassTable:
    """An exact value beats a range or prefix, a longer prefix a shorter, and `*` comes last.

    A table that `is_legend` came without classes. If its rows are single values, it only names and
    colours them.
    """

    def __init__(
        self, name: str, rules: Sequence[Rule], path: str = "", is_legend: bool = False
    ) -> None:
        self.name, self.path, self.is_legend = name, path, is_legend
        self.rules = tuple(rules)
        self.targets = {rule.target for rule in rules if rule.target is not None}
        self.class_styles = combine_styles(*({rule.target: rule.style} for rule in rules))
        self.class_styles.pop(None, None)
        self._ranges = [rule for rule in rules if isinstance(rule.pattern, Range)]
        # By its own text, for maps whose classes are texts such as "0-1", "1.1" or "01".
        self._by_text: dict[object, Rule] = {}
        self._by_pattern: dict[object, Rule] = {}
        self._by_number = defaultdict[object, list[Rule]](list)
        for rule in rules:
            self._agreed([self._by_text.setdefault(Text(rule.text), rule), rule])
            if isinstance(rule.pattern, (int, float)):
                self._by_number[rule.pattern].append(rule)
            else:
                self._agreed([self._by_pattern.setdefault(rule.pattern, rule), rule])

    @property
    def only_names(self) -> bool:
        """Whether it leaves every value as it is, for names to pair with those of another map."""
        return self.is_legend and not any(
            isinstance(rule.pattern, (Range, Prefix)) for rule in self.rules
        )

    @property
    def has_thresholds(self) -> bool:
        """Whether it has ranges such as >0.5, which are meant for measurements."""
        return any(re.search("[<>≤≥]", rule.text) for rule in self._ranges)

    def for_texts(self, texts: Collection[object]) -> ClassTable:
        """The table for a map with these text classes. There, a class such as 01 is no number."""
        rules = [
            rule._replace(target=Text(rule.class_text))
            if isinstance(rule.target, int) and Text(rule.class_text) in texts
            else rule
            for rule in self.rules
        ]
        if tuple(rules) == self.rules:
            return self
        return ClassTable(self.name, rules, self.path, self.is_legend)

    def check(self, texts: Collection[object], has_numbers: bool) -> None:
        """Refuse rows that are unclear for a map with these texts, and maybe numbers."""
        rules = [rule for rule in self.rules if Text(rule.text) not in texts]
        objections = [rule.objection for rule in rules if rule.objection]
        is_their_style = any(rule.objection and Text(rule.text) in texts for rule in self.rules)
        if objections and not is_their_style:
            raise InvalidClassTable(objections[0])
        if not has_numbers:
            return
        first_rows: dict[object, Rule] = {}
        for rule in rules:
            self._agreed([first_rows.setdefault(rule.pattern, rule), rule])
        ranges = [rule for rule in rules if isinstance(rule.pattern, Range)]
        for first, second in combinations(ranges, 2):
            shared = first.pattern.shared(second.pattern)  # type: ignore[union-attr,arg-type]
            # An exact row may settle the one value that two ranges share.
            if shared and not (shared.low == shared.high and shared.low in self._by_number):
                self._agreed([first, second])

    def idle_rows(self, texts: Collection[Any]) -> list[str]:
        """The rows of texts and prefixes that match none of these classes and names."""
        starts = {text.casefold()[:length] for text in texts for length in range(len(text) + 1)}
        return [
            rule.text
            for rule in self.rules
            if reads_names(rule.pattern) and rule.text != "*" and Text(rule.text) not in texts
            if not (isinstance(rule.pattern, Prefix) and rule.pattern.text in starts)
        ]

    def classify(self, value: Value, names: Iterable[str], layer: str, spelled: str = "") -> Entry:
        """The class of a `value` of `layer`, which also goes by `names` there.

        `spelled` is a number as a text field has it, since a row may start with zeros.
        """
        rule = self._rule_for(value, names, spelled)
        if rule:
            return rule.entry
        if isinstance(value, float):
            raise self.uncovered_fraction(value, layer)
        if value in self.targets:
            raise self.would_merge(value, value, layer)
        return Unlisted(value)

    def would_merge(self, value: Class, target: Class, layer: str) -> MapAgreementError:
        return InvalidClassTable(
            tr(
                "“{layer}” holds the value {value}, which the class table “{table}” does not "
                "cover, so it would merge with the table's class {target}. Add a row for it.",
                layer=layer,
                value=value,
                table=self.name,
                target=target,
            )
        )

    def keeps(self, value: Value, names: Iterable[str]) -> bool:
        """Whether `value` ends up in the class of the same number or text."""
        rule = self.row_of(value, names)
        return rule.target == value if rule else value not in self.targets

    def row_of(self, value: Value, names: Iterable[str]) -> Rule | None:
        """The row for a value of a legend. A conflict matters only if the value really occurs."""
        try:
            return self._rule_for(value, names)
        except InvalidClassTable:
            return None

    def threshold(self, values: np.ndarray) -> Categorical:
        """The classes of floats, by the rows that can match a number; empty where none does."""
        rest = self._by_pattern.get(Prefix(""))
        categorical = Categorical.filled(values.shape, rest.entry if rest else Gap.EMPTY)
        exact = [rule for rule in self.rules if isinstance(rule.pattern, (int, float))]
        for rule in (*self._ranges, *exact):
            pattern = rule.pattern
            span = pattern if isinstance(pattern, Range) else Range(pattern, pattern)  # type: ignore[arg-type]
            categorical = categorical.painted(span.covers(values), rule.entry)
        return categorical

    def uncovered_fraction(self, value: float, layer: str) -> MapAgreementError:
        return InvalidClassTable(
            tr(
                "“{layer}” holds the value {value:.7g}, which is not a whole number and which the "
                "class table “{table}” does not cover. Add a range such as <={bound:g}, or a "
                "row * for all other values.",
                layer=layer,
                value=value,
                table=self.name,
                bound=math.ceil(value) if math.isfinite(value) else 0,
            )
        )

    def _rule_for(self, value: Value, names: Iterable[str], spelled: str = "") -> Rule | None:
        written = self._by_text.get(Text(value if isinstance(value, str) else spelled))
        own = [written] if written else self._by_number.get(as_value(value), [])
        named = [self._by_pattern[name] for name in names if name in self._by_pattern]
        if exact := [*own, *named]:
            return self._agreed(exact)
        wide = [rule for rule in self._ranges if matches(rule.pattern, value)]
        wide += [] if isinstance(value, float) else self._prefixed(spelled or str(value))[:1]
        for name in names:
            wide += [rule for rule in self._prefixed(name) if reads_names(rule.pattern)][:1]
        return self._agreed(wide) if wide else self._by_pattern.get(Prefix(""))

    def _prefixed(self, text: str) -> list[Rule]:
        """The rows whose prefix starts the text, longest first."""
        prefixes = (Prefix(text[:length].casefold()) for length in range(len(text), 0, -1))
        return [self._by_pattern[key] for key in prefixes if key in self._by_pattern]

    def _agreed(self, rules: list[Rule]) -> Rule:
        for rule in rules:
            if rule.target != rules[0].target:
                raise InvalidClassTable(
                    tr(
                        "In the class table “{table}”, the rows “{first}” and “{second}” overlap "
                        "and give different classes. Change one of them; a range can leave out "
                        "its end, as in >0.5 <=1.",
                        table=self.name,
                        first=rules[0].text,
                        second=rule.text,
                    )
                )
        return rules[0]
