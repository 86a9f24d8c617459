"""The accuracy of a map, and the areas of its classes, from sample points."""

from __future__ import annotations

from collections import Counter

from ..align.frame import Frame
from ..align.grid_choice import comparison_grid
from ..align.maps import Features, PolygonMap, open_map
from ..align.pair import Pair
from ..classes.values import Entry, Gap, is_class
from ..core.errors import InvalidSetting, NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.point_source import Points
from ..io.polygon_source import Polygons
from ..io.source import Source
from ..output.outputs import Outputs
from ..pipeline.block_pass import Stack, check_classes, tabulate
from ..pipeline.checks import grid_notes, unlisted_note
from ..pipeline.comparison import Settle, class_looks, shared_names
from ..pipeline.provenance import record
from ..pipeline.result import Result
from ..report.points import points_report
from ..sampling.point_values import PointValues
from ..sampling.sample import Sample


def point_accuracy(
    predicted: Source,
    points: Points,
    *,
    area: Polygons | None = None,
    operations: Operations | None = None,
    report: FilePath | None = None,
    runner: Runner = Runner(),
) -> Result:
    """Area-adjusted accuracy with 95% intervals, and the tables "matrix" and "classes".

    The estimates hold for a random sample, or one that is stratified by the map's classes.
    """
    with Outputs([predicted, points, area], runner, texts={"report": report}) as outputs:
        truth, layer = Features(points, points.values), open_map(predicted)
        check_classes(truth.entries, truth)
        settle = Settle(shared_names(truth, layer))
        alone = Pair(predicted, predicted, area, operations=operations or {})
        frame = Frame(*comparison_grid(alone, layer, layer), alone.operations, area)
        frame.lay(layer)

        visits, split = PointValues(points, frame), 0.5 if isinstance(layer, PolygonMap) else 1
        with Stack(frame, (layer,)) as stack:
            census, notes = tabulate(stack, runner.part(0, split), visits.rider)
        if isinstance(layer, PolygonMap):
            visits.refine(layer, runner.part(split, 1))
        found = (truth.entries[code] for code in truth.codes)
        counts = Counter(zip(map(settle, visits.entries.values()), map(settle, found)))
        unbounded = isinstance(layer, PolygonMap) and is_class(layer.empty) and not area
        warnings = [_bounds_taken(layer.name, counts)] if unbounded else []
        used, left_out = _usable(counts, points.name, layer.name)

        class_styles = class_looks([layer, truth], settle.aliases, {})
        sample = Sample.of(used, census.renamed(settle, settle), frame.areas.typical, class_styles)
        notes += unlisted_note(layer.name, census.totals(0)) + unlisted_note(
            points.name, truth.counts()
        )
        result = Result(
            {**sample.scores(), **left_out},
            {"matrix": sample.pair_table, "classes": sample.scores_by_class},
            warnings=[*warnings, *sample.warnings()],
            notes=[*grid_notes(frame), *notes],
        )
        inputs = {"predicted": predicted, "points": points, "area": area}
        outputs.text("report", lambda: points_report(result, sample, record(frame, inputs, {})))
        outputs.finish({})
    return result


def _bounds_taken(layer: str, counts: dict[tuple[Entry, Entry], int]) -> str:
    """Gaps that are a class have no edge, and points beyond the polygons show it is elsewhere."""
    problem = tr(
        "The gaps of “{layer}” are a class, and its area depends on where the map ends.",
        layer=layer,
    )
    remedy = tr("Give the study area from which the points were drawn.")
    if any(mapped is Gap.OUTSIDE for mapped, _ in counts):
        raise InvalidSetting(f"{problem} {tr('Some points lie beyond its bounds.')} {remedy}")
    return f"{problem} {tr('The bounds of its polygons were taken.')} {remedy}"


def _usable(
    counts: dict[tuple[Entry, Entry], int], points: str, layer: str
) -> tuple[dict[tuple[Entry, Entry], int], dict[str, int]]:
    """The counts by mapped and true class that can be scored, and the rest by their reason."""
    used: dict[tuple[Entry, Entry], int] = {}
    left_out = dict.fromkeys(("points_off_map", "points_on_nodata", "points_without_class"), 0)
    for (mapped, true), count in counts.items():
        if mapped is Gap.OUTSIDE:
            left_out["points_off_map"] += count
        elif not is_class(mapped):
            left_out["points_on_nodata"] += count
        elif not is_class(true):
            left_out["points_without_class"] += count
        else:
            used[mapped, true] = count
    if not used:
        raise NothingToScore(
            tr(
                "No point of “{points}” can be scored on “{layer}”: {points_off_map:,} are off "
                "the map, {points_on_nodata:,} on nodata and {points_without_class:,} without a "
                "class. Check the CRSs and the class field.",
                points=points,
                layer=layer,
                **left_out,
            )
        )
    return used, left_out
