"""Finding the strata by which a sample was drawn."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..classes.patterns import parse_pattern
from ..classes.values import Entry, field_values, in_order, is_class
from ..core.errors import Question, UnsuitableInput
from ..core.language import tr
from ..io.point_source import Points
from ..metrics.scores import ratio
from . import sample_fields as fields
from .census import Sizes

# The normal deviate beyond which points are too uneven for chance: 1 in 1,000.
_UNEVEN = 3.09
# Sizes that differ by less than this share were rounded by a spreadsheet.
_ROUNDED = 1e-3


class Stratification(NamedTuple):
    """The strata with their sizes, the stratum of every point, and a sentence that names them.

    `doubts` are warnings that the sample may have been drawn otherwise.
    """

    sizes: Sizes
    of_point: Sequence[Any]
    description: str
    label: Callable[[Any], str] = str
    doubts: Sequence[str] = ()


class MapLayer(NamedTuple):
    """One reading of a layer: its entry at every point, and the size of each entry."""

    name: str
    at_points: Sequence[Any]
    sizes: Sizes
    label: Callable[[Any], str]

    def counts(self, used: Sequence[int]) -> np.ndarray:
        counts = Counter(self.at_points[index] for index in used)
        return np.array([counts[entry] for entry in self.sizes.entries], np.int64)

    def as_strata(self, description: str, doubts: Sequence[str] = ()) -> Stratification:
        return Stratification(self.sizes, self.at_points, description, self.label, doubts)


def carries_strata(points: Points) -> bool:
    sizes = (points.column(name) for name in (fields.STRATUM_CELLS, fields.STRATUM_HECTARES))
    return points.column(fields.STRATUM) is not None and any(each is not None for each in sizes)


def own_strata(points: Points) -> list[Any]:
    """What each point has in its field of strata, if there is one."""
    cells = points.column(fields.STRATUM) or ()
    return [*map(field_values(cells).get, cells)]


def from_layer(layer: MapLayer) -> Stratification:
    return layer.as_strata(tr("The strata are the classes of “{layer}”.", layer=layer.name))


def from_fields(points: Points, placed: Sequence[int]) -> Stratification:
    """The strata of a designed sample. `placed` are the points that have a position."""
    of_point = own_strata(points)
    if lost := sum(of_point[index] is None for index in placed):
        raise UnsuitableInput(
            tr(
                "{count:,} points of “{points}” have no stratum, so they were not drawn with the "
                "others and cannot be weighted. Delete them, or give the strata as a layer.",
                count=lost,
                points=points.name,
            )
        )
    strata = in_order(each for each in of_point if each is not None)
    cells, hectares, shares = (
        _stratum_sizes(points, name, of_point, strata)
        for name in (fields.STRATUM_CELLS, fields.STRATUM_HECTARES, fields.STRATUM_SHARE)
    )
    if np.isnan(cells).any() and np.isnan(hectares).any():
        raise _bad_sizes(points, fields.STRATUM_CELLS, strata[np.isnan(cells).argmax()])
    names = dict(zip(of_point, points.column(fields.STRATUM_NAME) or ()))
    if (missing := 1 / shares.sum() - 1) > _ROUNDED:  # Every point of some stratum was deleted.
        strata.append(tr("(no longer in the sample)"))
        cells, hectares = (np.append(each, each.sum() * missing) for each in (cells, hectares))
    description = (
        tr("The strata are those that the points of “{points}” carry.", points=points.name)
        if len(strata) > 1
        else tr(
            "The points of “{points}” carry one stratum: a simple random sample.",
            points=points.name,
        )
    )
    sizes = Sizes(strata, cells, hectares)
    return Stratification(sizes, of_point, description, lambda s: str(names.get(s) or s))


def from_maps(
    points: Points,
    used: Sequence[int],
    drawn: Sequence[int],
    maps: Sequence[MapLayer],
    values: MapLayer | None,
    class_of: Callable[[Any], Entry],
) -> Stratification:
    """For points that do not say how they were drawn.

    `drawn` has one point for each place, labelled or not, and `used` those that are scored.
    `values` is the first map before its class table, and `class_of` gives each value's class.
    """
    readings = [*filter(None, [values]), *maps]
    _check_stratum_field(points, used, readings)
    is_even = not any(_is_uneven(each.counts(used), each.sizes) for each in readings)
    chosen, doubts = maps[0], []
    if len(maps) > 1 and is_even:
        whole = maps[0].sizes.grouped(lambda _: fields.WHOLE_MAP, [fields.WHOLE_MAP])
        description = tr("The points are taken as a simple random sample, with one stratum.")
        return Stratification(whole, [fields.WHOLE_MAP] * len(points.x), description)
    if len(maps) > 1:
        # Among many maps, one may well show multiples of 5 by chance.
        allotted = [each for each in readings if _is_round(each.counts(drawn), 25)]
        if not allotted or not all(_groups_alike(allotted[0], each, drawn) for each in allotted):
            raise Question(_uneven(points), "STRATA", remedy=_remedy())
        chosen = maps[0] if allotted[0] is values else allotted[0]
    elif not is_even and not any(_is_round(each.counts(drawn), 25) for each in readings):
        here = any(_looks_allotted(each.counts(drawn), each.sizes) for each in readings)
        elsewhere = any(_looks_allotted_elsewhere(each.counts(drawn)) for each in readings)
        if elsewhere and not here:
            raise _stratified_elsewhere(points, chosen)
        if elsewhere or not here:
            doubts = [f"{_uneven(points)} {_doubt(chosen)} {_remedy()}"]
    if values and chosen is maps[0] and (finer := _by_value(values, used, class_of)):
        return finer.as_strata(
            tr(
                "The strata are taken to be the values of “{layer}” before its class table.",
                layer=chosen.name,
            ),
            doubts,
        )
    description = tr("The strata are taken to be the classes of “{layer}”.", layer=chosen.name)
    return chosen.as_strata(description, doubts)


def _by_value(
    values: MapLayer, used: Sequence[int], class_of: Callable[[Any], Entry]
) -> MapLayer | None:
    """The values as strata, if each has two points. Failing that they still are, where the points
    show it, and a value with fewer joins the largest of its class.
    """
    sizes, counts = values.sizes, values.counts(used)
    if (counts >= np.minimum(sizes.cells, 2)).all():
        return values
    classes = [class_of(value) for value in sizes.entries]
    if not _is_uneven(counts, sizes, classes):
        return None
    largest = {classes[i]: sizes.entries[i] for i in np.lexsort((sizes.cells, counts >= 2))}
    stratum = {
        value: value if count >= 2 else largest[cls]
        for value, cls, count in zip(sizes.entries, classes, counts)
    }
    return values._replace(
        at_points=[stratum.get(value) for value in values.at_points],
        sizes=sizes.grouped(stratum.get, list(dict.fromkeys(stratum.values()))),
    )


def _is_uneven(counts: np.ndarray, sizes: Sizes, groups: Sequence[Any] = ()) -> bool:
    """Whether points are further from proportional to area, within each group, than chance allows.

    This is the G-test, with Wilson and Hilferty's approximation of its distribution.
    """
    index: dict[Any, int] = {}
    group = np.array([index.setdefault(each, len(index)) for each in groups or [0] * counts.size])
    areas = sizes.shares
    expected = areas * ratio(np.bincount(group, counts), np.bincount(group, areas))[group]
    seen, freedom = counts > 0, counts.size - len(index)
    if not freedom or not seen.any():
        return False
    g = max(2 * float(counts[seen] @ np.log(counts[seen] / expected[seen])), 0)
    spread = 2 / (9 * freedom)
    return (g / freedom) ** (1 / 3) > 1 - spread + _UNEVEN * math.sqrt(spread)


def _is_round(counts: np.ndarray, step: int) -> bool:
    """Whether the strata that have points have equally many, or multiples of `step`."""
    counts = counts[counts > 0]
    return counts.size > 1 and bool((counts == counts[0]).all() or not (counts % step).any())


def _looks_allotted(counts: np.ndarray, sizes: Sizes) -> bool:
    """People allot round numbers to strata, or a round minimum and the rest by area."""
    rest = counts > counts.min()
    if counts.min() and counts.min() % 10 == 0 and rest.any():
        above = Sizes(range(rest.sum()), sizes.cells[rest], sizes.hectares[rest])
        if not _is_uneven(counts[rest], above):
            return True
    return _is_round(counts, 5)


def _looks_allotted_elsewhere(counts: np.ndarray) -> bool:
    """Equal numbers in the classes of a similar map show here as a round total, nearly equally
    shared. A design on this map seldom gives that.
    """
    counts = counts[counts > 0]
    mean = counts.mean()
    return bool(counts.size > 1 and mean >= 20 and mean % 5 == 0 and np.ptp(counts) < mean)


def _groups_alike(first: MapLayer, second: MapLayer, points: Sequence[int]) -> bool:
    """Whether each stratum of `first` lies within one of `second`, as far as the points show."""
    pairs = {(first.at_points[index], second.at_points[index]) for index in points}
    return len(pairs) == len({own for own, _ in pairs})


def _stratified_elsewhere(points: Points, layer: MapLayer) -> Question:
    return Question(
        tr(
            "The points of “{points}” are nearly, but not quite, equally many in each class of "
            "“{layer}”, so they seem to be stratified on another map. Taking this map's classes "
            "as the strata would then bias every estimate.",
            points=points.name,
            layer=layer.name,
        ),
        "STRATA",
        remedy=f"{_remedy()} {tr('If that is this map, give it again there.')}",
    )


def _check_stratum_field(points: Points, used: Sequence[int], maps: Sequence[MapLayer]) -> None:
    """A field of strata without their sizes will do only if they are a map's classes."""
    own = own_strata(points)
    if len(set(own)) < 2 or points.field.lower() == fields.STRATUM:
        return
    for each in maps:
        pairs = {(own[i], each.at_points[i]) for i in used if is_class(each.at_points[i])}
        if len(pairs) == len({entry for _, entry in pairs}):
            return
    raise Question(
        tr(
            "The points of “{points}” have a field “stratum” that does not follow the classes of "
            "“{layer}”, so they seem to be stratified on something else. Give that layer as the "
            "strata, or the size of each stratum in a field “str_ha”. If the field is not about "
            "how they were drawn, give the map itself as the strata.",
            points=points.name,
            layer=maps[0].name,
        ),
        "STRATA",
    )


def _stratum_sizes(
    points: Points, field: str, of_point: Sequence[Any], strata: Sequence[Any]
) -> np.ndarray:
    """Each stratum's number in a field, or NaN. All its points that have one must agree."""
    sizes: dict[Any, float] = {}
    for stratum, cell in dict.fromkeys(zip(of_point, points.column(field) or ())):
        size = parse_pattern(cell)
        if stratum is None or size is None:
            continue
        if not isinstance(size, (int, float)) or not 0 <= size < math.inf:
            raise _bad_sizes(points, field, stratum)
        if not math.isclose(sizes.setdefault(stratum, size), size, rel_tol=_ROUNDED):
            raise _bad_sizes(points, field, stratum)
    return np.array([sizes.get(stratum) or math.nan for stratum in strata], float)


def _bad_sizes(points: Points, field: str, stratum: object) -> UnsuitableInput:
    return UnsuitableInput(
        tr(
            "In “{points}”, the field “{field}” does not give one size for the stratum {stratum}. "
            "Samples that were designed apart cannot be joined. Restore the field, or give the "
            "strata as a layer.",
            points=points.name,
            field=field,
            stratum=stratum,
        )
    )


def _uneven(points: Points) -> str:
    return tr(
        "The points of “{points}” are not spread in proportion to area, and do not say how they "
        "were drawn.",
        points=points.name,
    )


def _doubt(layer: MapLayer) -> str:
    return tr("The estimates hold only if they were stratified on “{layer}”.", layer=layer.name)


def _remedy() -> str:
    return tr("Give the layer on which they were stratified as the strata.")
