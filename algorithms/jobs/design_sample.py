"""A random sample of a map's cells, as points to label."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..align.frame import Frame
from ..align.grid_choice import choose_grid
from ..align.layers import open_layer
from ..align.maps import Layer
from ..align.pair import MapSettings
from ..classes.selection import ClassList
from ..classes.styles import complete_styles
from ..classes.values import Class, ClassStyle, Gap, in_order, is_class, without_mark
from ..core.errors import AmbiguousEmpty, Answer, NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..io.crs import Operations
from ..io.polygon_source import Polygons
from ..io.source import Source
from ..meaning.decision import decide
from ..meaning.fill_rules import USUAL_FILLS
from ..meaning.meaning import Purpose
from ..metrics.crosstab import Crosstab
from ..pipeline.block_pass import Stack
from ..pipeline.checks import grid_notes, idle_rows, unlisted_note
from ..pipeline.comparison import reading_of
from ..pipeline.provenance import provenance
from ..pipeline.reducers import PolygonNotes
from ..pipeline.result import Result
from ..sampling.allocation import Design, Plan, SampleSettings, plan_sample
from ..sampling.census import Sizes
from ..sampling.designed_points import designed_points, labelling_style, plan_table
from ..sampling.draw import StripCensus, draw
from ..sampling.estimators import Z_95
from ..sampling.sample_fields import WHOLE_MAP

# A class with fewer points than this gets estimates too rough to use.
_FEW_POINTS = 10


def design_sample(
    predicted: Source,
    settings: SampleSettings = SampleSettings(),
    *,
    area: Polygons | None = None,
    exclude: Source | None = None,
    operations: Operations | None = None,
    nodata: ClassList = "",
    runner: Runner = Runner(),
) -> Result:
    """Work out the size of a sample, share it among the map's classes, and draw its points.

    The points carry their strata, so once they are labelled, `point_accuracy` can judge any map.

    Parameters
    ----------
    predicted : The map whose classes are the strata.
    settings : The design, size, allocation and seed.
    area, exclude, operations, nodata : As in `MapSettings`.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The scores "count" and "expected_se". The table "output" has the points, at cell
        centres and in random order, and "strata" has the sizes, allocation and expected errors.

    Examples
    --------
    >>> result = design_sample(Raster("map.tif"), SampleSettings(size=500, minimum=30))
    >>> result.table("strata").records()
    """
    where = MapSettings(area, exclude, operations=operations or {}, nodata=nodata)
    reading = reading_of(where, Purpose.COVERAGE)
    layer = open_layer(predicted, reading.nodata)
    unbounded = not layer.grid and is_class(layer.scheme.empty)
    target = choose_grid([layer], where, unbounded)
    frame, census, polygons = Frame(target, area, exclude), StripCensus(), PolygonNotes()
    with Stack.of_one(frame, layer.on(target)) as stack:
        stack.run(runner.part(0, 0.6), census, polygons)
        found = census.sizes()
        classes = found.grouped(without_mark, _classes_of(layer, found))
        counts = Crosstab(tuple(found.entries), (Gap.UNKNOWN,), found.cells[:, None])
        meaning = decide([layer.scheme], reading, [counts])
        styles = complete_styles(classes.entries, meaning.class_styles)

        sizes, labels = classes, [style.label for style in styles.values()]
        accuracies = settings.accuracies(labels, layer.name)
        strata = {cls: index for index, cls in enumerate(classes.entries)}
        if settings.design is Design.SIMPLE:
            sizes, labels = classes.grouped(lambda _: WHOLE_MAP, [WHOLE_MAP]), [WHOLE_MAP]
            accuracies, strata = np.array([classes.shares @ accuracies]), dict.fromkeys(strata, 0)
        plan = plan_sample(sizes, accuracies, settings, layer.name)
        drawn = draw(stack, census, strata, plan.points, settings.seed, runner.part(0.6, 1))

    warnings = [
        *plan.warnings,
        *_few_points(plan, classes, styles),
        *_likely_fill(layer, styles),
        *idle_rows([layer.scheme]),
    ]
    if unbounded and not area:
        warnings.append(
            tr(
                "The gaps of “{layer}” are a class, and were sampled within the bounds of its "
                "polygons. To sample all that was mapped, give the study area.",
                layer=layer.name,
            )
        )
    return Result(
        {"count": plan.points.sum(), "expected_se": plan.overall_error},
        {
            "output": designed_points(drawn, plan, labels, frame.grid),
            "strata": plan_table(plan, labels),
        },
        {"output": labelling_style(styles)},
        warnings,
        [
            *_plan_notes(plan, labels),
            *grid_notes(frame),
            *polygons.notes(),
            *unlisted_note(layer.name, counts.totals(0)),
        ],
        frame.grid,
        provenance(
            frame,
            {"predicted": predicted, "area": area, "exclude": exclude},
            {**vars(settings), "nodata": reading.nodata or None},
        ),
    )


def _classes_of(layer: Layer, found: Sizes) -> list[Class]:
    classes = in_order(map(without_mark, filter(is_class, found.entries)))
    if not classes:
        raise NothingToScore(
            tr(
                "“{layer}” has no cell with a class to draw from. Check its nodata value, the "
                "study area and what is excluded.",
                layer=layer.name,
            )
        )
    # A flood that is saved as 1 and nodata would get no point where it missed the water.
    if layer.grid and len(classes) == 1 and classes != [0] and Gap.EMPTY in found.entries:
        raise AmbiguousEmpty(
            tr(
                "“{layer}” has one class and empty cells, which could mean absent, and so need "
                "points too, or unknown.",
                layer=layer.name,
            ),
            "PREDICTED_EMPTY",
            [
                Answer(tr("They are absent"), {"PREDICTED_EMPTY": "0"}),
                Answer(tr("They are unknown"), {"PREDICTED_EMPTY": "unknown"}),
            ],
            tr(
                "Under the advanced parameters, give its class of empty cells: 0 for absent, or "
                "the word unknown."
            ),
        )
    return classes


def _few_points(plan: Plan, classes: Sizes, styles: Mapping[Class, ClassStyle]) -> Iterator[str]:
    is_simple = plan.points.size < len(styles)
    expected = plan.points * classes.shares if is_simple else plan.points
    few = expected < np.minimum(_FEW_POINTS, classes.cells)
    if few.any():
        yield tr(
            "These classes can expect under {few} points, too few to judge them: {classes}. A "
            "stratified sample with a higher minimum gives them more.",
            few=_FEW_POINTS,
            classes=comma_list(
                style.label for style, is_few in zip(styles.values(), few) if is_few
            ),
        )


def _likely_fill(layer: Layer, styles: Mapping[Class, ClassStyle]) -> Iterator[str]:
    """One map cannot show whether 0 or 255 is a class. Labelling such points only wastes time."""
    unnamed = [cls for cls, style in styles.items() if style.label == str(cls)]
    fills = [cls for cls in unnamed if cls in USUAL_FILLS and cls != layer.scheme.empty]
    if fills and len(styles) > 2:
        yield tr(
            "“{layer}” has {values}, which was sampled as a class. If it only fills what is not "
            "mapped, give it as a nodata value under the advanced parameters, and draw again.",
            layer=layer.name,
            values=comma_list(fills),
        )


def _plan_notes(plan: Plan, labels: Sequence[str]) -> Iterator[str]:
    yield tr(
        "Points by stratum: {strata}.",
        strata=comma_list(f"{label}: {count:,}" for label, count in zip(labels, plan.points)),
    )
    if plan.overall_error > 0:
        yield tr(
            "If the map is as accurate as expected, its accuracy will be known to ± {interval:.3f} "
            "at 95% confidence.",
            interval=Z_95 * plan.overall_error,
        )
