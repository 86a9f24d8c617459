"""The window sizes that a user asks for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Union

from ..core.errors import InvalidSetting, MapAgreementError
from ..core.language import tr
from ..core.text import as_list_text

# A list of sizes, or text such as "7,17", "3-99", "all" or "auto".
WindowSizes = Union[str, Sequence[int]]

DEFAULT_WINDOWS = "auto"
_SLICES = (7, 17, 27, 37)
DEFAULT_SLICES = ",".join(map(str, _SLICES))
_DOUBLING = (3, 7, 15, 31, 63, 127)
_SMALLEST, _RUNGS = 3, 25


def parse_windows(given: WindowSizes, default: str, largest: int) -> list[int]:
    """Read `7,17`, `3-99` (its odd sizes), `all`, `auto` (the `ladder`) or `doubling`.

    Blank is `default`. Words, ranges and the default stop at the `largest` window of the map.
    """
    largest -= 1 - largest % 2
    text = re.sub(r"\s*(?:-|\.\.|\u2013)\s*", "-", as_list_text(given).casefold()) or default
    windows: set[int] = set()
    for part in re.findall(r"[^,;\s]+", text) or [text]:
        if part == "auto":
            windows.update(ladder(largest))
        elif part == "doubling":
            windows.update(size for size in _DOUBLING if size <= largest)
        elif part == "all":
            windows.update(range(min(_SMALLEST, largest), largest + 1, 2))
        elif match := re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", part):
            low, high = sorted(int(number or match[1]) for number in match.groups())
            if low == high and text != default:
                check_window(low, largest)
            elif low < high and low > _SMALLEST:
                check_window(low | 1, largest)
            windows.update(range(low | 1, min(high, largest) + 1, 2))
        else:
            raise _unreadable(part)
    return sorted(windows) or [largest]


def ladder(largest: int) -> list[int]:
    """About 25 `rungs` up to `largest`."""
    choices = (rungs(per_doubling, largest) for per_doubling in range(1, 9))
    return min(choices, key=lambda sizes: abs(len(sizes) - _RUNGS))


def rungs(per_doubling: int, largest: int) -> list[int]:
    """The default slices, `largest`, and odd sizes that spread evenly on a logarithmic axis.

    Those are a few small sizes w, each followed by 2w + 1, 4w + 3 and so on, so that the
    equilibrium is judged over exact doublings.
    """
    halves = range(1, 2 * per_doubling)
    sizes = {(2 * half << shift) - 1 for half in halves for shift in range(32)} - {1}
    return [*sorted(size for size in sizes.union(_SLICES) if size < largest), largest]


def check_window(window: int, largest: int | None = None) -> None:
    """Refuse a size that is even, or above `largest`."""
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
            "all or auto.",
            text=text,
        )
    )
