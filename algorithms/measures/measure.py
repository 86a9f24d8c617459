"""The wording of one number."""

from __future__ import annotations

from typing import NamedTuple


class Measure(NamedTuple):
    """A number's name, what it tells, and why it may be undefined."""

    title: str
    meaning: str
    why_null: str = ""
    is_text: bool = False
