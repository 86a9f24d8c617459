"""Judging the candidates cell by cell: against a reference map, or against each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..classes.styles import complete_styles
from ..core.errors import Question
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import percent
from ..io.source import Source
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..metrics.crosstab import passing
from ..pipeline.checks import comparison_notes, comparison_warnings
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.provenance import comparison_provenance, provenance
from ..pipeline.result import Result
from .contest import Contest, Verdict
from .coverage import Coverage, bounds_warnings
from .jackknife import FEWEST_REGIONS, Jackknife
from .likeness import Likeness
from .metric import REFERENCE, scores_of
from .standings import NO_SCORES, Standings
from .tile_counts import TileCounts
from .voting import Ballot, Voting


def against_map(contest: Contest, reference: Source, runner: Runner) -> Verdict:
    sources, metric = [reference, *contest.candidates], contest.metric
    with Comparison(sources, contest.settings, contest.purpose, contest.present) as comparison:
        ballot = Ballot(comparison.by_area, has_reference=True, by_presence=metric.is_of_presence)
        tiles, voting = (
            TileCounts(ballot.by_area),
            Voting(contest.outputs, ballot, contest.pictured),
        )
        counts, meaning = comparison.count_each(runner, tiles, voting), comparison.stack.meaning
        coverage = _coverage(contest.names, counts, tiles)
        coverage.check_any_common()
        by_region, classes = tiles.by_region(), tiles.classes
        sums = by_region.sum(axis=0)
        shown = [cls for cls, weight in zip(classes, sums[0, REFERENCE]) if weight]
        contest.check_reference(meaning, reference.name, shown)
        styles = voting.finish(comparison.stack, runner)
    jackknife = Jackknife(len(by_region))
    left_out = scores_of(jackknife.left_out(by_region), passing(classes, meaning.selection))
    standings = Standings(
        metric,
        coverage,
        complete_styles(classes, meaning.class_styles),
        sums,
        meaning.presence,
        left_out[metric.key].T,
        jackknife.interval,
        np.array([each.match_scores()["match_corrected"] for each in counts]),
    )
    result = Result(
        {**NO_SCORES, **standings.scores(), "cells_common": tiles.cells},
        standings.tables(),
        styles,
        [
            *bounds_warnings(comparison.layers[1:], comparison.frame.target, comparison.layers[0]),
            *coverage.warnings(),
            *_distinct(map(comparison_warnings, counts)),
        ],
        [_interval_note(len(by_region)), *_distinct(map(comparison_notes, counts))],
        comparison.grid,
        _provenance(counts, contest.layers(reference=reference), {"metric": metric.key}),
    )
    summary = tr(
        "All are scored on the same {cells:,} cells, {share} of “{reference}”.",
        cells=tiles.cells,
        share=percent(coverage.common),
        reference=reference.name,
    )
    return Verdict(result, standings, voting, summary)


def among_themselves(contest: Contest, runner: Runner) -> Verdict:
    """The first candidate takes the reference's place in laying out the grid and the legend."""
    try:
        with Comparison(
            contest.candidates, contest.settings, present=contest.present
        ) as comparison:
            ballot = Ballot(comparison.by_area, pairwise=True)
            voting = Voting(contest.outputs, ballot, contest.pictured)
            counts = comparison.count_each(runner, voting)
            likeness = Likeness(contest.names, voting.overlaps, counts[0].meaning.has_presence)
            likeness.coverage.check_any_common()
            styles = voting.finish(comparison.stack, runner)
    except Question as question:
        _address_to_candidates(question)
        raise
    cells = likeness.overlaps.cells
    note = tr(
        "There is no reference. “{layer}”, the first map, stands in for it in the extent and the "
        "class codes.",
        layer=contest.names[0],
    )
    result = Result(
        {**NO_SCORES, **likeness.scores(), "cells_common": cells},
        likeness.tables(),
        styles,
        [
            *bounds_warnings(comparison.layers, comparison.frame.target),
            *likeness.coverage.warnings(),
            *_distinct(map(comparison_warnings, counts)),
        ],
        [note, *_distinct(map(comparison_notes, counts))],
        comparison.grid,
        _provenance(counts, contest.layers(), {}),
    )
    summary = tr("All are compared on the same {cells:,} cells.", cells=cells)
    return Verdict(result, likeness, voting, summary)


def _coverage(names: Sequence[str], counts: Sequence[PairCounts], tiles: TileCounts) -> Coverage:
    matrix = counts[0].matrix
    covered = np.array([each.matrix.margins.reference.sum() for each in counts])
    # The matrix has hectares where the tiles have square metres.
    whole = matrix.weights.sum() * (SQUARE_METRES_PER_HECTARE if matrix.by_area else 1)
    common = 1.0 if tiles.cells == matrix.cells.sum() else tiles.common / whole
    return Coverage(names, covered / matrix.weights.sum(), tiles.lone_gaps / whole, common)


def _interval_note(regions: int) -> str:
    if regions < FEWEST_REGIONS:
        return tr("The common cells lie too close together to tell whether a lead is chance.")
    return tr(
        "On these cells the scores are exact. The intervals tell whether a difference would hold "
        "in similar land. They come from leaving out each of {count} regions in turn, and groups "
        "of them, since errors lie in patches.",
        count=regions,
    )


def _distinct(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))


def _provenance(
    counts: Sequence[PairCounts], layers: dict[str, Any], settings: dict[str, Any]
) -> dict[str, Any]:
    inputs = provenance(None, layers)["inputs"]
    return {**comparison_provenance(counts[0], settings), "inputs": inputs}


def _address_to_candidates(question: Question) -> None:
    """The first map is a candidate, and so is read by the prediction's settings."""

    def renamed(parameter: str) -> str:
        return parameter.replace("REFERENCE_", "PREDICTED_")

    question.parameter = renamed(question.parameter)
    question.answers = tuple(
        answer._replace(parameters={renamed(name): v for name, v in answer.parameters.items()})
        for answer in question.answers
    )
