"""Whether two legends are related enough to be compared class by class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..classes.selection import Selection
from ..classes.values import Entry, Unlisted, is_class
from ..core.errors import Answer, Question, UnrelatedLegends
from ..core.language import tr
from ..metrics.crosstab import Crosstab
from .evidence import Evidence, agreeing
from .meaning import Recode


def must_reduce(evidence: Evidence, presence: Selection | None) -> bool:
    """Whether only present and absent can be compared. Refuses if not even those can."""
    parts: list[Callable[[Any], bool]] = [is_class]
    if presence:
        # Dry land that is 0 in one map and 1 in the other is unrelated, however little there is.
        parts += [presence, lambda cls: not presence(cls)]
    for side in evidence.sides[1:]:
        if any(_is_unrelated(evidence, side, part) for part in parts):
            if not presence:
                raise _unrelated(evidence, side)
            return True
    return False


def check_first_codes(evidence: Evidence) -> None:
    """Ask where one map counts its classes from 0 and the other from 1, as a classifier may."""
    for side in evidence.sides[1:]:
        if _is_off_by_one(evidence, side):
            problem = tr(
                "One map seems to count its classes from 0 and the other from 1, as they agree far "
                "better so."
            )
            remedy = tr("Pair them with the tool “Match legends”, or with a class table.")
            raise _legend_question(evidence, side, problem, remedy)


def has_mask(evidence: Evidence, presence: Selection) -> bool:
    """Whether a map that can only say present or absent faces one with more classes."""

    def is_mask(side: int, other: int) -> bool:
        classes = set(filter(is_class, _has(evidence, side, other)))
        is_binary = sorted(map(presence, classes)) == [False, True]
        is_meant = 0 in classes or evidence.schemes[side].table is not None
        return is_binary and is_meant and len(evidence.classes(other)) > 2

    return any(is_mask(side, 0) or is_mask(0, side) for side in evidence.sides[1:])


def check_table_merges(evidence: Evidence, entries: Sequence[Iterable[Entry]]) -> None:
    """Another layer's names may make one class of a table's text and an uncovered value."""
    for scheme, aliases, own in zip(evidence.schemes, evidence.aliases, entries):
        if scheme.table:
            named = Recode(aliases).named
            targets = {named(target): target for target in scheme.table.targets}
            for entry in own:
                if isinstance(entry, Unlisted) and (cls := named(entry)) in targets:
                    raise scheme.table.would_merge(entry.value, targets[cls], scheme.name)


def _is_off_by_one(evidence: Evidence, side: int) -> bool:
    own, other = (set(evidence.classes(each)) for each in (0, side))
    if min(len(own), len(other)) < 2 or not all(isinstance(cls, int) for cls in own | other):
        return False
    if {min(own), min(other)} != {0, 1}:
        return False
    moves = {cls: cls + min(other) - min(own) for cls in own}
    moved, crosstab = set(moves.values()), evidence.crosstabs[side - 1]
    fit = agreeing(crosstab.renamed(Recode(moves), lambda entry: entry))
    is_far_better = fit > max(2 * agreeing(crosstab), crosstab.sum_where(is_class, is_class) / 2)
    return is_far_better and (moved <= other or other <= moved)


def _is_unrelated(evidence: Evidence, side: int, part: Callable[[Any], bool]) -> bool:
    """Whether, of their cells in `part`, both layers have most in classes that the other lacks."""
    crosstab = evidence.crosstabs[side - 1]
    return _mostly_foreign(crosstab, part, _has(evidence, side, 0)) and _mostly_foreign(
        crosstab.transposed(), part, _has(evidence, 0, side)
    )


def _mostly_foreign(crosstab: Crosstab, part: Callable[[Any], bool], known: set[Any]) -> bool:
    cells = crosstab.sum_where(lambda e: is_class(e) and part(e), is_class)
    foreign = crosstab.sum_where(lambda e: is_class(e) and part(e) and e not in known, is_class)
    return 2 * foreign > cells


def _has(evidence: Evidence, side: int, other: int) -> set[Any]:
    """The classes of `side`: those that occur, and those that its legend shares with `other`."""
    names, others = evidence.names[side], evidence.names[other]
    table, named = evidence.schemes[side].table, Recode(evidence.aliases[side]).named
    return {
        *evidence.found[side],
        *(cls for cls in names if set(names[cls]) & set(others.get(cls, ()))),
        *map(named, table.targets if table else ()),
    }


def _unrelated(evidence: Evidence, side: int) -> Question:
    shared = [cls for cls in evidence.classes(0) if cls in evidence.found[side]]
    problem = tr(
        "The legends seem unrelated: most cells of each map are in classes that the other lacks."
    )
    remedy = tr("Pair them with the tool “Match legends”, or name the present classes.")
    return _legend_question(evidence, side, problem, remedy, evidence.presence_answers(shared, 0))


def _legend_question(
    evidence: Evidence, side: int, problem: str, remedy: str, answers: Sequence[Answer] = ()
) -> Question:
    as_codes = tr(
        "If the codes do mean the same, set the advanced parameter “Legends” to take them as they "
        "are."
    )
    return UnrelatedLegends(
        f"{problem} {evidence.class_lists(0, side)}",
        "LEGENDS",
        [*answers, Answer(tr("Take the codes as they are"), {"LEGENDS": 1})],
        f"{remedy} {as_codes}",
    )
