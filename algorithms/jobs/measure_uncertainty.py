"""The uncertainty of a classification, from its probabilities alone or against a reference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..align.frame import Frame
from ..align.grid_choice import no_overlap
from ..align.layers import open_layer
from ..align.pair import Legends
from ..align.target import Target
from ..classes.patterns import Range
from ..classes.selection import ClassList, Selection, parse_classes
from ..classes.styles import Ramp, Style, Swatch, complete_styles
from ..classes.values import Class, ClassStyles, combine_styles
from ..core import colors
from ..core.errors import NothingToScore
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table, class_type
from ..core.text import as_list_text
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..io.source import Source
from ..meaning.fill_rules import USUAL_FILLS
from ..meaning.meaning import Meaning, Reading, Recode
from ..metrics.scores import ratio
from ..metrics.surfaces import with_shares
from ..output.outputs import Outputs
from ..pipeline.block_pass import Reducer, Stack, Task
from ..pipeline.checks import idle_rows
from ..pipeline.provenance import provenance
from ..pipeline.reducers import CrossTabulation, Painter
from ..pipeline.result import Result
from ..report.uncertainty import PICTURED, uncertainty_report
from ..uncertainty.likeliest import (
    LikeliestMap,
    Pictures,
    ScoreSums,
    draw_classes,
    draw_entropy,
    draw_scores,
)
from ..uncertainty.probabilities import Probabilities
from ..uncertainty.reference import BandPairing, band_scheme
from ..uncertainty.scores import Fit

_LINE = ("slope", "intercept", "r2")


def measure_uncertainty(
    probabilities: Raster,
    *,
    reference: Source | None = None,
    area: Polygons | None = None,
    bands: ClassList = "",
    classes: Sequence[Class] = (),
    certain: float | None = None,
    nodata: ClassList = "",
    legends: Legends = Legends.BY_NAME,
    operations: Operations | None = None,
    output: FilePath | None = None,
    output_entropy: FilePath | None = None,
    output_class: FilePath | None = None,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """How unsure a classifier is, by the quadratic score 1 - Σp², and whether that foretells error.

    Parameters
    ----------
    probabilities : A band for each class, or one band for a class against the rest, on any scale.
    reference : A map against which the most likely class is marked.
    area : The study area. Only cells whose centre is inside count.
    bands : Those that hold probabilities. Without it, all but any that their sums rule out.
    classes : The class of each of those bands. Without it, the bands' names or numbers.
    certain : What a probability of 1 is stored as in a single band.
    nodata : Values that are empty. Beside a reference, only negative numbers and usual fills such
        as 255 are so in the probabilities too.
    legends : Whether the reference's classes find their bands by name or by code.
    operations : PROJ pipelines by source and target CRS.
    output, output_entropy, output_class : Where to write each cell's quadratic score, its entropy
        and its most likely class.
    report, title : Where to write the report, and its heading.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The mean quadratic score "mqs" and the table "classes". With a reference, also the
        table "bins" of accuracy against the score, and their line's "slope", "intercept" and "r2".

    Examples
    --------
    >>> measure_uncertainty(Raster("probabilities.tif"), output="doubt.tif").scores["mqs"]
    """
    rasters = {"output": output, "output_entropy": output_entropy, "output_class": output_class}
    reading = Reading(nodata=as_list_text(nodata), by_code=legends == Legends.BY_CODE)
    with Outputs([probabilities, reference, area], runner, rasters, {"report": report}) as outputs:
        file = outputs.enter_context(RasterFile(probabilities))
        planes = Probabilities(
            file,
            runner.part(0, 0.1),
            bands=as_list_text(bands),
            classes=classes,
            certain=certain,
            nodata=_empty_ranges(reading.nodata, beside_reference=reference is not None),
        )
        frame = Frame.over(Target(file.grid, planes.name, operations or {}), area)
        runner = replace(
            runner.part(0.1, 1), block=file.block_for(1 + file.bands, runner, frame.grid)
        )

        codes = _stored_codes(planes.classes)
        tasks: dict[str, Task] = dict(
            zip(rasters, (draw_scores, draw_entropy, partial(draw_classes, codes)))
        )
        fills = {**dict.fromkeys(rasters, np.float32("nan")), "output_class": codes[-1]}
        sums = ScoreSums(len(planes.classes), by_presence=planes.is_single)
        pictures = Pictures({name: tasks[name] for name in PICTURED if report}, fills)
        drawing: list[Reducer] = [
            Painter(outputs, name, tasks[name], fill.dtype, fill.item())
            for name, fill in fills.items()
            if name in outputs
        ]
        drawing += [pictures] if report else []
        if reference:
            result = _marked(planes, frame, reference, reading, sums, drawing, runner)
        else:
            scheme = band_scheme(planes, planes.classes)
            alone = LikeliestMap(planes, frame.grid, scheme, planes.classes)
            Stack(frame, [alone], Meaning((Recode(),)), alone.most_classes).run(
                runner, sums, *drawing
            )
            result = _result(planes, sums, {})

        inputs = {"probabilities": probabilities, "reference": reference, "area": area}
        settings = {
            "bands": planes.bands,
            "classes": planes.classes,
            "certain": planes.certain,
            "nodata": reading.nodata or None,
            "legends": Legends(legends).name.lower(),
        }
        result = replace(result, grid=frame.grid, provenance=provenance(frame, inputs, settings))
        outputs.text("report", lambda: uncertainty_report(result, pictures.maps, frame.grid, title))
        outputs.finish(result.styles)
    return result


def _empty_ranges(nodata: str, beside_reference: bool) -> list[Range]:
    """A class of the reference that is left out, such as 3, must not take 3% along."""
    ranges = Selection(parse_classes(nodata, ())).ranges()
    return [
        span
        for span in ranges
        if not beside_reference or span.high < 0 or (span.low >= 255 and span.low in USUAL_FILLS)
    ]


def _marked(
    bands: Probabilities,
    frame: Frame,
    reference: Source,
    reading: Reading,
    sums: ScoreSums,
    drawing: Sequence[Reducer],
    runner: Runner,
) -> Result:
    """The pass with a reference, whose counts also settle what its classes mean."""
    layer = open_layer(reference, reading.nodata)
    pairing, counting = BandPairing(layer.scheme, bands, reading), CrossTabulation()
    likeliest = LikeliestMap(bands, frame.grid, pairing.schemes[1], pairing.entries)
    maps = [layer.on(frame.target), likeliest]
    with Stack(frame, maps, pairing.first_guess(), likeliest.most_classes) as stack:
        if not maps[0].reaches_grid:
            raise no_overlap(bands.name, layer.name)
        stack.run(runner, counting, sums, *drawing)
        _check_cells(bands, sums)
        meaning, warnings = pairing.decide(counting.crosstabs[0])
        if not meaning.reads_cells_as(stack.meaning):
            replace(stack, meaning=meaning).run(runner.part(1, 1), sums)
    if not sums.bins.any():
        raise NothingToScore(
            tr(
                "“{reference}” has no class wherever “{layer}” has probabilities. Check its nodata "
                "value and class table, and the study area.",
                reference=layer.name,
                layer=bands.name,
            )
        )
    shared = {
        cls: meaning.class_styles[paired]
        for cls, paired in zip(bands.classes, map(meaning.recodes[1], pairing.entries))
        if paired in meaning.class_styles and (bands.is_single or not meaning.is_reduced)
    }
    result, fit = _result(bands, sums, shared), Fit.of(sums.bins)
    bins = partial(Table.of, {"mqs": fit.mqs, "accuracy": fit.accuracy, "cells": fit.cells})
    return replace(
        result,
        scores={**result.scores, **dict(zip(_LINE, fit.line))},
        tables={**result.tables, "bins": bins},
        warnings=[*result.warnings, *warnings, *idle_rows([layer.scheme])],
        notes=[*result.notes, *layer.scheme.notes, *meaning.notes],
    )


def _stored_codes(classes: list[Any]) -> np.ndarray:
    """The value of each class in the raster, and last that of nodata. Texts get band numbers."""
    fit = all(isinstance(cls, int) and abs(cls) < 2**31 - 1 for cls in classes)
    codes = classes if fit else list(range(1, len(classes) + 1))
    dtype = np.uint8 if min(codes) >= 0 and max(codes) < 255 else np.int32
    return np.array([*codes, np.iinfo(dtype).max], dtype)


def _check_cells(bands: Probabilities, sums: ScoreSums) -> None:
    if not sums.by_class.any():
        raise NothingToScore(
            tr(
                "There is no cell to score: “{layer}” is empty or 0 throughout. Check its nodata "
                "value and the study area.",
                layer=bands.name,
            )
        )


def _result(bands: Probabilities, sums: ScoreSums, shared: ClassStyles) -> Result:
    """All but the fitted line. `shared` has the styles that a reference lends to the classes."""
    _check_cells(bands, sums)
    cells, scores, checked, correct = sums.by_class
    class_styles = complete_styles(bands.classes, combine_styles(shared, bands.class_styles))
    columns = {
        "class": (class_type(bands.classes), bands.classes),
        "label": (str, [style.label for style in class_styles.values()]),
        "cells": cells.astype(np.int64),
        "percent": 100 * cells / cells.sum(),
        "mqs": ratio(scores, cells),
        "accuracy": ratio(correct, checked),
    }
    swatches = [
        Swatch(code, *style)
        for code, style in zip(_stored_codes(bands.classes).tolist(), class_styles.values())
    ]
    styles: dict[str, Style] = {
        "output": Ramp(0, 1 - 1 / cells.size, colors.MAGNITUDE_RAMP),
        "output_entropy": Ramp(0, 1, colors.MAGNITUDE_RAMP),
        "output_class": with_shares(list(zip(swatches, cells))),
    }
    warning = tr(
        "“{layer}”: {count:,} cells hold more than certainty, which is {certain:g}, and are "
        "left out.",
        layer=bands.name,
        count=sums.strays,
        certain=bands.certain or 0,
    )
    return Result(
        {"mqs": scores.sum() / cells.sum(), **dict.fromkeys(_LINE)},
        {"classes": partial(Table.of, columns)},
        styles,
        [warning] if sums.strays else [],
        [*bands.notes()],
    )
