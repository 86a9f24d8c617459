"""Whether two maps pose a question of presence, and whether it has one clear reading."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..align.maps import RasterMap
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.text import comma_list
from ..metrics.confusion_matrix import ConfusionMatrix
from ..metrics.scores import presence_scores
from ..pipeline.comparison import is_outline
from ..pipeline.pair_counts import PairCounts
from .presence import Presence
from .values import Gap


def presence_question(survey: PairCounts) -> Presence | None:
    """What counts as present, or `None` where the maps can only be compared class by class."""
    comparison = survey.comparison
    if comparison.present:
        _check_named_classes_exist(survey)
    has_zero = _has_zero(survey)
    for side, layer in enumerate(survey.maps):
        classes = survey.classes(side)
        # Several classes and a nodata border, with none named, are plain land cover.
        posed = comparison.present or len(classes) == 1
        unexplained = isinstance(layer, RasterMap) and Gap.EMPTY in survey.found[side]
        if posed and unexplained and all(map(comparison.asked[side], classes)):
            raise InvalidSetting(
                tr(
                    "“{layer}” has empty cells and no absent cell, so its empty cells could mean "
                    "absent or unknown. Under the advanced parameters, give the class that they "
                    "stand for, such as 0, or the word unknown.",
                    layer=layer.name,
                )
            )
    if comparison.present:
        return comparison.presence
    if all(has_zero):
        return _all_but_zero(survey)
    if any(has_zero):
        raise InvalidSetting(
            tr(
                "Only one of the maps has a class 0, so it is unclear what is present. {classes} "
                "Name the present classes, or say which class empty cells stand for.",
                classes=_both_class_lists(survey),
            )
        )
    return None


def optional_question(survey: PairCounts) -> Presence | None:
    """For jobs that compare class by class, and add presence where it is named or plain."""
    if survey.comparison.present:
        return presence_question(survey)
    return _all_but_zero(survey) if all(_has_zero(survey)) else None


def present_flags(matrix: ConfusionMatrix, presence: Presence) -> tuple[np.ndarray, np.ndarray]:
    reference, predicted = (np.array([*map(side, matrix.classes)], bool) for side in presence)
    return reference, predicted


def scores_of_presence(matrix: ConfusionMatrix, presence: Presence) -> dict[str, Any]:
    reference, predicted = present_flags(matrix, presence)
    cells = matrix.cells[:, :-1]
    both = cells[np.ix_(reference, predicted)].sum()
    return presence_scores(both, cells[reference].sum(), cells[:, predicted].sum(), cells.sum())


def presence_note(survey: PairCounts, presence: Presence | None) -> str:
    if presence is None:
        return tr(
            "No class is named as present and neither map has a class 0, so the maps are compared "
            "class by class, and presence scores are null."
        )
    first, second = (
        comma_list(cls for cls in survey.classes(side) if is_present(cls))
        for side, is_present in enumerate(survey.comparison.asked)
    )
    return tr(
        "Present in the reference: {first}. Present in the prediction: {second}.",
        first=first,
        second=second,
    )


def _all_but_zero(survey: PairCounts) -> Presence:
    """The default, by which a word such as "absent" for empty cells would count as present."""
    known = [layer.texts | (layer.table.targets if layer.table else set()) for layer in survey.maps]
    for layer in survey.maps:
        if isinstance(layer.empty, str) and not any(layer.empty in each for each in known):
            raise InvalidSetting(
                tr(
                    "The empty cells of “{layer}” are given the class “{name}”, which neither map "
                    "has. Give 0 for absent, another class, or the word unknown.",
                    layer=layer.name,
                    name=layer.empty,
                )
            )
    return survey.comparison.presence


def _has_zero(survey: PairCounts) -> list[bool]:
    return [0 in found or is_outline(layer) for found, layer in zip(survey.found, survey.maps)]


def _check_named_classes_exist(survey: PairCounts) -> None:
    """A name that matches nothing is a slip, unless the maps show just one class at all."""
    asked = survey.comparison.asked
    sides = [side for side, layer in enumerate(survey.maps) if not is_outline(layer)]
    if not sides:
        return
    patterns = asked[sides[0]].patterns
    shown = [(asked[side], cls) for side in sides for cls in survey.classes(side)]
    known = shown + [
        (asked[s], cls) for s in sides for cls in (*asked[s].names, *survey.maps[s].known_classes())
    ]
    unknown = [
        p for p in patterns if isinstance(p, str) and not any(s.finds(p, cls) for s, cls in known)
    ]
    nothing = (
        not any(selection(cls) for selection, cls in shown) and len({cls for _, cls in shown}) > 1
    )
    if unknown or nothing or not patterns:
        raise InvalidSetting(
            tr(
                "The present classes name “{named}”, which neither map has. {classes} Name some of "
                "these, separated by commas.",
                named=comma_list(unknown) if unknown else survey.comparison.present,
                classes=_both_class_lists(survey),
            )
        )


def _both_class_lists(survey: PairCounts) -> str:
    return tr(
        "“{reference}” has the classes {first}, and “{predicted}” has {second}.",
        reference=survey.maps[0].name,
        first=comma_list(survey.titled(cls, 0) for cls in survey.classes(0)),
        predicted=survey.maps[1].name,
        second=comma_list(survey.titled(cls, 1) for cls in survey.classes(1)),
    )
