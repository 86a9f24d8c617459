"""Numbers and lists as people read them."""

from __future__ import annotations

from collections.abc import Iterable

from .language import tr

LISTED_IN_MESSAGES = 20


def comma_list(items: Iterable[object], most: int = LISTED_IN_MESSAGES) -> str:
    """A list for a message, cut short where it is long."""
    texts = [str(item) for item in items]
    shown, hidden = ", ".join(texts[:most]), len(texts) - most
    if hidden > 0:
        return tr("{shown} and {hidden:,} more", shown=shown, hidden=hidden)
    return shown or tr("none")


def percent(share: float) -> str:
    """A share for people to read. Only all is 100%, and only nothing is 0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def figure(value: float | str | None, digits: int = 4) -> str:
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{digits}f}"


def short_figure(value: float) -> str:
    """A number without trailing zeros or rounding noise, such as 0.3 or 1,500."""
    return f"{value + 0.0:,.10g}"


def distance(metres: float) -> str:
    """To three digits, in metres or kilometres."""
    rounded = float(f"{metres:.3g}")
    if rounded < 1000:
        return tr("{length} m", length=short_figure(rounded))
    return tr("{length} km", length=short_figure(rounded / 1000))


def as_list_text(given: str | Iterable[object] | None) -> str:
    """A setting such as "1,2", which a script may also give as a list."""
    if given is None or isinstance(given, str):
        return (given or "").strip()
    return ",".join(map(str, given)) if isinstance(given, Iterable) else str(given)
