"""The window sizes that a user asks for."""

from __future__ import annotations

import re

from ..core.errors import InvalidSetting, MapAgreementError
from ..core.language import tr

DEFAULT_WINDOWS = "3-99"
DEFAULT_SLICES = "7,17,27,37"


def parse_windows(text: str, default: str, largest: int) -> list[int]:
    """Read `7,17`, `3-99` (its odd sizes) or `all`. Only the default is cut to the map."""
    largest -= 1 - largest % 2
    text = re.sub(r"\s*(?:-|\.\.|\u2013)\s*", "-", text.strip().casefold()) or default
    if text == "all":
        return list(range(min(3, largest), largest + 1, 2))
    windows: set[int] = set()
    for part in filter(None, re.split(r"[,;\s]+", text)):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        if not match:
            raise _unreadable(part)
        low, high = sorted(int(number or match[1]) for number in match.groups())
        if text == default:
            high = min(high, largest)
        elif low == high:
            check_window(low, largest)
        else:
            check_window(high - 1 + high % 2, largest)
        windows.update(range(low | 1, high + 1, 2))
    if not windows and text != default:
        raise _unreadable(text)
    return sorted(windows) or [largest]


def check_window(window: int, largest: int | None = None) -> None:
    if largest is not None and window > largest:
        raise InvalidSetting(
            tr(
                "The map cannot hold a window of {window} cells. The nearest valid size is "
                "{largest}.",
                window=window,
                largest=largest,
            )
        )
    if window < 1 or window % 2 == 0:
        sizes = [size for size in (window - 1, window + 1) if size > 0] or [1]
        raise InvalidSetting(
            tr(
                "A window of {window} cells has no centre cell. The nearest valid size is {sizes}.",
                window=window,
                sizes=tr(" or ").join(map(str, sizes)),
            )
        )


def _unreadable(text: str) -> MapAgreementError:
    return InvalidSetting(
        tr(
            "“{text}” is not a window size. Write odd numbers such as 7,17, a range such as 3-99, "
            "or all.",
            text=text,
        )
    )
