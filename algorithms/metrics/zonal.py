"""Counts by zone, kept sparse, and the scores that follow from them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..classes.selection import Selection
from ..classes.values import is_class
from ..core.counting import look_up, narrowest, sum_by_key, tally, unroll, useful_runs
from ..geometry.spans import Spans
from .crosstab import Kind, PairBlock
from .scores import Margins, Outcomes, balanced_scores, chance_scores, match_scores, presence_scores

# Zones are scored in batches of about this many counts, so that memory stays small.
BATCH = 2**21

# What a count is of: a kind of cell or a presence outcome, and for some the class.
Column = tuple[str, Any]


class ZoneCounts(NamedTuple):
    """Three arrays of one length: `amounts[i]` of the column `columns[i]` lie in `zones[i]`."""

    zones: np.ndarray
    columns: np.ndarray
    amounts: np.ndarray


def count_in_zones(
    spans: Spans, block: PairBlock, selection: Selection, weights: np.ndarray | None
) -> tuple[list[Column], list[ZoneCounts]]:
    """A block's columns, and its counts: of cells and then, with `weights`, of those."""
    ids, zone_of_span = np.unique(spans.owners, return_inverse=True)
    used = np.flatnonzero(tally(block.codes, block.kinds.size))
    ranks = np.zeros(block.kinds.size, narrowest(used.size))
    ranks[used] = np.arange(used.size)
    # A key is a zone and one of the pairs that occur, as one number.
    keyed = spans._replace(owners=zone_of_span * used.size)
    pair_keys, amounts = _in_spans(keyed, block.codes, ranks, weights)

    columns, tables = _columns(block, selection)
    counts = []
    for each in amounts:
        keys, sums = sum_by_key(pair_keys, each)
        zone, rank = np.divmod(keys, used.size)
        slots = np.concatenate([block.spread(table)[used[rank]] for table in tables])
        zone, sums = np.tile(zone, len(tables)), np.tile(sums, len(tables))
        keys, sums = sum_by_key((zone * len(columns) + slots)[slots >= 0], sums[slots >= 0])
        zone, slots = np.divmod(keys, len(columns))
        counts.append(ZoneCounts(ids[zone], slots, sums))
    return columns, counts


def _in_spans(
    spans: Spans, codes: np.ndarray, ranks: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """For each run in a span, or each cell where runs are short: its owner plus its code's rank.

    With those keys come the cells of each and, with `weights`, their sum.
    """
    weights = None if weights is None else np.broadcast_to(weights, codes.shape).ravel()
    heads = useful_runs(codes)
    if heads is None:
        lengths = spans.stops - spans.starts
        starts = np.repeat(spans.starts - np.cumsum(lengths) + lengths, lengths)
        starts += np.arange(starts.size)
        keys, amounts = np.repeat(spans.owners, lengths), [np.ones(starts.size, np.int8)]
        amounts += [] if weights is None else [weights[starts]]
    else:
        edges = np.append(heads, codes.size)
        run, span = unroll(
            np.searchsorted(edges, spans.starts, "right") - 1, np.searchsorted(edges, spans.stops)
        )
        starts = np.maximum(edges[run], spans.starts[span])
        stops = np.minimum(edges[run + 1], spans.stops[span])
        keys, amounts = spans.owners[span], [stops - starts]
        if weights is not None:
            running = np.append(0, np.cumsum(weights))
            amounts.append(running[stops] - running[starts])
    keys += look_up(ranks, look_up(codes.ravel(), starts))
    return keys, amounts


def scores_by_zone(
    counts: ZoneCounts, ids: np.ndarray, index: dict[Column, int], with_presence: bool
) -> dict[str, np.ndarray]:
    """An array over `ids` for each score. `index` numbers the columns of `counts`."""
    batches = [_score(dense, index, with_presence) for dense in _dense(counts, ids, len(index) + 1)]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _columns(block: PairBlock, selection: Selection) -> tuple[list[Column], list[np.ndarray]]:
    """The columns, and three tables of the column that each pair adds to, or -1."""
    by_reference = [(kind.name, entry) for entry in block.reference for kind in Kind]
    by_predicted = [("PREDICTED", entry) for entry in block.predicted]
    by_presence = [("PRESENCE", outcome) for outcome in range(4)]
    both = block.kinds <= Kind.SAME
    reference, predicted = block.flags(selection)
    return [*by_reference, *by_predicted, *by_presence], [
        len(Kind) * np.arange(len(block.reference))[:, None] + block.kinds,
        np.where(both, len(by_reference) + np.arange(len(by_predicted)), -1),
        np.where(both, len(by_reference) + len(by_predicted) + reference + 2 * predicted, -1),
    ]


def _dense(counts: ZoneCounts, ids: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Batches of zones by columns."""
    keys, cells = sum_by_key(
        np.searchsorted(ids, counts.zones) * width + counts.columns, counts.amounts
    )
    step = max(1, BATCH // width)
    for first in range(0, ids.size, step):
        dense = np.zeros((min(step, ids.size - first), width), cells.dtype)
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
        tn, fn, fp, tp = cells("PRESENCE", range(4)).T
        outcomes = Outcomes(tp, fp, fn, tn)
        scores |= {**outcomes._asdict(), **presence_scores(outcomes)}
    return {
        **scores,
        "cells_outside": cells("OUTSIDE", entries).sum(-1),
        "cells_predicted": predicted,
        "cells_unpredicted": margins.unpredicted.sum(-1),
    }
