"""Whether the layers pose a question of present or absent, and which classes are present."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import cast

from ..classes.scheme import FeatureScheme, LayerKind
from ..classes.selection import Selection, check_readings, parse_classes
from ..classes.values import Class, Gap, in_order, is_class
from ..core.errors import AmbiguousPresence, Answer, Question
from ..core.language import tr
from ..core.text import comma_list
from .evidence import Evidence, parameter_of
from .meaning import Purpose
from .names import Names


def named_selection(names: Sequence[Names], present: str, texts: Iterable[Class] = ()) -> Selection:
    """The classes that `present` lists. A name selects its class in every layer.

    Where layers give one name to different classes, the earlier layer's counts. `texts` are
    the layers' known classes, which like names may hold a comma.
    """
    if not present:
        return Selection()
    known: Names = {}
    for own in names:
        earlier = {name for each in known.values() for name in each}
        for cls, each in own.items():
            known[cls] = (*known.get(cls, ()), *(name for name in each if name not in earlier))
    words = [*(name for each in known.values() for name in each), *texts]
    patterns = parse_classes(present, (word for word in words if isinstance(word, str)))
    check_readings(patterns, known)
    return Selection(patterns, known)


def check_named_classes_exist(evidence: Evidence, selection: Selection, present: str) -> None:
    """A name that matches nothing is a slip, unless the layers show just one class at all."""
    sides = [side for side in evidence.sides if not _is_outline(evidence, side)]
    if not sides:
        return
    shown = {cls for side in sides for cls in evidence.classes(side)}
    known = shown.union(selection.names, *(evidence.schemes[s].known_classes() for s in sides))
    unknown = [
        pattern
        for pattern in selection.patterns
        if isinstance(pattern, str) and not any(selection.finds(pattern, cls) for cls in known)
    ]
    if unknown or not selection.patterns or (len(shown) > 1 and not any(map(selection, shown))):
        raise AmbiguousPresence(
            tr(
                "The present classes name “{named}”, which neither map has. {classes} Name some of "
                "these, separated by commas.",
                named=comma_list(unknown) if unknown else present,
                classes=evidence.class_lists(),
            ),
            "PRESENT",
            evidence.presence_answers(evidence.classes(sides[0]), sides[0]),
        )


def is_presence_plain(evidence: Evidence, purpose: Purpose) -> bool:
    """With no class named: whether 0 is plainly absent, and all else present."""
    sides = evidence.sides
    classes = [set(evidence.classes(side)) for side in sides]
    if all(0 in each and len(each) <= 2 for each in classes):
        return True
    has_zero = [0 in classes[side] or evidence.empty_class(side) == 0 for side in sides]
    outlines = [side for side in sides if _is_outline(evidence, side)]
    # Gaps between polygons may yet turn out to be their 0.
    polygons = [side for side in sides if evidence.schemes[side].kind is LayerKind.POLYGONS]
    lacking = [s for s in sides if classes[s] and not has_zero[s] and s not in outlines + polygons]
    if outlines and purpose is not Purpose.PRESENCE:
        _check_field_is_not_missing(evidence, outlines[0])
    if outlines or any(evidence.empty_class(side) == 0 for side in sides):
        if lacking and purpose is Purpose.PRESENCE:
            raise _no_absent_class(evidence, lacking[0])
        return not lacking
    beside_zero = any(has_zero[s] for polygon in polygons for s in sides if s != polygon)
    return purpose is Purpose.PRESENCE and beside_zero and not lacking


def presence_note(evidence: Evidence, selections: Sequence[Selection]) -> str:
    first, *others = (
        [cls for cls in evidence.classes(side) if selections[side](cls)] for side in evidence.sides
    )
    note = tr("Present in the reference: {classes}.", classes=comma_list(first))
    predicted = comma_list(in_order(cls for each in others for cls in each))
    return (
        f"{note} {tr('Present in the prediction: {classes}.', classes=predicted)}"
        if others
        else note
    )


def _is_outline(evidence: Evidence, side: int) -> bool:
    return evidence.schemes[side].kind is LayerKind.OUTLINES


def _no_absent_class(evidence: Evidence, side: int) -> Question:
    empty = Answer(tr("Empty cells are absent"), {parameter_of(side, "EMPTY"): "0"})
    return AmbiguousPresence(
        tr(
            "Only one of the maps has a class 0, so it is unclear what is present. {classes} "
            "Name the present classes, or say which class empty cells stand for.",
            classes=evidence.class_lists(0, side or 1),
        ),
        "PRESENT",
        [
            *evidence.presence_answers(evidence.classes(side), side),
            *[empty] * (Gap.EMPTY in evidence.found[side]),
        ],
    )


def _check_field_is_not_missing(evidence: Evidence, side: int) -> None:
    """Outlines of what is present leave the other map's class 0 mostly uncovered."""
    other, crosstab = int(not side), evidence.facing(side)
    if other not in evidence.sides:
        return
    classes = set(evidence.classes(other))
    zeros = partial(crosstab.sum_where, predicted=lambda entry: entry == 0)
    covers_zeros = 2 * zeros(lambda entry: entry == 1) > zeros(is_class)
    is_binary = classes <= {0, 1} or (0 in classes and len(classes) == 2)
    has_no_zero = 0 not in classes and evidence.schemes[other].kind is not LayerKind.POLYGONS
    if is_binary or not (covers_zeros or has_no_zero):
        return
    scheme = cast(FeatureScheme, evidence.schemes[side])
    field = parameter_of(side, "FIELD")
    raise AmbiguousPresence(
        tr(
            "“{layer}” has no class field, so it only shows present (1) and absent (0). {classes} "
            "Name one of its fields: {fields}. Or name the present classes, in a tool that takes "
            "them.",
            layer=scheme.name,
            classes=evidence.class_lists(other),
            fields=comma_list(scheme.fields),
        ),
        field,
        [
            *(
                Answer(tr("Use the field {name}", name=name), {field: name})
                for name in scheme.fields
            ),
            *evidence.presence_answers(evidence.classes(other), other),
        ],
    )
