"""The accuracy of a map, and the areas of its classes, from sample points."""

from __future__ import annotations

from collections import Counter

from ..align.frame import Frame
from ..align.grid_choice import choose_grid
from ..align.layers import open_layer
from ..align.pair import Legends, MapSettings
from ..classes.scheme import FeatureScheme, LayerKind, check_class_count
from ..classes.selection import ClassList
from ..classes.values import Entry, Gap, is_class
from ..core.errors import InvalidSetting, NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.point_source import Points
from ..io.polygon_source import Polygons
from ..io.source import Source
from ..meaning.decision import decide
from ..meaning.evidence import inside
from ..meaning.meaning import Purpose
from ..metrics.crosstab import Crosstab
from ..output.outputs import Outputs
from ..pipeline.block_pass import Stack
from ..pipeline.checks import grid_notes, idle_rows, unlisted_note
from ..pipeline.comparison import reading_of
from ..pipeline.provenance import provenance
from ..pipeline.reducers import PolygonNotes, census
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
    nodata: ClassList = "",
    legends: Legends = Legends.BY_NAME,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """Area-adjusted accuracy with 95% intervals, and the tables "matrix" and "classes".

    The estimates hold for a random sample, or one that is stratified by the map's classes.
    """
    with Outputs([predicted, points, area], runner, texts={"report": report}) as outputs:
        settings = MapSettings(area, operations=operations or {}, nodata=nodata, legends=legends)
        reading = reading_of(settings, Purpose.CLASSES)
        truth = FeatureScheme(
            points.name,
            LayerKind.POINTS,
            points.class_styles,
            points.values,
            table=points.classes,
            nodata=reading.nodata,
        )
        check_class_count(truth.entries, points.name)
        layer = open_layer(predicted, reading.nodata)
        unbounded = not layer.grid and is_class(layer.scheme.empty)
        frame = Frame(choose_grid([layer], settings, unbounded), area)

        visits, polygons = PointValues(points, frame.target), PolygonNotes()
        split = 1 if layer.grid else 0.5
        with Stack.of_one(frame, layer.on(frame.target)) as stack:
            mapped = census(stack, runner.part(0, split), visits, polygons)
        if not layer.grid:
            visits.refine(0, layer, runner.part(split, 1))
        pairs = list(zip((truth.entries[code] for code in truth.codes[:-1]), visits.entries[0]))
        on_map = Crosstab.of_pairs(pair for pair in pairs if pair[1] is not Gap.OUTSIDE)
        meaning = decide([truth, layer.scheme], reading, [on_map], {1: inside(mapped).totals(0)})
        on_ground, on_layer = meaning.recodes
        counts = Counter((on_layer(entry), on_ground(true)) for true, entry in pairs)
        warnings = [_bounds_taken(layer.name, counts)] if unbounded and not area else []
        used, left_out = _usable(counts, points.name, layer.name)

        classes = mapped.renamed(on_layer, on_layer)
        sample = Sample.of(used, classes, frame.areas.typical, meaning.class_styles)
        result = Result(
            {**sample.scores(), **left_out},
            {"matrix": sample.pair_table, "classes": sample.scores_by_class},
            warnings=[*warnings, *idle_rows([truth, layer.scheme]), *sample.warnings()],
            notes=[
                *meaning.notes,
                *grid_notes(frame),
                *polygons.notes(),
                *unlisted_note(layer.name, mapped.totals(0)),
                *unlisted_note(points.name, truth.counts()),
            ],
            grid=frame.grid,
            provenance=provenance(frame, {"predicted": predicted, "points": points, "area": area}),
        )
        outputs.text("report", lambda: points_report(result, sample, title))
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
