"""What empty cells, and the gaps between polygons, stand for where nobody has said."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..classes.patterns import Range
from ..classes.scheme import ClassScheme, LayerKind
from ..classes.selection import Selection
from ..classes.values import ABSENT, SUSPECT_SHARE, Class, Gap, is_class
from ..core.errors import AmbiguousEmpty, Answer, Question
from ..core.language import tr
from ..core.text import percent
from ..metrics.crosstab import Crosstab
from .evidence import Evidence, parameter_of
from .meaning import Purpose, Reading

_ABSENT_NAME = re.compile(r"(?i)0|absen(t|ce)|dry( land)?|upland|none|no[nt]?([\W_].*)?")


def check_lone_classes(evidence: Evidence, selection: Selection, reading: Reading) -> None:
    """Ask about a map such as a flood saved as 1 and nodata, which could only score 1."""
    lone = [side for side in evidence.sides if _is_lone(evidence, side, selection, reading)]
    if lone:
        problem = tr(
            "“{layer}” has empty cells and no absent cell, so its empty cells could mean absent or "
            "unknown.",
            layer=evidence.schemes[lone[0]].name,
        )
        raise _absent_or_unknown(problem, lone, selection)


def check_empty_words(evidence: Evidence) -> None:
    """A word such as "absent" for empty cells would be a class of its own, and never match."""
    for side, scheme in enumerate(evidence.schemes):
        word = evidence.empty_class(side)
        is_own = word in scheme.texts or (scheme.table and word in scheme.table.targets)
        others = [other for other in evidence.sides if other != side]
        is_shared = any(
            word in evidence.found[o] or word == evidence.empty_class(o) for o in others
        )
        if isinstance(word, str) and others and not (is_own or is_shared):
            problem = tr(
                "The empty cells of “{layer}” are given the class “{name}”, which neither map has.",
                layer=scheme.name,
                name=word,
            )
            raise _absent_or_unknown(problem, [side], Selection())


def check_empty_cells(crosstab: Crosstab, present: Selection, layer: str) -> None:
    """Ask where empty cells lie as dry land would: where the reference is much less often present.

    Gaps such as clouds, which fall on present and absent alike, are simply unknown.
    """
    (empty, empty_present), (valid, valid_present) = (
        [
            crosstab.sum_where(row, column)
            for row in (is_class, lambda e: is_class(e) and present(e))
        ]
        for column in (lambda entry: entry is Gap.EMPTY, is_class)
    )
    if empty > SUSPECT_SHARE * valid and 2 * empty_present * valid < valid_present * empty:
        absent = str(absent_class(present))
        raise AmbiguousEmpty(
            tr(
                "“{layer}” is empty in {share} of the cells, and the reference is mostly absent "
                "there. They could mean absent, as dry land in a depth grid does, or unknown.",
                layer=layer,
                share=percent(empty / (empty + valid)),
            ),
            "PREDICTED_EMPTY",
            [
                Answer(tr("They are absent"), {"PREDICTED_EMPTY": absent}),
                Answer(tr("They are unknown"), {"PREDICTED_EMPTY": "unknown"}),
            ],
            tr(
                "Under the advanced parameters, give its class of empty cells: {absent} for "
                "absent, or the word unknown.",
                absent=absent,
            ),
        )


def check_cut_measurements(evidence: Evidence, selections: Sequence[Selection]) -> None:
    """A depth grid leaves dry land empty whether or not a class table cuts it at a threshold."""
    for scheme, crosstab in zip(evidence.schemes[1:], evidence.crosstabs):
        patterns = [rule.pattern for rule in scheme.table.rules] if scheme.table else []
        is_cut = any(isinstance(p, Range) and math.isinf(p.high - p.low) for p in patterns)
        if is_cut and scheme.kind is LayerKind.RASTER:
            check_empty_cells(crosstab, selections[0], scheme.name)


def has_open_gaps(scheme: ClassScheme) -> bool:
    return scheme.kind is LayerKind.POLYGONS and scheme.empty is Gap.EMPTY


def are_gaps_absent(evidence: Evidence, side: int, selections: Sequence[Selection]) -> bool:
    """For polygons under a presence question: absent in an inventory, unknown between plots."""
    own = evidence.classes(side)
    facing = [(evidence.facing(side), selections[0])]
    if not side and len(selections) > 1:
        facing = list(zip(evidence.crosstabs, selections[1:]))
    if any(_has_upland_in_gaps(crosstab, is_present, own) for crosstab, is_present in facing):
        return True
    absent = [cls for cls in own if not selections[side](cls)]
    if len(selections) == 1:
        # With no classes in the gaps to go by, another type of an inventory is no sign of plots.
        absent = [cls for cls in absent if _means_nothing_there(evidence, cls)]
    if absent or not any(_in_gaps(crosstab, is_class) for crosstab, _ in facing):
        return False
    problem = tr(
        "The gaps between the polygons of “{layer}” could mean absent, as in an inventory, or "
        "unknown, as between validation plots.",
        layer=evidence.schemes[side].name,
    )
    raise _absent_or_unknown(problem, [side], selections[side])


def absent_class(selection: Selection) -> Class:
    return ABSENT if selection(0) else 0


def _in_gaps(crosstab: Crosstab, test: Callable[[Any], bool]) -> int:
    return crosstab.sum_where(lambda entry: entry is Gap.EMPTY, test)


def _has_upland_in_gaps(crosstab: Crosstab, is_present: Selection, drawn: Sequence[Class]) -> bool:
    """Whether most gap cells have, in the other map, absent classes that are never drawn."""
    upland = _in_gaps(crosstab, lambda e: is_class(e) and not is_present(e) and e not in drawn)
    return 2 * upland > _in_gaps(crosstab, is_class)


def _means_nothing_there(evidence: Evidence, cls: Class) -> bool:
    return any(_ABSENT_NAME.fullmatch(str(word)) for word in (cls, *evidence.names[0].get(cls, ())))


def _is_lone(evidence: Evidence, side: int, selection: Selection, reading: Reading) -> bool:
    classes, kind = evidence.classes(side), evidence.schemes[side].kind
    if Gap.EMPTY not in evidence.found[side] or not classes or not all(map(selection, classes)):
        return False
    if kind is LayerKind.RASTER and reading.present:
        return True
    if len(classes) > 1 or reading.present:
        return False
    if kind is LayerKind.RASTER and reading.purpose is Purpose.PRESENCE:
        return True
    # Gaps between polygons are unknown, unless that leaves nothing that could differ.
    if kind is not LayerKind.RASTER and any(len(evidence.classes(s)) > 1 for s in evidence.sides):
        return False
    facing = [evidence.facing(side)] if side else evidence.crosstabs
    return any(each.sum_where(lambda entry: entry is Gap.EMPTY, is_class) for each in facing)


def _absent_or_unknown(problem: str, sides: Sequence[int], selection: Selection) -> Question:
    parameters = [parameter_of(side, "EMPTY") for side in sides]
    absent = str(absent_class(selection))
    remedy = tr(
        "Under the advanced parameters, give its class of empty cells: {absent} for absent, "
        "another class, or the word unknown.",
        absent=absent,
    )
    return AmbiguousEmpty(
        problem,
        parameters[0],
        [
            Answer(tr("They are absent"), dict.fromkeys(parameters, absent)),
            Answer(tr("They are unknown"), dict.fromkeys(parameters, "unknown")),
        ],
        remedy,
    )
