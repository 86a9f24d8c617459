"""The names of files and fields, as messages and reports give them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Union

from ..core.errors import InvalidSetting, MapAgreementError, UnreadableInput
from ..core.language import tr
from ..core.text import comma_list

FilePath = Union[str, "os.PathLike[str]"]


def shareable(source: str) -> str:
    """A source without its folders, server or credentials, since reports go to other people."""
    driver, rest = re.fullmatch(r'(\w\w+:(?!//)"?)?(.*)', source, re.DOTALL).groups("")  # type: ignore[union-attr]
    if driver and "=" in rest:  # A database connection.
        return driver
    return (
        driver
        + re.split(
            r"[/\\]", rest.partition("?")[0] if "://" in rest or rest.startswith("/vsi") else rest
        )[-1]
    )


def unreadable(name: str, cause: str) -> MapAgreementError:
    return UnreadableInput(
        tr(
            "“{layer}” cannot be read to its end ({cause}). The file may be truncated, damaged "
            "or moved: copy or export it again.",
            layer=name,
            cause=cause.strip(),
        )
    )


def find_field(wanted: str, fields: Sequence[str], layer: str) -> str:
    """The field of that name, whatever its case."""
    alike = [name for name in fields if name.casefold() == wanted.strip().casefold()]
    if not alike:
        raise InvalidSetting(
            tr(
                "“{layer}” has no field “{field}”. Use one of its fields: {fields}.",
                layer=layer,
                field=wanted,
                fields=comma_list(fields),
            )
        )
    return wanted if wanted in alike else alike[0]
