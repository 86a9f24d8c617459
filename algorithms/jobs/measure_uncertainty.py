"""The uncertainty of a classification, from its probabilities alone or against a reference."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..align.frame import Frame
from ..align.target import Target
from ..classes.scheme import check_class_count
from ..classes.styles import Ramp, Style, Swatch, complete_styles
from ..classes.values import Class, combine_styles
from ..core import colors
from ..core.counting import highest_plane, look_up, tally
from ..core.errors import NothingToScore
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.table import Table, class_type
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.source import Source
from ..metrics.scores import ratio
from ..metrics.surfaces import with_shares
from ..output.outputs import Outputs
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..pipeline.thumbnail import Sampler
from ..report.uncertainty import PICTURED, uncertainty_report
from ..uncertainty.probabilities import Probabilities
from ..uncertainty.reference import Marking, ReferenceCheck
from ..uncertainty.scores import Fit, entropy, quadratic_score


class Found(NamedTuple):
    """What a block adds. `by_class` has the cells and their scores, by most likely class."""

    by_class: np.ndarray
    marking: Marking | None
    maps: dict[str, np.ndarray]


def measure_uncertainty(
    probabilities: Raster,
    *,
    reference: Source | None = None,
    area: Polygons | None = None,
    classes: Sequence[Class] = (),
    certain: float | None = None,
    operations: Operations | None = None,
    output: FilePath | None = None,
    output_entropy: FilePath | None = None,
    output_class: FilePath | None = None,
    report: FilePath | None = None,
    title: str = "",
    runner: Runner = Runner(),
) -> Result:
    """The mean quadratic score, the table "classes" and, with a reference, the table "bins".

    `classes` lists the class of each band. `certain` is what 1 is stored as in a single band.
    """
    rasters = {"output": output, "output_entropy": output_entropy, "output_class": output_class}
    with Outputs([probabilities, reference, area], runner, rasters, {"report": report}) as outputs:
        bands = Probabilities(probabilities, classes, certain, runner.part(0, 0.1))
        file = outputs.enter_context(bands.file)
        frame = Frame.over(Target(file.grid, bands.name, operations or {}), area)
        key = (
            outputs.enter_context(closing(ReferenceCheck(reference, bands, frame)))
            if reference
            else None
        )

        grid, codes = frame.grid, _stored_codes(bands.classes)
        block, sampler = file.block_for(1 + file.bands, runner, grid), Sampler(grid)
        storage = {
            **dict.fromkeys(rasters, ("float32", np.nan)),
            "output_class": (codes.dtype, codes[-1]),
        }
        writers = {
            name: outputs.raster(name, grid, block, *storage[name])
            for name in rasters
            if name in outputs
        }
        pictures = {name: sampler.blank(*storage[name][::-1]) for name in PICTURED if report}

        by_class, marking = np.zeros((2, len(bands.classes))), None
        task = partial(_judge, bands, frame, key, {*writers, *pictures})
        for window, found in runner.part(0.1, 1).map(task, grid.window.blocks(*block)):
            by_class += found.by_class
            if key and found.marking:
                marking = found.marking.plus(marking) if marking else found.marking
                check_class_count(list(marking.found), key.layer.name)
            for name, writer in writers.items():
                writer.write(window, found.maps[name])
            for name, picture in pictures.items():
                sampler.paste(picture, window, sampler.sample(window, found.maps[name]))

        inputs = {"probabilities": probabilities, "reference": reference, "area": area}
        given = provenance(frame, inputs, {"classes": bands.classes, "certain": bands.certain})
        result = replace(_result(bands, by_class, key, marking), grid=grid, provenance=given)
        outputs.text("report", lambda: uncertainty_report(result, pictures, grid, title))
        outputs.finish(result.styles)
    return result


def _judge(
    bands: Probabilities, frame: Frame, key: ReferenceCheck | None, drawn: set[str], window: Window
) -> Found:
    corner = bands.file.grid.around(*frame.grid.to_world(np.array([0.5]), np.array([0.5])))
    shares, valid = bands.read(window.moved(corner))
    if (outside := frame.outside(window)) is not None:
        valid &= ~outside
    count, scores = len(shares), quadratic_score(shares)
    # Empty cells get the plane after the last.
    best = np.maximum(highest_plane(shares), ~valid * np.uint16(count))
    by_class = np.array([tally(best, count + 1, each) for each in (None, scores.astype(float))])
    blank = look_up(np.array([np.nan, 0], np.float32), valid.view(np.uint8))
    draw = {
        "output": lambda: scores + blank,
        "output_entropy": lambda: entropy(shares) + blank,
        "output_class": lambda: look_up(_stored_codes(bands.classes), best),
    }
    marking = key.mark(window, best, scores, valid) if key else None
    return Found(by_class[:, :count], marking, {name: draw[name]() for name in drawn})


def _stored_codes(classes: list[Any]) -> np.ndarray:
    """The value of each class in the raster, and last that of nodata. Texts get band numbers."""
    fit = all(isinstance(cls, int) and abs(cls) < 2**31 - 1 for cls in classes)
    codes = classes if fit else list(range(1, len(classes) + 1))
    dtype = np.uint8 if min(codes) >= 0 and max(codes) < 255 else np.int32
    return np.array([*codes, np.iinfo(dtype).max], dtype)


def _result(
    bands: Probabilities, by_class: np.ndarray, key: ReferenceCheck | None, marking: Marking | None
) -> Result:
    cells, scores = by_class
    if not cells.any():
        raise NothingToScore(
            tr(
                "There is no cell to score: “{layer}” is empty or 0 throughout. Check its nodata "
                "value and the study area.",
                layer=bands.name,
            )
        )
    class_styles = complete_styles(
        bands.classes, combine_styles(key.class_styles if key else {}, bands.class_styles)
    )
    columns = {
        "class": (class_type(bands.classes), bands.classes),
        "label": (str, [style.label for style in class_styles.values()]),
        "cells": cells.astype(np.int64),
        "percent": 100 * cells / cells.sum(),
        "mqs": ratio(scores, cells),
        "accuracy": ratio(*marking.by_class[::-1]) if marking else np.full(cells.size, np.nan),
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
    tables, warnings = {"classes": partial(Table.of, columns)}, []
    line: Sequence[float | None] = [None] * 3
    if key and marking:
        warnings = key.check_classes(marking)
        fit = Fit.of(marking.bins)
        line = fit.line
        tables["bins"] = partial(
            Table.of, {"mqs": fit.mqs, "accuracy": fit.accuracy, "cells": fit.cells}
        )
    found = {"mqs": scores.sum() / cells.sum(), **dict(zip(("slope", "intercept", "r2"), line))}
    return Result(found, tables, styles, warnings, bands.notes())
