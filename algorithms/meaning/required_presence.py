"""The checks of a job that cannot work without present and absent cells."""

from __future__ import annotations

from collections.abc import Sequence

from ..classes.values import Class
from ..core.errors import AmbiguousPresence, Answer, NothingToScore
from ..core.language import tr
from ..core.text import LISTED_IN_MESSAGES, comma_list
from .meaning import Meaning


def require_presence(meaning: Meaning, reference: str, classes: Sequence[Class]) -> None:
    """`classes` are those that the layer `reference` has in the places that are scored."""
    labels = {cls: style.label for cls, style in meaning.class_styles.items() if style.label}
    titles = [f"{cls} “{labels[cls]}”" if cls in labels else str(cls) for cls in classes]
    if meaning.presence is None and len(classes) > 1:
        raise AmbiguousPresence(
            tr(
                "It is unclear what is present. “{layer}” has the classes {classes}. Name the "
                "present classes.",
                layer=reference,
                classes=comma_list(titles),
            ),
            "PRESENT",
            [
                Answer(tr("{cls} is present", cls=title), {"PRESENT": str(cls)})
                for cls, title in zip(classes[:LISTED_IN_MESSAGES], titles)
            ],
        )
    found = set(map(meaning.selection, classes))
    if len(found) < 2:
        problem = (
            tr("“{layer}” has nothing absent where the maps are scored.", layer=reference)
            if True in found
            else tr("“{layer}” has nothing present where the maps are scored.", layer=reference)
        )
        remedy = tr(
            "It needs both present and absent, and its classes there are: {classes}. Check the "
            "present classes, the study area, and what the empty cells of each map stand for.",
            classes=comma_list(titles),
        )
        raise NothingToScore(f"{problem} {remedy}")
