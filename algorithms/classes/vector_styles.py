"""Styles that only a vector layer can have: categories, and the set-up of its attribute form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Category(NamedTuple):
    """A legend row. The value `None` stands for null, and for all that no other row has."""

    value: int | str | None
    label: str
    color: str


@dataclass(frozen=True)
class Form:
    """`choices` gives a field's drop-down, as the label for each value.

    `hidden` fields are left out of both the form and the attribute table.
    """

    choices: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()


@dataclass(frozen=True)
class Categories:
    """Features coloured by `field`, which is a field's name or a QGIS expression."""

    field: str
    categories: tuple[Category, ...]
    label_field: str = ""
    form: Form = Form()
