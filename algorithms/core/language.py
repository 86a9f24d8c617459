"""Translation of user-visible text, by whatever the host installs."""

from __future__ import annotations

from collections.abc import Callable

_translate: Callable[[str], str] = str


def use_translator(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def tr(text: str, /, **fields: object) -> str:
    """Translate `text` and fill in its `{fields}`."""
    return _translate(text).format(**fields)
