"""Which pairs of classes are the disagreement that a search for hotspots is after."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..classes.selection import ClassList, Selection
from ..classes.values import Class, as_value
from ..core.errors import AmbiguousPresence, Answer, InvalidSetting
from ..core.language import tr
from ..core.text import LISTED_IN_MESSAGES, as_list_text, comma_list
from ..meaning.names import Names, class_names
from ..meaning.presence_rules import named_selection
from ..metrics.crosstab import PairBlock
from ..pipeline.pair_counts import PairCounts
from .metrics import match_planes


class HotspotKind(IntEnum):
    """Any disagreement, or only the cells that are present in just one of the maps."""

    ANY = 0
    REFERENCE_ONLY = 1
    PREDICTION_ONLY = 2


@dataclass(frozen=True)
class Disagreement:
    """Its methods give boolean tables (reference classes, predicted classes).

    `classes` are those to look for in the reference and in the prediction; `None` is any.
    With `by_presence`, two classes match if both are present or both absent.
    """

    kind: HotspotKind
    presence: Selection
    by_presence: bool
    classes: tuple[Selection | None, Selection | None]

    @classmethod
    def of(
        cls, counts: PairCounts, kind: HotspotKind, in_reference: ClassList, in_predicted: ClassList
    ) -> Disagreement:
        if kind and not counts.meaning.has_presence:
            raise _no_presence(counts)
        classes = _selection(counts, in_reference), _selection(counts, in_predicted)
        by_presence = bool(counts.comparison.reading.present or kind) and not any(classes)
        return cls(kind, counts.meaning.selection, by_presence, classes)

    def tables(self, block: PairBlock) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pairs that count, those of them that match, and those that are sought."""
        same, counted = match_planes(block, None, gaps_count=False)
        reference, predicted = block.flags(self.presence)
        if self.by_presence:
            same = counted & (reference == predicted)
        sought = counted & ~same
        if self.kind:
            only = reference if self.kind == HotspotKind.REFERENCE_ONLY else predicted
            sought &= only & (reference != predicted)
        for side, selection in enumerate(self.classes):
            if selection:
                sought &= block.flags(selection)[side]
        return counted, same, sought

    def planes(self, block: PairBlock) -> list[np.ndarray]:
        """The planes of a focal match in which only the sought pairs differ."""
        counted, _, sought = self.tables(block)
        return [counted & ~sought, counted]


def _selection(counts: PairCounts, given: ClassList) -> Selection | None:
    """The classes that a user lists by number, name or label."""
    if not (text := as_list_text(given)):
        return None
    if counts.meaning.is_reduced:
        raise InvalidSetting(
            tr(
                "These maps share no legend, and are compared as present and absent alone. Leave "
                "the classes to look for blank, and choose a kind of disagreement."
            )
        )
    classes, styles = counts.matrix.classes, counts.matrix.class_styles
    labels = {cls: as_value(styles[cls].label) for cls in classes}
    names: Names = {cls: (label,) for cls, label in labels.items() if isinstance(label, str)}
    own_names = class_names(counts.schemes, [recode.aliases for recode in counts.recodes])
    selection = named_selection([names, *own_names], text)
    found = [any(selection.finds(each, cls) for cls in classes) for each in selection.patterns]
    if not found or not all(found):
        raise InvalidSetting(
            tr(
                "The classes to look for, “{named}”, include one that neither map has. Name some "
                "of these, separated by commas: {classes}.",
                named=text,
                classes=comma_list(_titled(counts, cls) for cls in classes),
            )
        )
    return selection


def _titled(counts: PairCounts, cls: Class) -> str:
    label = counts.matrix.class_styles[cls].label
    return label if label == str(cls) else f"{cls} “{label}”"


def _no_presence(counts: PairCounts) -> AmbiguousPresence:
    return AmbiguousPresence(
        tr("To find what is present in just one map, the tool must know what is present."),
        "PRESENT",
        [
            Answer(tr("{cls} is present", cls=_titled(counts, cls)), {"PRESENT": str(cls)})
            for cls in counts.matrix.classes[:LISTED_IN_MESSAGES]
        ],
        tr(
            "Name the present classes, from these: {classes}.",
            classes=comma_list(_titled(counts, cls) for cls in counts.matrix.classes),
        ),
    )
