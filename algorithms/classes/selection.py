"""Lists of classes that a user types, such as those that mean present."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Union

from ..core.errors import InvalidSetting
from ..core.language import tr
from .patterns import Pattern, Range, matches, parse_pattern, reads_names
from .values import Class, Text, as_value

# Text such as "1,2,90-95", or a list of numbers and names.
ClassList = Union[str, Iterable[Class]]


@dataclass(frozen=True)
class Selection:
    """The classes that match a pattern, by number or name. With no pattern, all but 0."""

    patterns: tuple[Pattern, ...] = ()
    names: Mapping[Any, tuple[str, ...]] = field(default_factory=dict)

    def __call__(self, cls: Class) -> bool:
        if not self.patterns:
            return cls != 0
        return any(self.finds(pattern, cls) for pattern in self.patterns)

    def ranges(self) -> list[Range]:
        """The numbers that the patterns give, or give by name."""
        named = [cls for cls in self.names if self.patterns and self(cls)]
        numbers = [each for each in (*self.patterns, *named) if isinstance(each, (int, float))]
        spans = [pattern for pattern in self.patterns if isinstance(pattern, Range)]
        return [*spans, *(Range(number, number) for number in numbers)]

    def finds(self, pattern: Pattern, cls: Class) -> bool:
        # A text class such as "0-1" is found by the same text, read as a pattern.
        if matches(pattern, cls) or (
            pattern == parse_pattern(cls) and not isinstance(pattern, int)
        ):
            return True
        return reads_names(pattern) and any(matches(pattern, n) for n in self.names.get(cls, ()))


def parse_classes(text: str, names: Iterable[str]) -> tuple[Pattern, ...]:
    """Read a list such as `1,2,90-95` or `Bog, Fen`. A known name may itself hold commas."""
    known = {_squeezed(name): name for name in names}
    parts = [part for part in re.split(r"[,;\n]", text) if part.strip()]
    patterns: list[Any] = []
    while parts:
        joined = (_squeezed(",".join(parts[:count])) for count in range(len(parts), 1, -1))
        name = next((name for name in joined if name in known), None)
        if name:
            patterns.append(as_value(known[name]))
            del parts[: name.count(",") + 1]
        else:
            part = parts.pop(0).strip().strip("\"'")
            words = part.split() if re.fullmatch(r"[\d\s]+", part) else [part]
            read = (_pattern(word, known) for word in words)
            patterns += [pattern for pattern in read if pattern is not None]
    return tuple(patterns)


def check_readings(patterns: Iterable[Pattern], names: Mapping[Any, tuple[str, ...]]) -> None:
    """Refuse a range such as 1-2 that is also the label of a class."""
    spans = {pattern for pattern in patterns if not reads_names(pattern)}
    for cls, name in ((cls, name) for cls, own in names.items() for name in own):
        if cls not in (name, parse_pattern(name)) and parse_pattern(name) in spans:
            raise InvalidSetting(
                tr(
                    "Among the present classes, “{name}” could be a range of values or the name "
                    "of class {cls}. List the classes one by one, by number.",
                    name=name,
                    cls=cls,
                )
            )


def _pattern(word: str, names: Container[str]) -> Pattern | None:
    """No class is a fraction, so 1.1 is a text, and is not 1.10. So is 01, if it is a name."""
    pattern = parse_pattern(word)
    if isinstance(pattern, int) and word.casefold() in names:
        return Text(word)
    return as_value(word) if isinstance(pattern, float) else pattern


def _squeezed(name: str) -> str:
    return re.sub(r"\s*[,;]\s*", ",", name.strip().casefold())
