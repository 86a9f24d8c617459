"""The focal pyramid: agreement in moving windows of growing size."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..align.pair import Pair
from ..classes.selection import ClassList
from ..classes.styles import Ramp
from ..core.runner import Runner
from ..focal.equilibrium import equilibrium
from ..focal.pyramid import PyramidSettings, build_levels, levels_table, subjects_of
from ..focal.slices import Slices, raster_name
from ..focal.summed_area import BlockStore
from ..io.paths import FilePath
from ..meaning.meaning import Purpose
from ..output.outputs import Outputs
from ..output.scratch import scratch_folder
from ..pipeline.checks import comparison_result
from ..pipeline.comparison import Comparison
from ..pipeline.result import Result
from ..report.pyramid import pyramid_report


def focal_pyramid(
    pair: Pair,
    settings: PyramidSettings = PyramidSettings(),
    *,
    present: ClassList = "",
    rasters: Mapping[str, FilePath | None] | None = None,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Score two maps in moving windows of growing size.

    Parameters
    ----------
    pair : The two maps, and how to read them.
    settings : The window sizes, the metrics, and which windows count.
    present : The classes that mean present. Where none is named or plain, each is scored alone.
    rasters : Where to write the slices of "precision", "recall", "f1" or "match", by that name.
    report : Where to write the report.
    title : The report's heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The table "levels", with the mean and standard deviation of each metric at each size,
        and the score "equilibrium": the size from which the means stay put, or `None`.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"))
    >>> settings = PyramidSettings(windows=[3, 5, 11], slices=[5], metrics=["f1"])
    >>> result = focal_pyramid(pair, settings, present=[1, 2], rasters={"f1": "f1.tif"})
    >>> [(row["window"], row["mean"]) for row in result.table("levels").records()]
    """
    mapped = {metric: path for metric, path in (rasters or {}).items() if path}
    settings.check(mapped)
    paths = {raster_name(metric): path for metric, path in mapped.items()}
    with (
        Outputs(pair.sources, runner, paths, {"report": report}) as outputs,
        Comparison.of(pair, Purpose.PRESENCE, present) as comparison,
    ):
        grid, cell_metres = comparison.grid, math.sqrt(comparison.frame.areas.typical)
        windows, sizes = settings.sizes(grid.window)
        outputs.require_space(grid, "float32", len(sizes))
        with scratch_folder(runner.temp_folder) as folder:
            store = BlockStore(folder, grid, max(windows + sizes))
            counts = comparison.count(runner.part(0, 0.1), store)
            subjects = subjects_of(counts, settings, mapped)
            possible = [each for subject in subjects for each in subject.slices(sizes)]
            pictured = settings.metrics if report else ()
            slices = Slices(possible, pictured, grid, cell_metres, outputs, runner)
            series = build_levels(subjects, store, counts, settings, slices, runner.part(0.1, 1))

        result = comparison_result(
            counts,
            {"equilibrium": equilibrium(series, settings.tolerance, min(grid.window.shape))},
            {"levels": levels_table(series, cell_metres)},
            dict.fromkeys(paths, Ramp()),
            vars(settings),
        )
        outputs.text(
            "report",
            lambda: pyramid_report(
                result, series, slices.pictures, grid, cell_metres, title, runner.part(1, 1)
            ),
        )
        outputs.finish(result.styles)
    return result
