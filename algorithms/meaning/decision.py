"""The one place that decides what classes mean, for maps, points and probability bands."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..classes.scheme import ClassScheme, LayerKind
from ..classes.selection import Selection
from ..classes.values import Class, Entry, Gap, is_class
from ..core.language import tr
from ..core.text import comma_list
from ..metrics.crosstab import Crosstab
from .empty_rules import (
    absent_class,
    are_gaps_absent,
    check_cut_measurements,
    check_empty_words,
    check_lone_classes,
    has_open_gaps,
)
from .evidence import Evidence, agreeing
from .fill_rules import check_fill
from .labels import own_styles, presence_styles, shared_styles
from .legend_rules import check_first_codes, check_table_merges, has_mask, must_reduce
from .meaning import Meaning, Purpose, Reading, Recode
from .names import class_names, pair_by_name
from .presence_rules import (
    check_named_classes_exist,
    is_presence_plain,
    named_selection,
    presence_note,
)


def first_guess(schemes: Sequence[ClassScheme], reading: Reading) -> Meaning:
    """The meaning as far as the legends tell it, before any cell is counted."""
    aliases = pair_by_name(schemes, reading.by_code)
    selection = named_selection(class_names(schemes, aliases), reading.present, _known(schemes))
    reduced = reading.purpose.scores and _has_outlines(schemes)
    return Meaning(*_recoding(schemes, aliases, selection, reduced))


def may_take_gaps_as_absent(schemes: Sequence[ClassScheme], reading: Reading) -> bool:
    """Whether the cells could show that gaps between polygons with a class field are absent."""
    may_be_asked = (
        reading.present
        or reading.purpose is Purpose.PRESENCE
        or any(scheme.empty == 0 for scheme in schemes)
    )
    return reading.purpose.scores and bool(may_be_asked) and any(map(has_open_gaps, schemes))


def decide(
    schemes: Sequence[ClassScheme],
    reading: Reading,
    crosstabs: Sequence[Crosstab],
    elsewhere: Mapping[int, Iterable[Entry]] | None = None,
) -> Meaning:
    """The meaning that the legends and the cells show. Raises a `Question` if two are plausible.

    `crosstabs` cross the first layer, the reference, with each of the others, by their own entries.
    For counts at sample points, `elsewhere` gives the entries of a whole map, by its index.
    """
    aliases = _best_pairing(schemes, reading, crosstabs)
    evidence = Evidence(schemes, aliases, crosstabs, elsewhere or {})
    selection = named_selection(evidence.names, reading.present, _known(schemes))
    selections = _selections(schemes, selection)
    notes = _renaming_notes(evidence)
    check_table_merges(evidence, [crosstabs[0].reference, *(each.predicted for each in crosstabs)])
    if reading.purpose is not Purpose.COVERAGE:
        check_fill(evidence, selection, reading.nodata)

    has_presence = reading.purpose.scores and _poses_presence(evidence, selection, reading)
    for side, scheme in enumerate(schemes):
        if has_presence and has_open_gaps(scheme) and are_gaps_absent(evidence, side, selections):
            aliases[side][Gap.EMPTY] = absent_class(selection)
            evidence = Evidence(schemes, aliases, crosstabs, elsewhere or {})
            notes.append(
                tr("The gaps between the polygons of “{layer}” count as absent.", layer=scheme.name)
            )

    reduced = reading.purpose.scores and _has_outlines(schemes)
    if reading.purpose.scores and not reduced and not reading.by_code:
        check_first_codes(evidence)
        reduced = must_reduce(evidence, selection if has_presence else None)
        if reading.present and reading.purpose is Purpose.CLASSES:
            reduced = reduced or has_mask(evidence, selection)
        if reduced:
            notes.append(tr("The legends differ, so all scores compare present and absent alone."))
    if has_presence:
        check_cut_measurements(evidence, selections)
        notes.append(presence_note(evidence, selections))

    styles = shared_styles(evidence)
    own = own_styles(evidence, styles)
    if reduced:
        styles = presence_styles(evidence, styles, selections)
        own = (styles,) * len(schemes)
    recoding = _recoding(schemes, aliases, selection, reduced)
    return Meaning(*recoding, has_presence, styles, own, tuple(notes))


def _best_pairing(
    schemes: Sequence[ClassScheme], reading: Reading, crosstabs: Sequence[Crosstab]
) -> list[dict[Any, Class]]:
    """Where maps code one name differently, the reference's unnamed codes follow the best fit."""

    def fit(aliases: Sequence[Mapping[Any, Class]]) -> int:
        return sum(map(agreeing, Evidence(schemes, aliases, crosstabs, {}).crosstabs))

    legends = {frozenset(schemes[side].names.items()): side for side in range(1, len(schemes))}
    leads = [0, *legends.values()] if len(legends) > 1 else [0]
    return max((pair_by_name(schemes, reading.by_code, lead) for lead in leads), key=fit)


def _poses_presence(evidence: Evidence, selection: Selection, reading: Reading) -> bool:
    if reading.present:
        check_named_classes_exist(evidence, selection, reading.present)
    else:
        check_empty_words(evidence)
    check_lone_classes(evidence, selection, reading)
    return bool(reading.present) or is_presence_plain(evidence, reading.purpose)


def _known(schemes: Sequence[ClassScheme]) -> set[Class]:
    return {cls for scheme in schemes for cls in scheme.known_classes()}


def _has_outlines(schemes: Sequence[ClassScheme]) -> bool:
    """Against polygons without classes, all that a map can be asked is present or absent."""
    return len(schemes) > 1 and any(scheme.kind is LayerKind.OUTLINES for scheme in schemes)


def _selections(schemes: Sequence[ClassScheme], selection: Selection) -> list[Selection]:
    return [Selection((1,)) if each.kind is LayerKind.OUTLINES else selection for each in schemes]


def _recoding(
    schemes: Sequence[ClassScheme],
    aliases: Sequence[Mapping[Any, Class]],
    selection: Selection,
    reduced: bool,
) -> tuple[tuple[Recode, ...], Selection]:
    """Each layer's recode, and which of the recoded classes are present."""
    if not reduced:
        return tuple(map(Recode, aliases)), selection
    return tuple(map(Recode, aliases, _selections(schemes, selection))), Selection()


def _renaming_notes(evidence: Evidence) -> list[str]:
    notes = []
    for side, (scheme, aliases) in enumerate(zip(evidence.schemes, evidence.aliases)):
        moved = [
            f"{old} “{scheme.names[old][0]}” → {new}" if old in scheme.names else f"{old} → {new}"
            for old, new in aliases.items()
            if is_class(old) and new in evidence.found[side]
        ]
        if moved:
            notes.append(
                tr(
                    "Classes were paired by name. Those of “{layer}” count as follows: {classes}.",
                    layer=scheme.name,
                    classes=comma_list(moved, len(moved)),
                )
            )
    return notes
