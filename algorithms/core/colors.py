"""The product's colours, as `#rrggbb`. Colours that share a map differ in lightness too."""

from __future__ import annotations

import colorsys
import re

GREEN = "#1b7f5c"
YELLOW = "#fbe46a"
ORANGE = "#ee8b2d"
RED = "#8f1220"
BLUE = "#9cc9f0"
WHITE = "#ffffff"
GREY = "#6e6e6e"
CLEAR = ""

SCORE_RAMP = ("#650b17", "#b8452a", "#62a04b", "#5fc4bd", "#b5dbff")
MAGNITUDE_RAMP = ("#fffbe0", "#fbc96b", "#e8743b", "#a52a5a", "#35104f")
DIVERGING_RAMP = ("#23479e", "#9cc9f0", "#f7f7f7", "#f4a57a", "#a5281c")

# Hues for classes, in an order that keeps neighbours apart and orange, for unpredicted, late.
_HUES = (210, 125, 280, 355, 52, 178, 322, 85, 245, 18)


def to_rgb(color: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(color[1:7])
    return red, green, blue


def to_hex(red: float, green: float, blue: float) -> str:
    return "#" + bytes(round(part) for part in (red, green, blue)).hex()


def parse_color(text: str) -> str:
    """Read `#1b7f5c`, the same with two digits of opacity after it, `#1a5` or `27, 127, 92`.

    Anything else is no colour.
    """
    if digits := re.fullmatch(r"#?([0-9a-f]{6})(?:[0-9a-f]{2})?", text.lower()):
        return "#" + digits[1]
    if digits := re.fullmatch(r"#([0-9a-f]{3})", text.lower()):
        return "#" + "".join(2 * digit for digit in digits[1])
    parts = [int(part) for part in re.findall(r"\d+", text)]
    return to_hex(*parts[:3]) if len(parts) in (3, 4) and max(parts) < 256 else CLEAR


def _from_hls(hue: float, lightness: float, saturation: float) -> str:
    return to_hex(*(255 * part for part in colorsys.hls_to_rgb(hue % 1, lightness, saturation)))


def class_color(index: int) -> str:
    """A colour for the class at `index`, where it has none of its own."""
    turn, place = divmod(index, len(_HUES))
    return _from_hls(
        (_HUES[place] + 11 * turn) / 360, (0.45, 0.62, 0.36, 0.72)[(index + turn) % 4], 0.45
    )


def is_dark(color: str) -> bool:
    """Whether white text reads better on it than black."""
    red, green, blue = to_rgb(color)
    return 0.299 * red + 0.587 * green + 0.114 * blue < 135


def hue_of(color: str) -> float | None:
    """From 0 to 1, or `None` for a grey."""
    parts = to_rgb(color)
    return (
        colorsys.rgb_to_hls(*(p / 255 for p in parts))[0] if max(parts) - min(parts) > 20 else None
    )


def shades(hue: float) -> tuple[str, str, str]:
    """A pale, a strong and a dark shade of one hue."""
    return _from_hls(hue, 0.84, 0.4), _from_hls(hue, 0.52, 0.75), _from_hls(hue, 0.25, 0.9)
