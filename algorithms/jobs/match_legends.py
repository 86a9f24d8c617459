"""Two class tables that bring two legends together."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..align.pair import Pair
from ..classes.scheme import ClassScheme
from ..classes.styles import complete_styles
from ..classes.values import ClassStyle, ClassStyles, in_order, is_class, without_mark
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table, class_type, plain
from ..core.text import comma_list, percent
from ..io.paths import FilePath
from ..meaning.evidence import inside
from ..meaning.meaning import Purpose
from ..meaning.pairing import Pairing, Suggestion, suggest_pairing
from ..metrics.confusion_matrix import hectares_of
from ..metrics.scores import association_scores
from ..output.outputs import Outputs
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import LazyTable, Result
from ..report.legends import legends_report

_COLUMNS = {
    "value": str,
    "class": str,
    "label": str,
    "color": str,
    "count": int,
    "percent": float,
    "overlap": float,
    "paired_by": str,
}
_NO_FACTS = None, None, None, ""


def match_legends(
    pair: Pair,
    *,
    keep_codes: bool = False,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Suggest which classes of two legends belong together.

    Equal names pair first. Each other class of the map with more classes joins the class of the
    other map that it overlaps most.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    keep_codes : If at least half of that map's classes and cells pair with their own code anyway,
        and their names do not tell otherwise, take the legends to be one. Overlap then pairs only
        classes whose code the other map lacks.
    report : Where to write the report, which shows the weak pairings.
    title : The report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The class tables "output_reference" and "output_predicted", the table "matrix" in each
        map's own values, "v_measure", "homogeneity" and "completeness", and the "match" under the
        suggestion, which is fitted to these maps and so flatters them.

    Examples
    --------
    >>> result = match_legends(Pair(Raster("national.tif"), Raster("global.tif")))
    >>> table = result.table("output_reference")
    >>> Raster("national.tif", classes=class_table_from_rows([table.columns, *table.rows]))
    """
    with (
        Outputs(pair.sources, runner, texts={"report": report}) as outputs,
        Comparison.of(pair, Purpose.LEGENDS) as comparison,
    ):
        counts = comparison.count(runner)
        values = [_values(counts, side) for side in (0, 1)]
        crosstab = inside(counts.stored).renamed(without_mark, without_mark).onto(*values)
        hectares = hectares_of(crosstab, comparison.frame.areas.typical)
        weights = hectares if comparison.by_area else crosstab.cells
        suggestion = suggest_pairing(counts.schemes, counts.recodes, values, weights, keep_codes)
        styles = _styles(counts.schemes, suggestion)
        tables: dict[str, LazyTable] = {
            "output_reference": _class_table(counts, 0, suggestion.pairings[0], styles[0]),
            "output_predicted": _class_table(counts, 1, suggestion.pairings[1], styles[1]),
            "matrix": partial(_pair_table, crosstab.cells, weights, hectares, styles),
        }
        scores = {"match": suggestion.match, **association_scores(weights)}
        result = comparison_result(counts, scores, tables)
        # The report says the rest in its own words.
        outputs.text("report", partial(legends_report, result, suggestion, styles, weights, title))
        result.notes.insert(
            0, tr("The pairing is fitted to these maps, so its match flatters them.")
        )
        result.warnings.extend(_weak_pairings(counts.schemes, suggestion))
        outputs.finish({})
    return result


def _values(counts: PairCounts, side: int) -> list[Any]:
    """All the values that are known to occur, beyond the study area too."""
    entries = [*counts.stored.totals(side), *counts.schemes[side].known_classes()]
    return in_order(map(without_mark, filter(is_class, entries)))


def _styles(schemes: Sequence[ClassScheme], suggestion: Suggestion) -> list[dict[Any, ClassStyle]]:
    """Each value's own label and colour. One without a colour takes that of its class."""
    anchor = suggestion.anchor
    classes = in_order(each.cls for pairings in suggestion.pairings for each in pairings)
    shared = complete_styles(classes, schemes[anchor].class_styles)
    return [
        {
            each.value: own._replace(color=own.color or shared[each.cls].color)
            for each in pairings
            for own in [scheme.class_styles.get(each.value, ClassStyle())]
        }
        for scheme, pairings in zip(schemes, suggestion.pairings)
    ]


def _class_table(
    counts: PairCounts, side: int, pairings: Sequence[Pairing], styles: ClassStyles
) -> Table:
    """It replaces any table that the map came with, so it starts from that one's rows."""
    scheme, cells = counts.schemes[side], Counter[Any]()
    for entry, count in counts.entries[side].items():
        cells[without_mark(entry)] += count * is_class(entry)
    written = defaultdict[Any, list[str]](list)
    for rule in scheme.table.rules if scheme.table else ():
        written[rule.target].append(rule.text)
    total, rows = sum(cells.values()), list[tuple[Any, ...]]()
    for value, cls, paired_by, overlap in pairings:
        first, *more = written.get(value) or [str(value)]
        facts = cells[value], 100 * cells[value] / total, plain(overlap), paired_by
        rows.append((first, str(cls), *styles[value], *facts))
        rows += [(text, str(cls), *styles[value], *_NO_FACTS) for text in more]
    rows += [(text, "", "", "", *_NO_FACTS) for text in written[None]]
    if _may_hide_values(counts, side, pairings) and all(row[0] != "*" for row in rows):
        others = tr("Other values of {layer}", layer=scheme.name)
        rows.append(("*", others, "", "", *_NO_FACTS))
    return Table(_COLUMNS, rows)


def _may_hide_values(counts: PairCounts, side: int, pairings: Sequence[Pairing]) -> bool:
    """Whether a raster may hold an uncounted value that is also the number of a class."""
    warp = counts.comparison.maps[side].warp
    unseen = counts.outside["beyond_area"] or counts.outside["excluded"]
    free = {each.cls for each in pairings if isinstance(each.cls, int)} - {
        each.value for each in pairings
    }
    return bool(warp and free and (unseen or not warp.offset))


def _pair_table(
    cells: np.ndarray, weights: np.ndarray, hectares: np.ndarray, styles: Sequence[ClassStyles]
) -> Table:
    used = np.nonzero(cells)
    classes, labels = {}, {}
    for name, own, indices in zip(("reference", "predicted"), styles, used):
        values = np.array(list(own), object)[indices]
        classes[name] = class_type(own), values
        labels[f"{name}_label"] = str, [own[value].label or value for value in values]
    amounts = {
        "cells": cells[used],
        "percent": 100 * weights[used] / weights.sum(),
        "hectares": hectares[used],
    }
    return Table.of({**classes, **amounts, **labels})


def _weak_pairings(schemes: Sequence[ClassScheme], suggestion: Suggestion) -> Iterator[str]:
    side = 1 - suggestion.anchor
    weak = [
        f"{each.value} → {each.cls} ({percent(each.overlap)})"
        for each in suggestion.pairings[side]
        if each.is_weak
    ]
    if weak:
        yield tr(
            "Under half of these classes of “{layer}” lies in the class that they join: {classes}. "
            "Check them against the legends, and change their class in the table if need be.",
            layer=schemes[side].name,
            classes=comma_list(weak),
        )
