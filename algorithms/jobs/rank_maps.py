"""Several maps scored on the same cells: which is best, and whether its lead is clear."""

from __future__ import annotations

from collections.abc import Sequence

from ..align.pair import MapSettings
from ..classes.selection import ClassList
from ..core.runner import Runner
from ..core.text import as_list_text
from ..io.paths import FilePath
from ..io.point_source import Points
from ..io.source import Source
from ..output.outputs import Outputs
from ..pipeline.result import Result
from ..ranking.by_maps import against_map, among_themselves
from ..ranking.by_points import against_points
from ..ranking.candidates import candidates_of
from ..ranking.contest import Contest
from ..ranking.metric import RankMetric
from ..report.ranking import ranking_report, ranking_summary
from ..report.result_json import result_json


def rank_maps(
    candidates: Sequence[Source],
    reference: Source | Points | None = None,
    *,
    each_band: bool = False,
    strata: Source | None = None,
    settings: MapSettings | None = None,
    present: ClassList = "",
    metric: RankMetric = RankMetric.AUTOMATIC,
    output: FilePath | None = None,
    output_consensus: FilePath | None = None,
    report: FilePath | None = None,
    json: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Rank maps on the cells that all cover, with a 95% interval for every difference.

    Without a reference, the maps are compared with each other.

    Parameters
    ----------
    candidates : From 2 to 250 maps, each with its own grid, CRS and class table.
    reference : A map, a labelled sample, or none.
    each_band : Make a candidate of every band of each raster.
    strata : For a sample, as in `point_accuracy`.
    settings : The study area, the grid and how classes are read.
    present : The classes that mean present, such as [1, 2] or "90-95".
    metric : The score by which to rank.
    output : Where to write how many candidates are right or, without a reference map, agree.
    output_consensus : Where to write the candidates' commonest class.
    report, json : Where to write the report, as HTML and as JSON.
    title : The report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The names "best" and "runner_up", and the lead as "difference" and "difference_ci".
        The tables are "ranking" and "pairs", with a reference "classes", and with a sample
        "output_points".

    Examples
    --------
    >>> runs = [Raster("forest.tif"), Raster("boosted.tif"), Raster("network.tif")]
    >>> rank_maps(runs, Raster("survey.tif")).table("ranking").records()
    """
    settings, present, metric = settings or MapSettings(), as_list_text(present), RankMetric(metric)
    if metric is RankMetric.AUTOMATIC:
        metric = RankMetric.IOU if present else RankMetric.MATCH
    maps = candidates_of(candidates, each_band)
    with Outputs(
        [*candidates, reference, strata, settings.area, settings.exclude],
        runner,
        {"output": output, "output_consensus": output_consensus},
        {"report": report, "json": json},
    ) as outputs:
        contest = Contest(maps, settings, present, metric, outputs)
        if isinstance(reference, Points):
            verdict = against_points(contest, reference, strata, runner)
        elif reference:
            verdict = against_map(contest, reference, runner)
        else:
            verdict = among_themselves(contest, runner)
        outputs.text("json", lambda: result_json(verdict.result, ranking_summary(verdict)))
        outputs.text("report", lambda: ranking_report(verdict, title))
        outputs.finish(verdict.result.styles)
    return verdict.result
