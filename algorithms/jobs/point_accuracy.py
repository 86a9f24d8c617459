"""The accuracy of a map, and the areas of its classes, from sample points."""

from __future__ import annotations

from ..align.pair import Legends, MapSettings
from ..classes.selection import ClassList
from ..core.runner import Runner
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.point_source import Points
from ..io.polygon_source import Polygons
from ..io.source import Source
from ..output.outputs import Outputs
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..report.points import points_report
from ..sampling.accuracy import Accuracy
from ..sampling.marked_points import marked_points, outcome_style
from ..sampling.reading import read_sample


def point_accuracy(
    predicted: Source,
    points: Points,
    *,
    strata: Source | None = None,
    area: Polygons | None = None,
    exclude: Source | None = None,
    operations: Operations | None = None,
    nodata: ClassList = "",
    legends: Legends = Legends.BY_NAME,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Estimate a map's accuracy and the true areas of its classes, with 95% intervals.

    The estimators are those of Stehman (2014), which hold for any strata.

    Parameters
    ----------
    predicted : The map to judge.
    points : The sample, with the true class of each point that has been labelled.
    strata : The raster or polygons on which the sample was stratified. Without it, the strata are
        those that the points carry, or the map's values before its class table, or its classes.
    area, exclude, operations, nodata, legends : As in `MapSettings`.
    report : Where to write the HTML report.
    title : Replaces the report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The scores "accuracy", "accuracy_ci", "accuracy_unweighted" and "kappa", and the counts
        of points. The tables are "matrix", "classes", "strata", and "output", which has the points.

    Examples
    --------
    >>> result = point_accuracy(Raster("map.tif"), read_points("sample.gpkg"))
    >>> result.scores["accuracy"], result.scores["accuracy_ci"]
    """
    layers = {
        "predicted": predicted,
        "points": points,
        "strata": strata,
        "area": area,
        "exclude": exclude,
    }
    with Outputs(layers.values(), runner, texts={"report": report}) as outputs:
        settings = MapSettings(
            area, exclude, operations=operations or {}, nodata=nodata, legends=legends
        )
        sample = read_sample(points, [predicted], settings, runner, strata=strata)
        accuracy = Accuracy(sample)
        result = Result(
            {**accuracy.scores(), **sample.visits.counts()},
            {
                "matrix": accuracy.pair_table(),
                "classes": accuracy.scores_by_class(),
                "strata": sample.strata_table(),
                "output": marked_points(sample),
            },
            {"output": outcome_style()},
            warnings=[*accuracy.warnings(), *sample.warnings],
            notes=sample.notes,
            grid=sample.frame.grid,
            provenance=provenance(sample.frame, layers),
        )
        outputs.text("report", lambda: points_report(result, accuracy, title))
        outputs.finish({})
    return result
