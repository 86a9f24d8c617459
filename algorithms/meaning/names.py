"""Pairing the classes of several layers by their names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ..classes.scheme import ClassScheme
from ..classes.values import Class, Text, in_order, is_padded

# A class of one layer: the layer's index, and the class.
Member = tuple[int, Any]
Names = dict[Any, tuple[str, ...]]


def pair_by_name(
    schemes: Sequence[ClassScheme], by_code: bool, lead: int = 0
) -> list[dict[Any, Class]]:
    """For each layer, the classes that must be renamed so that equal names are one class.

    The rest keep their codes, unless a name took the code. With `by_code`, names only serve to
    find the codes of text classes, which have none of their own. A shared class takes its code
    from the first layer, or else from the layer `lead`, or else from the next that has one.
    """
    aliases: list[dict[Any, Class]] = [{} for _ in schemes]
    taken: set[Class] = set()
    displaced: list[Member] = []
    for name, members in _groups(schemes, by_code).items():
        members.sort(key=lambda member: member[0] not in (0, lead))
        codes = [cls for _, cls in members if not isinstance(cls, str)] or [members[0][1]]
        shared = name if codes[0] in taken else codes[0]
        taken.add(shared)
        for side, cls in members:
            aliases[side][cls] = shared
            # The text "01" is not the class 1 of its own layer, though it is that of another.
            if cls not in (shared, name) or is_padded(cls):
                displaced.append((side, shared))
    for side, code in displaced:
        scheme = schemes[side]
        if code not in aliases[side] and not (scheme.table and code in scheme.table.targets):
            own = [name for name in scheme.names.get(code, ()) if name not in taken]
            aliases[side][code] = own[0] if own else Text(f"{code} ({scheme.name})")
    return [{old: new for old, new in each.items() if old != new} for each in aliases]


def class_names(
    schemes: Sequence[ClassScheme], aliases: Sequence[Mapping[Any, Class]]
) -> list[Names]:
    """For each layer, the names of its classes after `aliases`. A text is its own last name."""
    found: list[Names] = []
    for scheme, renamed in zip(schemes, aliases):
        names: Names = {}
        texts = [(cls, (cls,)) for cls in renamed if isinstance(cls, str)]
        for cls, own in (*scheme.names.items(), *texts):
            shared = renamed.get(cls, cls)
            names[shared] = (*names.get(shared, ()), *own)
        found.append(names)
    return found


def _groups(schemes: Sequence[ClassScheme], by_code: bool) -> dict[str, list[Member]]:
    """By name, the classes that share it across layers. A class's best name is tried first."""
    offers = {
        (side, cls): names
        for side, scheme in enumerate(schemes)
        for cls, names in _offered_names(scheme).items()
    }
    groups: dict[str, list[Member]] = {}
    for depth in (1, None):
        by_name = defaultdict[str, list[Member]](list)
        for member, names in offers.items():
            for name in dict.fromkeys(names[:depth]):
                by_name[name].append(member)
        for name, offering in by_name.items():
            fresh = [member for member in offering if member in offers]
            members = [*groups.get(name, ()), *fresh]
            is_shared = len({side for side, _ in members}) > 1
            if is_shared and (not by_code or any(cls == name for _, cls in members)):
                groups[name] = members
                for member in fresh:
                    del offers[member]
    return groups


def _offered_names(scheme: ClassScheme) -> Names:
    """A class that a table gives is meant as it is written, whatever its label."""
    fixed = scheme.table.targets if scheme.table else set()
    names = {cls: scheme.names[cls] for cls in in_order(scheme.names) if cls not in fixed}
    for cls in in_order(scheme.known_classes()):
        if isinstance(cls, str):
            names[cls] = (*names.get(cls, ()), cls)
    return names
