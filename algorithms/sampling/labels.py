"""The labels of sample points, as people write them, put in the terms of the map."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..classes.scheme import ClassScheme
from ..classes.selection import parse_classes
from ..classes.values import (
    ClassStyle,
    Entry,
    Text,
    as_value,
    combine_styles,
    in_order,
    is_class,
    without_mark,
)
from ..core.errors import Answer, Question, UndeclaredFill
from ..core.language import tr
from ..core.text import comma_list
from ..io.point_source import Points
from ..meaning.fill_rules import ALL_CLASSES, USUAL_FILLS
from ..meaning.meaning import Reading
from . import sample_fields as fields
from .stratification import own_strata

_NO_LABEL = re.compile(
    r"(?i)#?n[./]?a\.?|nan|<?(null|na)>?|none|no[\W_]?data|missing|unknown|unsure|[-\u2013.?]+"
)


def cleaned(points: Points, found: Sequence[set[Any]], reading: Reading) -> Points:
    """The points with their own legend applied, and words such as NA taken as no label.

    `found` has each map's classes, and their names.
    """
    styles = combine_styles(points.class_styles, _stratum_names(points))
    codes = _by_name({code: (as_value(style.label),) for code, style in styles.items()})
    known = set().union(*found, (code for code, style in styles.items() if style.label))

    def is_known(label: Any) -> bool:
        row = points.classes and points.classes.row_of(label, ())
        return label in known or bool(row and row.text != "*")

    def clean(label: Any) -> Any:
        label = codes.get(label, label)
        is_blank = isinstance(label, str) and _NO_LABEL.fullmatch(label) and not is_known(label)
        return None if is_blank else label

    points = _relabelled(replace(points, class_styles=styles), clean)
    _check_fill(points, is_known, reading)
    return points


def through_map_table(
    points: Points, scheme: ClassScheme, stored: Sequence[Entry] | None, reading: Reading
) -> tuple[Points, list[str]]:
    """Points that were labelled in a map's own legend follow its class table. Also gives a note.

    `stored` is what the map holds at each point before its table, if those are whole numbers.
    """
    values, classes = _by_name(scheme.value_names), _by_name(scheme.names)
    if points.classes:  # The map's table, given to both, has the values where the labels are names.
        own = {v: ClassStyle(name) for name, v in values.items() if points.classes.row_of(v, ())}
        named = _relabelled(points, lambda n: values[n] if values.get(n) in own else n)
        return replace(named, class_styles=combine_styles(points.class_styles, own)), []

    labels = set(map(as_value, points.values)) - {None}
    names = {label: _name_of(label, points) for label in labels}
    moves = {label: classes[name] for label, name in names.items() if name in classes}
    moves |= {
        label: _class_of(values[name], scheme) for label, name in names.items() if name in values
    }
    if not moves and stored:
        moves = _moves_by_value(points, labels, scheme, stored, reading)
    # A named label that the map lacks must not fall into a class that has its number.
    taken = set(moves.values())
    moves |= {n: names[n] for n in labels - set(moves) if n in taken and names[n] is not None}
    changed = [label for label in in_order(moves) if moves[label] != label]
    styles = {label: style for label, style in points.class_styles.items() if label not in moves}
    note = tr(
        "The labels of “{points}” are in the legend of “{layer}”, and so follow its class table: "
        "{moves}.",
        points=points.name,
        layer=scheme.name,
        moves=comma_list(f"{label} → {moves[label]}" for label in changed),
    )
    moved = _relabelled(replace(points, class_styles=styles), lambda n: moves.get(n, n))
    return moved, [note] if changed else []


def _moves_by_value(
    points: Points, labels: set[Any], scheme: ClassScheme, stored: Sequence[Entry], reading: Reading
) -> dict[Any, Any]:
    """Bare labels may be the map's values, or the classes that its table makes of them."""
    table = scheme.table
    listed = [label for label in labels if table and table.row_of(label, scheme.names_of(label))]
    moves = {label: _class_of(label, scheme) for label in listed}
    pairs = Counter(
        (label, value)
        for label, value in zip(map(as_value, points.values), stored)
        if label is not None and is_class(value)
    )
    gain = sum(
        count * ((moves.get(label, label) == cls) - (label == cls))
        for (label, value), count in pairs.items()
        if (cls := _class_of(value, scheme)) is not None
    )
    if gain <= 0 or reading.by_code:
        return {}
    drawn_on_map = {a == value for a, value in zip(own_strata(points), stored) if is_class(value)}
    if drawn_on_map == {True} or all(isinstance(label, str) for label in labels):
        return moves
    raise Question(
        tr(
            "“{layer}” has a class table and “{points}” has none, though its labels look like the "
            "map's values before that table. Give the points the same class table. If the labels "
            "do mean the table's classes, set the advanced parameter “Legends” to take the codes "
            "as they are.",
            layer=scheme.name,
            points=points.name,
        ),
        "REFERENCE_CLASSES",
        [
            *(
                [Answer(tr("Use the map's class table"), {"REFERENCE_CLASSES": table.path})]
                if table and table.path
                else []
            ),
            Answer(tr("Take the codes as they are"), {"LEGENDS": 1}),
        ],
    )


def _check_fill(points: Points, is_known: Callable[[Any], bool], reading: Reading) -> None:
    """Shapefiles and spreadsheets turn a blank number into 0 or -9999."""
    labels, listed = set(map(as_value, points.values)), parse_classes(reading.nodata, ())
    fills = [n for n in in_order(labels & USUAL_FILLS) if not is_known(n) and n not in listed]
    # With one class beside it, 0 is the usual word for absent.
    is_binary = fills == [0] and (reading.present or len(labels - {None}) <= 2)
    if not fills or is_binary or Text(ALL_CLASSES) in listed:
        return
    as_nodata, as_class = (
        ",".join(filter(None, [reading.nodata, *more])) for more in (map(str, fills), [ALL_CLASSES])
    )
    raise UndeclaredFill(
        tr(
            "Some points of “{points}” are labelled {labels}, which is no class of the map and may "
            "mean that they have no label yet. Under the advanced parameters, give {as_nodata} as "
            "the nodata values to leave them out, or {as_class} if it is a class.",
            points=points.name,
            labels=comma_list(fills),
            as_nodata=as_nodata,
            as_class=as_class,
        ),
        "NODATA",
        [
            Answer(tr("They have no label"), {"NODATA": as_nodata}),
            Answer(tr("It is a real class"), {"NODATA": as_class}),
        ],
    )


def _stratum_names(points: Points) -> dict[Any, ClassStyle]:
    """A designed sample carries the legend in which it is labelled."""
    pairs = set(zip(own_strata(points), points.column(fields.STRATUM_NAME) or ()))
    named = {(stratum, as_value(name)) for stratum, name in pairs if stratum is not None}
    return {
        code: ClassStyle(name) for code, name in named if isinstance(name, str) and code != name
    }


def _by_name(names: Mapping[Any, Sequence[Any]]) -> dict[Any, Any]:
    """The class of each name that only one class has."""
    counts = Counter(name for own in names.values() for name in own if isinstance(name, str))
    return {name: cls for cls, own in names.items() for name in own if counts[name] == 1}


def _name_of(label: Any, points: Points) -> Any:
    name = as_value(points.class_styles.get(label, ClassStyle()).label)
    return name if isinstance(name, str) else label if isinstance(label, str) else None


def _class_of(value: Any, scheme: ClassScheme) -> Any:
    entry = scheme.classify(value)
    return without_mark(entry) if is_class(entry) else None


def _relabelled(points: Points, convert: Callable[[Any], Any]) -> Points:
    """A label that stays keeps its spelling, such as the zeros of 007."""
    new = {}
    for cell in dict.fromkeys(points.values):
        label = as_value(cell)
        converted = None if label is None else convert(label)
        new[cell] = cell if converted == label else converted
    return replace(points, values=[new[cell] for cell in points.values])
