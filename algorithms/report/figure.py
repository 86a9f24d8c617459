"""A figure: one SVG drawing with its own title and legend, shown in a page or saved alone."""

from __future__ import annotations

import base64
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..classes.styles import Ramp
from ..core.text import short_figure

# Widths in drawing units. A saved figure has four to the millimetre.
QUARTER_PAGE, HALF_PAGE, WHOLE_PAGE = 230, 420, 760
FONT, LINE = 12, 15
INK, SOFT, RULE, BLANK = "#1d2430", "#5b6573", "#d9dee5", "#e9ecef"
MOST_KEYS = 40
_RAMP_STEPS = 48
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Key(NamedTuple):
    """A legend entry. `mark` is "box", "line", "dot" or "diamond"."""

    label: str
    color: str
    mark: str = "box"
    dashes: str = ""


def text_width(text: str, size: float = FONT) -> float:
    """A slight overestimate for Arial, since the reader's fonts cannot be measured here."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "mwMW%@" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.32 if letter in " fijlrtI.,:;/()·'-" else 0.74 if letter.isupper() else 0.58


def wrapped(text: str, width: float, size: float = FONT, most: int = 3) -> list[str]:
    """Lines that fit `width`, cut short after `most` of them."""
    letters = min(len(text), int(3.2 * width / size))
    while True:
        lines = textwrap.wrap(text, max(letters, 2), max_lines=most, placeholder="…")
        if letters <= 2 or all(text_width(line, size) <= width for line in lines):
            return lines
        letters -= 1


class Figure:
    """Drawn from the top down: `bottom` is where the next part goes."""

    def __init__(self, title: str, width: float) -> None:
        self.title, self.width, self.bottom = _NOT_IN_XML.sub(" ", title), width, 0.0
        self._parts: list[ElementTree.Element] = []
        # Bold type is as wide as plain type of a larger size.
        for line in wrapped(title, width - 4, FONT + 2):
            self.bottom += LINE + 1
            self.text(1, self.bottom - 3, line, font_size=FONT + 1, font_weight="bold")
        self.bottom += 6

    def add(self, tag: str, text: str | None = None, /, **attributes: Any) -> None:
        """An SVG element. `stroke_width=2` gives `stroke-width="2"`; blanks are left out."""
        written = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
            for name, value in attributes.items()
            if value != ""
        }
        self._parts.append(ElementTree.Element(tag, written))
        self._parts[-1].text = text and _NOT_IN_XML.sub(" ", text)

    def text(self, x: float, y: float, text: str, anchor: str = "", **style: Any) -> None:
        self.add("text", text, x=x, y=y, text_anchor=anchor, **style)

    def upright_text(self, x: float, y: float, text: str) -> None:
        self.text(x, y, text, "middle", transform=f"rotate(-90 {x:g} {y:g})")

    def box(self, x: float, y: float, width: float, height: float, fill: str, **style: Any) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill or BLANK, **style)

    def line(self, points: Sequence[tuple[float, float]], color: str, **style: Any) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", points=path, fill="none", stroke=color, **style)

    def mark(self, x: float, y: float, key: Key) -> None:
        """The symbol of a legend entry, centred on a point."""
        if key.mark == "line":
            ends = [(x - 13, y), (x + 13, y)]
            self.line(ends, key.color, stroke_width=2, stroke_dasharray=key.dashes)
        elif key.mark == "dot":
            self.add("circle", cx=x, cy=y, r=3.5, fill=key.color)
        elif key.mark == "diamond":
            path = f"M{x - 4.5:.1f} {y:.1f}l4.5 4.5 4.5 -4.5 -4.5 -4.5z"
            self.add("path", d=path, fill="#fff", stroke=key.color, stroke_width=1.5)
        else:
            self.box(x - 5, y - 5, 10, 10, key.color, stroke=SOFT, stroke_width=0.5)

    def legend(self, keys: Sequence[Key]) -> None:
        """The entries, in as many columns as fit."""
        if not keys:
            return
        size, indent = FONT - 1, 32 if any(key.mark == "line" for key in keys) else 16
        widest = max(text_width(key.label, size) for key in keys) + indent + 8
        columns = max(int(self.width // widest), 2 if len(keys) > 8 else 1)
        rows, step = -(-len(keys) // columns), min(widest + 8, self.width / columns)
        top = self.bottom + 4
        for column, first in enumerate(range(0, len(keys), rows)):
            x, y = column * step, top
            for key in keys[first : first + rows]:
                self.mark(x + indent / 2 - 2, y + 7, key)
                for line in wrapped(key.label, step - indent - 2, size) or [""]:
                    self.text(x + indent, y + 11, line, font_size=size)
                    y += LINE - 1
            self.bottom = max(self.bottom, y)

    def color_bar(self, ramp: Ramp, left: float = 1) -> None:
        width, top = min(self.width - left - 1, 260), self.bottom + 6
        step = width / _RAMP_STEPS
        # Each box runs to the end, so that no hairline shows between two.
        for index, color in enumerate(
            ramp.colors_at(np.linspace(ramp.low, ramp.high, _RAMP_STEPS))
        ):
            self.box(left + index * step, top, width - index * step, 9, color)
        digits = max(2, 2 - int(np.floor(np.log10(ramp.high - ramp.low or 1))))
        for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
            label = short_figure(round(ramp.low + share * (ramp.high - ramp.low), digits))
            self.text(left + share * width, top + 22, label, anchor, font_size=FONT - 1)
        self.bottom = top + 24

    def svg(self, alone: bool = False) -> str:
        """The markup for a page, or with `alone` for a file."""
        height = round(self.bottom + 4)
        root = ElementTree.Element("svg", viewBox=f"0 0 {self.width} {height}", fill=INK)
        root.attrib |= {"font-family": "Arial, Helvetica, sans-serif", "font-size": str(FONT)}
        if alone:
            root.attrib |= {
                "xmlns": "http://www.w3.org/2000/svg",
                "xmlns:xlink": "http://www.w3.org/1999/xlink",
                "width": f"{self.width / 4:g}mm",
                "height": f"{height / 4:g}mm",
            }
        else:
            root.attrib |= {"role": "img", "aria-label": self.title}
        ElementTree.SubElement(root, "rect", width=str(self.width), height=str(height), fill="#fff")
        root.extend(self._parts)
        return ElementTree.tostring(root, encoding="unicode")


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
