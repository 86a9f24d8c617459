"""Judging the candidates on a labelled sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..align.layers import open_layer
from ..align.maps import Layer
from ..classes.values import is_class
from ..core.errors import NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..io.point_source import Points
from ..io.source import Source
from ..metrics.crosstab import passing
from ..pipeline.block_pass import Stack
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..sampling.accuracy import Accuracy
from ..sampling.reading import read_sample
from ..sampling.sample import Fate, Sample
from .contest import Contest, Verdict
from .coverage import NOTABLE_LOSS, Coverage, bounds_warnings
from .judged_points import JudgedPoints
from .metric import RankMetric, scores_of, sums_of
from .standings import NO_SCORES, Standings
from .voting import Ballot, Voting

# A point's influence is found by changing its weight by this share of it.
_NUDGE = 1e-4


def against_points(
    contest: Contest, points: Points, strata: Source | None, runner: Runner
) -> Verdict:
    # The points say nothing of other cells, so the rasters show where the candidates agree.
    voting = Voting(contest.outputs, Ballot(by_area=True), pictured=False)
    reading = runner.part(0, 0.5 if voting else 1)
    options: dict[str, Any] = {"purpose": contest.purpose, "present": contest.present}
    sample = read_sample(
        points, contest.candidates, contest.settings, reading, strata=strata, **options
    )
    classes, metric = list(sample.classes), contest.metric
    contest.check_reference(
        sample.meaning, points.name, [classes[i] for i in np.unique(sample.true)]
    )
    standings, judged = _standings(contest, sample), JudgedPoints(sample, metric.is_of_presence)
    styles: dict[str, Any] = {"output_points": judged.style()}
    if voting:
        with _stack(contest, sample) as stack:
            stack.run(runner.part(0.5, 1), voting)
            styles |= voting.finish(stack, runner)
    settings = {"metric": metric.key, "present": contest.present or None}
    result = Result(
        {**NO_SCORES, **standings.scores(), "points_common": sample.true.size},
        {**standings.tables(), "output_points": judged.table()},
        styles,
        [*standings.coverage.warnings(), *_warnings(contest, sample), *sample.warnings],
        [tr("The intervals are those of paired differences at the points."), *sample.notes],
        sample.frame.grid,
        provenance(sample.frame, contest.layers(points=points, strata=strata), settings),
    )
    summary = tr(
        "All are scored on the same {count:,} points of “{points}”.",
        count=sample.true.size,
        points=points.name,
    )
    return Verdict(result, standings, judged, summary)


def _standings(contest: Contest, sample: Sample) -> Standings:
    weights, strata = sample.strata.point_weights(), sample.strata
    if np.isnan(weights).any():
        raise NothingToScore(
            tr(
                "Over 1% of the area lies in strata without a point of “{points}”, so no score can "
                "be estimated. Label points there, or leave them out with a study area.",
                points=sample.visits.points.name,
            )
        )
    present = passing(list(sample.classes), sample.meaning.selection)
    sums, influences = zip(
        *(
            _influences(sample.true, each, weights, present, contest.metric)
            for each in sample.mapped
        )
    )
    return Standings(
        contest.metric,
        _coverage(contest, sample),
        sample.classes,
        np.array(sums),
        sample.meaning.presence,
        np.array(influences),
        lambda influence: strata.ratio(influence).interval,
        np.full(len(sums), np.nan),
    )


def _influences(
    true: np.ndarray,
    mapped: np.ndarray,
    weights: np.ndarray,
    present: np.ndarray,
    metric: RankMetric,
) -> tuple[np.ndarray, np.ndarray]:
    """One map's sums, and the derivative of its score by each point's weight.

    The score varies as the mean of these does, which for the match is the usual paired difference
    and for IoU and F1 the usual linearized ratio.
    """
    pairs, of_point = np.unique(true * present.size + mapped, return_inverse=True)
    shares = np.bincount(of_point, weights)
    each = sums_of(
        np.arange(pairs.size), pairs.size, np.divmod(pairs, present.size), shares, present
    )
    sums = each.sum(axis=0)
    up, down = (scores_of(sums + step * each, present)[metric.key] for step in (_NUDGE, -_NUDGE))
    return sums, ((up - down) / (2 * _NUDGE * np.where(shares, shares, 1)))[of_point]


def _coverage(contest: Contest, sample: Sample) -> Coverage:
    """Shares of the labelled points."""
    visits = sample.visits
    counted = np.array(
        [is_class(t) and f is not Fate.OFF_MAP for t, f in zip(visits.true, visits.fates)]
    )
    gaps = ~np.array([passing(each, is_class)[counted] for each in visits.mapped])
    lacking = gaps.sum(axis=0)
    lone = (gaps & (lacking == 1)).mean(axis=1)
    return Coverage(contest.names, 1 - gaps.mean(axis=1), lone, float(np.mean(lacking == 0)))


def _warnings(contest: Contest, sample: Sample) -> Iterator[str]:
    counts = sample.visits.counts()
    beyond, settings = counts[Fate.OFF_MAP.value], contest.settings
    if sample.frame.target.is_overlap:
        yield from bounds_warnings(_layers(contest), sample.frame.target)
    elif not (settings.area or settings.exclude) and beyond > NOTABLE_LOSS * sum(counts.values()):
        yield tr(
            "{count:,} of the {all:,} points lie beyond the bounds of “{layer}”, and so judge none "
            "of the maps.",
            count=beyond,
            all=sum(counts.values()),
            layer=contest.names[0],
        )
    for side, name in enumerate(contest.names):
        if (kappa := Accuracy(sample, side).scores()["kappa"]) < 1e-12:
            yield tr(
                "“{layer}” agrees with the points no better than chance (kappa {kappa:.2f}). Check "
                "their CRSs and legends.",
                layer=name,
                kappa=round(float(kappa), 2) or 0,
            )


def _layers(contest: Contest) -> list[Layer]:
    return [open_layer(each, str(contest.settings.nodata)) for each in contest.candidates]


def _stack(contest: Contest, sample: Sample) -> Stack:
    settings, meaning = contest.settings, sample.meaning
    maps = [layer.on(sample.frame.target, settings.majority) for layer in _layers(contest)]
    return Stack(sample.frame, maps, replace(meaning, recodes=meaning.recodes[1:]))
