"""Scores for each zone, from one pass over the maps."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..align.pair import Pair
from ..align.zones import Zones, open_zones
from ..classes.presence import Presence
from ..classes.presence_rules import optional_question, presence_note
from ..classes.styles import Ramp
from ..classes.values import is_class
from ..core.counting import run_heads, sum_by_key, unroll
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table
from ..io.source import Source
from ..metrics.crosstab import Kind, PairBlock
from ..metrics.scores import Margins, balanced_scores, chance_scores, match_scores, presence_scores
from ..pipeline.block_pass import Rider
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.result import Result

# Zones are scored in batches of about this many counts, so that memory stays small.
BATCH = 2**21

# What a count is of: a kind of cell or a presence outcome, and for some the class.
Column = tuple[str, Any]


class Counts(NamedTuple):
    zones: np.ndarray
    columns: np.ndarray
    cells: np.ndarray


def zone_scores(
    pair: Pair, zones: Source, *, present: str = "", runner: Runner = Runner()
) -> Result:
    """The table "output", with a row for each feature of polygons, in their order, or a row and
    a polygon for each id of a raster. Overlapping zones each get their full count.
    """
    index: dict[Column, int] = {}
    found: list[Counts] = []

    def take(_: Window, outcome: tuple[list[Column], Counts]) -> None:
        columns, counts = outcome
        numbers = np.array([index.setdefault(column, len(index)) for column in columns], np.int32)
        found.append(counts._replace(columns=numbers[counts.columns]))

    with (
        Comparison(pair, present.strip() or None) as comparison,
        closing(open_zones(zones, comparison.frame)) as regions,
    ):
        ids, shapes = regions.catalogue(runner.part(0, 0.4))
        rider = Rider(partial(_count, regions, comparison.presence), take)
        survey = PairCounts(comparison, runner.part(0.4 if shapes else 0, 1), rider)
    survey.check_scorable()
    presence = optional_question(survey)

    counts = Counts(*map(np.concatenate, zip(*found)))
    batches = [
        _score(dense, index, bool(presence)) for dense in _dense(counts, ids, len(index) + 1)
    ]
    columns = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    table = Table.of({"zone": ids, **columns} if shapes else columns, shapes)
    style = Ramp(field="f1" if present.strip() else "match")
    result = with_remarks(survey, {"count": ids.size}, {"output": lambda: table}, {"output": style})
    if presence:
        result.notes.append(presence_note(survey, presence))
    if empty := np.count_nonzero(columns["cells_predicted"] == 0):
        result.notes.append(
            tr("{count:,} zones have nothing to score, and get nulls.", count=empty)
        )
    return result


def _count(
    regions: Zones, presence: Presence, window: Window, block: PairBlock
) -> tuple[list[Column], Counts]:
    spans = regions.spans(window)
    # Cut the zones' spans wherever the pair of classes changes.
    edges = np.append(np.flatnonzero(run_heads(block.codes)), block.codes.size)
    run, span = unroll(
        np.searchsorted(edges, spans.starts, "right") - 1, np.searchsorted(edges, spans.stops)
    )
    lengths = np.minimum(edges[run + 1], spans.stops[span]) - np.maximum(
        edges[run], spans.starts[span]
    )
    ids, zone_of_span = np.unique(spans.owners, return_inverse=True)
    pairs = block.kinds.size
    keys, cells = sum_by_key(zone_of_span[span] * pairs + block.codes.ravel()[edges[run]], lengths)
    zone, code = np.divmod(keys, pairs)

    columns, tables = _columns(block, presence)
    slots = np.concatenate([block.spread(table)[code] for table in tables])
    zone, cells = np.tile(zone, len(tables)), np.tile(cells, len(tables))
    keys, cells = sum_by_key((zone * len(columns) + slots)[slots >= 0], cells[slots >= 0])
    zone, slots = np.divmod(keys, len(columns))
    return columns, Counts(ids[zone], slots, cells)


def _columns(block: PairBlock, presence: Presence) -> tuple[list[Column], list[np.ndarray]]:
    """The columns, and three tables of the column that each pair adds to, or -1."""
    by_reference = [(kind.name, entry) for entry in block.reference for kind in Kind]
    by_predicted = [("PREDICTED", entry) for entry in block.predicted]
    by_presence = [("PRESENCE", outcome) for outcome in range(4)]
    both = block.kinds <= Kind.SAME
    reference, predicted = block.flags(*presence)
    return [*by_reference, *by_predicted, *by_presence], [
        len(Kind) * np.arange(len(block.reference))[:, None] + block.kinds,
        np.where(both, len(by_reference) + np.arange(len(by_predicted)), -1),
        np.where(both, len(by_reference) + len(by_predicted) + reference + 2 * predicted, -1),
    ]


def _dense(counts: Counts, ids: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Batches of zones by columns."""
    keys, cells = sum_by_key(
        np.searchsorted(ids, counts.zones) * width + counts.columns, counts.cells
    )
    step = max(1, BATCH // width)
    for first in range(0, ids.size, step):
        dense = np.zeros((min(step, ids.size - first), width), np.int64)
        part = slice(*np.searchsorted(keys, [first * width, first * width + dense.size]))
        dense.ravel()[keys[part] - first * width] = cells[part]
        yield dense


def _score(
    dense: np.ndarray, index: dict[Column, int], with_presence: bool
) -> dict[str, np.ndarray]:
    def cells(name: str, keys: Any) -> np.ndarray:
        return dense[:, [index.get((name, key), -1) for key in keys]]  # The last column is all 0.

    entries = list(dict.fromkeys(key for name, key in index if name != "PRESENCE"))
    classes = [entry for entry in entries if is_class(entry)]
    same = cells("SAME", classes)
    margins = Margins(
        same,
        same + cells("DIFFERS", classes),
        cells("PREDICTED", classes),
        cells("UNPREDICTED", classes),
    )
    scores = {**match_scores(margins), **balanced_scores(margins), **chance_scores(margins)}
    predicted = margins.reference.sum(-1)
    if with_presence:
        _, only_reference, only_predicted, both = cells("PRESENCE", range(4)).T
        scores |= presence_scores(both, both + only_reference, both + only_predicted, predicted)
    return {
        **scores,
        "cells_outside": cells("OUTSIDE", entries).sum(-1),
        "cells_predicted": predicted,
        "cells_unpredicted": margins.unpredicted.sum(-1),
    }
