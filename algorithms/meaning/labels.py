"""The label and colour of each class, from the layers in which it occurs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..classes.scheme import ClassScheme, LayerKind
from ..classes.selection import Selection
from ..classes.values import Class, ClassStyle, ClassStyles, as_value, combine_styles, in_order
from ..core.colors import GREEN, WHITE
from ..core.language import tr
from .evidence import Evidence
from .meaning import Recode

_JOINED_PARTS = 4

# For each class that a table makes of several named values: any label that was typed for it as a
# whole, and the names of its parts.
Merges = dict[Class, tuple[list[str], list[str]]]


def shared_styles(evidence: Evidence) -> dict[Any, ClassStyle]:
    """Class tables come first, and then the styles of the layers in which the class occurs."""
    own = [_renamed(evidence, side) for side in evidence.sides]
    tables, occurring = [], []
    for side, scheme in enumerate(evidence.schemes):
        named = Recode(evidence.aliases[side]).named
        made = set(map(named, scheme.table.targets)) if scheme.table else set()
        tables.append({cls: style for cls, style in own[side].items() if cls in made})
        occurring.append({c: style for c, style in own[side].items() if c in evidence.found[side]})
    # A legend may name a class that only the other map has, but its palette is mostly padding.
    named_only = ({cls: style for cls, style in each.items() if style.label} for each in own)
    styles = combine_styles(*tables, *occurring, *named_only)
    merges = [_merges(scheme) for scheme in evidence.schemes]
    for side in reversed(evidence.sides):
        for cls, label in _merged_labels(evidence, side, merges).items():
            styles[cls] = styles.get(cls, ClassStyle())._replace(label=label)
    return styles


def own_styles(evidence: Evidence, shared: ClassStyles) -> tuple[ClassStyles, ...]:
    """For drawing each layer: its own colours, with the shared labels."""
    colors = (
        {cls: ClassStyle(color=style.color) for cls, style in _renamed(evidence, side).items()}
        for side in evidence.sides
    )
    return tuple(combine_styles(each, shared) for each in colors)


def presence_styles(
    evidence: Evidence, shared: ClassStyles, selections: Sequence[Selection]
) -> dict[Any, ClassStyle]:
    """For classes that are reduced to 1 and 0. A lone class keeps its name."""
    styles = {0: ClassStyle(tr("Absent"), WHITE), 1: ClassStyle(tr("Present"), GREEN)}
    for code, style in styles.items():
        labels = {
            shared.get(cls, ClassStyle()).label
            for side in evidence.sides
            if evidence.schemes[side].kind is not LayerKind.OUTLINES
            for cls in evidence.classes(side)
            if selections[side](cls) == code
        }
        if len(labels) == 1:
            styles[code] = style._replace(label=labels.pop() or style.label)
    return styles


def _renamed(evidence: Evidence, side: int) -> dict[Any, ClassStyle]:
    aliases, styles = evidence.aliases[side], evidence.schemes[side].class_styles
    return combine_styles(*({aliases.get(cls, cls): style} for cls, style in styles.items()))


def _merged_labels(evidence: Evidence, side: int, merges: Sequence[Merges]) -> dict[Any, str]:
    """What was typed, or another layer's name for it, or all parts: never one part alone."""
    labels = {}
    for target, (typed, parts) in merges[side].items():
        cls = evidence.aliases[side].get(target, target)
        borrowed = [
            name
            for other in evidence.sides
            if other != side and target not in merges[other]
            for name in evidence.names[other].get(cls, ())
            if name not in parts
        ]
        joined = " + ".join(parts[:_JOINED_PARTS]) + " + …" * (len(parts) > _JOINED_PARTS)
        text = [target] if isinstance(target, str) else []
        labels[cls] = str(next(iter([*typed, *text, *borrowed]), joined))
    return labels


def _merges(scheme: ClassScheme) -> Merges:
    if not scheme.table:
        return {}
    own, written = (defaultdict[Any, list[Any]](list) for _ in range(2))
    for value in in_order(scheme.value_names):
        if rule := scheme.table.row_of(value, scheme.names_of(value)):
            own[rule.target].append(scheme.names_of(value)[0])
    for rule in scheme.table.rules:
        if isinstance(name := as_value(rule.style.label), str):
            written[rule.target].append(name)
    merges = {}
    for target in scheme.table.targets:
        labels, parts = (list(dict.fromkeys(each[target])) for each in (written, own))
        new = [label for label in labels if label not in parts]
        # One label on several rows is meant for the class, even if a part has that name too.
        is_repeated = len(labels) == 1 < len(written[target])
        typed = labels if is_repeated else new if len(new) == 1 else []
        if len(names := parts if len(parts) > 1 else labels) > 1:
            merges[target] = typed, names
    return merges
