"""The report of a ranking, or of an intercomparison where there is no reference."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..classes.styles import Legend, Ramp
from ..core import colors
from ..core.grid import Grid
from ..core.language import tr
from ..core.table import plain
from ..core.text import comma_list, figure, percent
from ..measures.catalogue import measures
from ..metrics.surfaces import with_shares
from ..ranking.contest import Verdict
from ..ranking.likeness import Likeness
from ..ranking.metric import REFERENCE
from ..ranking.standings import Standings
from ..ranking.vote_maps import count_legend
from ..ranking.voting import Voting
from .charts import Axis, HeatMap
from .page import render
from .pictures import Picture, picture
from .row_charts import DotChart, Dots, Estimate

# With more maps than this, the pairwise table has signs in place of numbers.
MOST_WITH_NUMBERS = 10
MOST_IN_PAIRS = 40
MOST_CLASSES = 16


class Cell(NamedTuple):
    """Of a table. `hint` shows under the mouse, and `style` is a CSS class."""

    text: str
    hint: str = ""
    style: str = ""


def ranking_summary(verdict: Verdict) -> list[str]:
    outcome, extent = verdict.outcome, verdict.result.provenance.get("extent_note")
    first, *rest = _leads(outcome) if isinstance(outcome, Standings) else _likenesses(outcome)
    return [first, *rest, verdict.places, *filter(None, [extent])]


def ranking_report(verdict: Verdict, title: str) -> str:
    result, outcome = verdict.result, verdict.outcome
    shared = {
        "summary": ranking_summary(verdict),
        "rows": result.table("ranking").records(),
        "pictures": _pictures(verdict),
    }
    if isinstance(outcome, Likeness):
        return render("intercomparison.html", result, title, **shared, charts=_heat_maps(outcome))
    largest = np.argsort(-outcome.sums[0, REFERENCE], kind="stable")
    shown, styles = np.sort(largest[:MOST_CLASSES]), list(outcome.classes.values())
    paired = outcome.order[:MOST_IN_PAIRS]
    return render(
        "ranking.html",
        result,
        title,
        **shared,
        metric=outcome.metric.key,
        short_title=_short_title,
        charts=_dot_charts(outcome, result.table("ranking").records()),
        classes=[styles[index] for index in shown],
        hidden_classes=largest.size - shown.size,
        by_class=_by_class(outcome, shown),
        pairs=[[_pair_cell(outcome, row, col) for col in paired] for row in paired],
    )


def _short_title(score: str) -> str:
    short = {"match": tr("Match"), "iou": tr("IoU"), "ncbm": tr("NCBM"), "mcc": tr("MCC")}
    return short.get(score) or measures()[score].title


def _leads(standings: Standings) -> list[str]:
    best, second, *others = standings.order
    lead, interval = standings.differences[best, second], standings.intervals[best, second]
    digits = _digits(lead, interval)
    facts = {
        "best": standings.names[best],
        "second": standings.names[second],
        "metric": _short_title(standings.metric.key),
        "score": figure(plain(standings.score[best]), digits),
        "lead": figure(plain(lead), digits),
        "interval": figure(plain(interval), digits),
    }
    if lead == 0:
        first = tr("“{best}” and “{second}” share the first place ({metric}: {score}).", **facts)
    elif np.isnan(interval):
        first = tr(
            "“{best}” scores highest ({metric}: {score}), but there is too little evidence to tell "
            "whether its lead over “{second}” is chance.",
            **facts,
        )
    elif lead > interval:
        first = tr(
            "“{best}” is best ({metric}: {score}), and its lead of {lead} ± {interval} over "
            "“{second}” is clear.",
            **facts,
        )
    else:
        first = tr(
            "“{best}” scores highest ({metric}: {score}), but its lead of {lead} ± {interval} over "
            "“{second}” could be chance.",
            **facts,
        )
    close = [f"“{standings.names[i]}”" for i in others if standings.is_clear[best, i] == 0]
    if len(close) > 3:
        return [first, tr("{count} other maps are not clearly behind it.", count=len(close))]
    rivals = tr("These others are not clearly behind it: {names}.", names=comma_list(close))
    return [first, rivals] if close else [first]


def _digits(*values: Any) -> int:
    """Enough decimals to show two figures of the largest value."""
    largest = np.nan_to_num(values).max()
    return int(np.clip(1 - np.floor(np.log10(largest)), 3, 8)) if largest > 0 else 3


def _likenesses(likeness: Likeness) -> list[str]:
    names, (first, *_, last) = likeness.names, likeness.order
    agree = tr(
        "The {count} maps give the same class in {share} of the area that all cover.",
        count=len(names),
        share=percent(likeness.scores()["share_unanimous"]),
    )
    typical = tr(
        "“{first}” is most like the others, and “{last}” least.",
        first=names[first],
        last=names[last],
    )
    differ = np.ptp(likeness.mean_match) > 1e-9
    return [
        agree,
        *[typical] * int(differ),
        tr("Without a reference, that does not tell which is right."),
    ]


def _dot_charts(standings: Standings, rows: list[dict[str, Any]]) -> list[DotChart]:
    names, title = [row["name"] for row in rows], measures()[standings.metric.key].title
    scores = [Estimate.around(row["score"], row["score_ci"]) for row in rows]
    behind = [
        Estimate.around(row["difference"] and -row["difference"], row["difference_ci"])
        for row in rows
    ]

    def axis(name: str, estimates: list[Estimate], lowest: float) -> Axis:
        ends = np.clip([x for each in estimates for x in each if x is not None] or [0], lowest, 1)
        return Axis.spanning(name, ends.min(), ends.max())

    return [
        DotChart(
            tr("Scores, with 95% intervals"),
            axis(title, scores, 0 if np.all(standings.score >= 0) else -1),
            names,
            [Dots("", colors.GREEN, scores)],
        ),
        DotChart(
            tr("Differences from the best, with 95% intervals"),
            axis(tr("Score minus the best map's"), behind, -2),
            names,
            [Dots("", colors.RED, behind)],
            (0, tr("As good")),
        ),
    ]


def _by_class(standings: Standings, shown: np.ndarray) -> list[list[Cell]]:
    scores = {
        name: each[standings.order][:, shown] for name, each in standings.class_scores().items()
    }
    highest = np.nan_to_num(scores["f1"]).max(axis=0)

    def cell(row: int, col: int) -> Cell:
        f1, precision, recall = (plain(scores[n][row, col]) for n in ("f1", "precision", "recall"))
        hint = tr(
            "Precision {precision}, recall {recall}",
            precision=figure(precision, 3),
            recall=figure(recall, 3),
        )
        return Cell(figure(f1, 3), hint, "same s4" if f1 and f1 == highest[col] else "")

    return [[cell(row, col) for col in range(shown.size)] for row in range(len(standings.names))]


def _pair_cell(standings: Standings, row: int, col: int) -> Cell:
    if row == col:
        return Cell("")
    difference, interval = standings.differences[row, col], standings.intervals[row, col]
    digits, is_clear = _digits(abs(difference), interval), standings.is_clear[row, col] == 1
    numbers = f"{figure(plain(difference), digits)} ± {figure(plain(interval), digits)}"
    style, sign = ("same s4", "+") if difference > 0 else ("s4", "\N{MINUS SIGN}")
    text = numbers if len(standings.names) <= MOST_WITH_NUMBERS else sign if is_clear else "·"
    hint = f"{standings.names[row]} \N{MINUS SIGN} {standings.names[col]}: {numbers}"
    return Cell(text, hint, style if is_clear else "")


def _heat_maps(likeness: Likeness) -> list[HeatMap]:
    order = likeness.order[:MOST_IN_PAIRS]
    numbers = [str(place + 1) for place in range(order.size)]
    names = [f"{number}. {likeness.names[index]}" for number, index in zip(numbers, order)]
    charts = []
    for title, values in (
        (tr("Match of every two maps"), likeness.matches),
        (tr("IoU of every two maps"), likeness.ious),
    ):
        values = np.where(np.eye(order.size), np.nan, values[np.ix_(order, order)])
        if np.isfinite(values).any():
            ramp = Ramp(min(np.floor(10 * np.nanmin(values)) / 10, 0.9))
            charts.append(HeatMap(title, values, numbers, names, ramp))
    return charts


def _pictures(verdict: Verdict) -> list[Picture]:
    votes, grid, right = verdict.votes, verdict.result.grid, isinstance(verdict.outcome, Standings)
    assert grid
    if isinstance(votes, Voting):
        counts, amounts = votes.count.thumbnail, votes.count.amounts
    else:
        counts, amounts = votes.thumbnail(), votes.amounts  # type: ignore[assignment]
    title = tr("How many maps are right") if right else tr("How many maps agree")
    pictures = [_count_picture(title, counts, grid, count_legend(amounts, votes.voters, right))]
    if right and votes.voters > 2:
        title, legend = (
            tr("Where all, some or none are right"),
            count_legend(amounts, votes.voters, right, 1),
        )
        pictures.insert(0, _count_picture(title, counts, grid, legend))
    if isinstance(votes, Voting) and not right:
        legend = with_shares(votes.swatches)
        pictures.insert(0, picture(tr("Consensus"), votes.consensus.thumbnail, grid, legend))
    return pictures


def _count_picture(title: str, counts: np.ndarray, grid: Grid, legend: Legend) -> Picture:
    """A picture colours just the first value of each swatch."""
    first = np.arange(256, dtype=np.uint8)
    for swatch in legend.swatches:
        first[swatch.value : swatch.value + swatch.values] = swatch.value
    return picture(title, first.take(counts), grid, legend)
