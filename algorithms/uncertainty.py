"""The uncertainty of a classification, from its probabilities alone or against a reference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .core import colors
from .core.classes import (
    Class,
    Entry,
    as_value,
    combined_looks,
    in_order,
    is_class,
    listed,
    listing,
)
from .core.counting import highest_plane, look_up, tally
from .core.doubt import FINE_BINS, Fit, entropy, fine_bins, quadratic_score
from .core.errors import MapAgreementError
from .core.grid import Window
from .core.language import tr
from .core.legend import Ramp, Swatch, complete_looks
from .core.result import Result
from .core.scores import ratio
from .core.surfaces import with_shares
from .core.table import Table, class_type
from .core.thumbnail import Sampler
from .raster.crs import Operations
from .raster.frame import Frame
from .raster.maps import Map, open_map
from .raster.outputs import Outputs
from .raster.planning import no_overlap
from .raster.probabilities import Probabilities
from .raster.provenance import record
from .raster.runner import Runner
from .raster.sources import FilePath, Polygons, Raster, Source
from .raster.tabulate import check_classes
from .report.uncertainty import uncertainty_report


class Found(NamedTuple):
    """What a block adds. `by_class` has the cells, scores, checked cells and correct cells."""

    by_class: np.ndarray
    bins: Any
    truth: Counter[Entry]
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
    runner: Runner = Runner(),
) -> Result:
    """The mean quadratic score, the table "classes" and, with a reference, the table "bins".

    `classes` lists the class of each band. `certain` is what 1 is stored as in a single band.
    """
    rasters = {"output": output, "output_entropy": output_entropy, "output_class": output_class}
    with Outputs([probabilities, reference, area], runner, rasters, {"report": report}) as outputs:
        bands = Probabilities(probabilities, classes, certain, runner.part(0, 0.1))
        file = outputs.enter_context(bands.file)
        frame = Frame.over(file.grid, bands.name, operations or {}, area)
        truth = outputs.enter_context(closing(open_map(reference))) if reference else None
        if truth:
            frame.lay(truth)
            if not truth.reaches_grid:
                raise no_overlap(bands.name, truth.name)
        codes = _stored_codes(bands.classes)
        drawn = [
            name for name in rasters if name in outputs or (report and name != "output_entropy")
        ]
        judge = _Judge(bands, frame, truth, _bands_by_class(bands, truth), codes, drawn)

        block, sampler = (
            file.block_for(1 + file.bands, runner, frame.grid),
            Sampler(frame.grid),
        )
        storage = {
            name: (codes.dtype, codes[-1]) if name == "output_class" else ("float32", np.nan)
            for name in drawn
        }
        writers = {
            name: outputs.raster(name, frame.grid, block, *storage[name])
            for name in drawn
            if name in outputs
        }
        pictures = {name: sampler.blank(nodata, dtype) for name, (dtype, nodata) in storage.items()}
        total = Found(
            np.zeros((4, len(bands.classes))), np.zeros((3, FINE_BINS)), Counter(), pictures
        )
        for window, found in runner.part(0.1, 1).map(judge, frame.grid.window.blocks(*block)):
            total.by_class[:] += found.by_class
            if truth:
                total.bins[:] += found.bins
                total.truth.update(found.truth)
                check_classes(list(total.truth), truth)
            for name, values in found.maps.items():
                sampler.paste(pictures[name], window, sampler.sample(window, values))
                if name in writers:
                    writers[name].write(window, values)

        result = _result(judge, total)
        inputs = {"probabilities": probabilities, "reference": reference, "area": area}
        settings = {"classes": bands.classes, "certain": bands.certain}
        outputs.text(
            "report",
            lambda: uncertainty_report(
                result, pictures, frame.grid, record(frame, inputs, settings)
            ),
        )
        outputs.finish(result.styles)
    return result


@dataclass(frozen=True)
class _Judge:
    bands: Probabilities
    frame: Frame
    truth: Map | None
    band_of: dict[Any, int]
    codes: np.ndarray
    drawn: list[str]

    def __call__(self, window: Window) -> Found:
        corner = self.bands.file.grid.around(
            *self.frame.grid.to_world(np.array([0.5]), np.array([0.5]))
        )
        shares, valid = self.bands.read(window.moved(corner))
        if (outside := self.frame.outside(window)) is not None:
            valid &= ~outside
        count, scores = len(shares), quadratic_score(shares)
        best = np.maximum(highest_plane(shares), ~valid * np.uint16(count))
        by_class = np.zeros((4, count + 1))
        by_class[:2] = tally(best, count + 1), tally(best, count + 1, scores.astype(float))
        bins, classes = None, Counter[Entry]()
        if self.truth:
            block = self.truth.read(window)
            true = block.each(
                lambda e: self.band_of.get(listed(e), count + 1) if is_class(e) else -1, np.int16
            )
            checked = valid & (true >= 0)
            correct = (best == true)[checked]
            bins = fine_bins(scores[checked], correct)
            by_class[2:] = [
                np.bincount(best[checked], weights, count + 1) for weights in (None, correct)
            ]
            for entry, cells in zip(
                block.palette, tally(block.codes[checked], len(block.palette)).tolist()
            ):
                classes[listed(entry)] += cells
        blank = look_up(np.array([np.nan, 0], np.float32), valid.view(np.uint8))
        draw = {
            "output": lambda: scores + blank,
            "output_entropy": lambda: entropy(shares) + blank,
            "output_class": lambda: look_up(self.codes, best),
        }
        return Found(
            by_class[:, :count], bins, +classes, {name: draw[name]() for name in self.drawn}
        )


def _stored_codes(classes: list[Any]) -> np.ndarray:
    """The value of each class in the raster, and last that of nodata. Texts get band numbers."""
    fit = all(isinstance(cls, int) and abs(cls) < 2**31 - 1 for cls in classes)
    codes = classes if fit else list(range(1, len(classes) + 1))
    dtype = np.uint8 if min(codes) >= 0 and max(codes) < 255 else np.int32
    return np.array([*codes, np.iinfo(dtype).max], dtype)


def _bands_by_class(bands: Probabilities, truth: Map | None) -> dict[Any, int]:
    """The plane that each class of the reference stands for: by its code, or else by its name."""
    by_class = {cls: plane for plane, cls in enumerate(bands.classes)}
    by_name = {
        as_value(bands.looks[cls].label): plane
        for cls, plane in by_class.items()
        if cls in bands.looks
    }
    by_name = {name: plane for name, plane in by_name.items() if isinstance(name, str)}
    named = {
        cls: by_name[name]
        for cls, names in (truth.names if truth else {}).items()
        for name in names
        if name in by_name
    }
    # Bare band numbers say less than names do, and must not be mixed with them.
    if named and bands.is_numbered and bands.file.bands > 1:
        return {**by_name, **named}
    return {**by_name, **named, **by_class}


def _result(judge: _Judge, total: Found) -> Result:
    bands, (cells, scores, checked, correct) = judge.bands, total.by_class
    if not cells.any():
        raise MapAgreementError(
            tr(
                "There is no cell to score: “{layer}” is empty or 0 throughout. Check its nodata "
                "value and the study area.",
                layer=bands.name,
            )
        )
    warnings = _check_reference(judge, judge.truth.name, total) if judge.truth else []
    fit = Fit.of(total.bins) if judge.truth else None
    borrowed = (
        {
            bands.classes[judge.band_of[cls]]: look
            for cls, look in judge.truth.looks.items()
            if cls in judge.band_of
        }
        if judge.truth
        else {}
    )
    looks = complete_looks(bands.classes, combined_looks(borrowed, bands.looks))
    columns = {
        "class": (class_type(bands.classes), bands.classes),
        "label": (str, [look.label for look in looks.values()]),
        "cells": cells.astype(np.int64),
        "percent": 100 * cells / cells.sum(),
        "mqs": ratio(scores, cells),
        "accuracy": ratio(correct, checked),
    }
    tables = {"classes": partial(Table.of, columns)}
    if fit:
        tables["bins"] = partial(
            Table.of, {"mqs": fit.mqs, "accuracy": fit.accuracy, "cells": fit.cells}
        )
    swatches = [Swatch(code, *look) for code, look in zip(judge.codes.tolist(), looks.values())]
    return Result(
        {
            "mqs": scores.sum() / cells.sum(),
            **{name: fit and getattr(fit, name) for name in ("slope", "intercept", "r2")},
        },
        tables,
        {
            "output": Ramp(0, 1 - 1 / len(cells), colors.MAGNITUDE_RAMP),
            "output_entropy": Ramp(0, 1, colors.MAGNITUDE_RAMP),
            "output_class": with_shares(list(zip(swatches, cells))),
        },
        warnings,
        [tr("The single band is read with {certain:g} as certainty.", certain=bands.certain)]
        if bands.certain
        else [],
    )


def _check_reference(judge: _Judge, reference: str, total: Found) -> list[str]:
    bands, classes = judge.bands, in_order(filter(is_class, total.truth))
    strangers = [cls for cls in classes if cls not in judge.band_of]
    facts = tr(
        "“{reference}” has the classes {classes} here, and the bands of “{layer}” stand for "
        "{bands}.",
        reference=reference,
        classes=listing(classes),
        layer=bands.name,
        bands=listing(bands.classes),
    )
    remedy = tr("List the class of each band, or give the reference a class table.")
    counts_from_zero = bands.is_numbered and 0 in strangers and len(bands.classes) not in classes
    if strangers == classes or counts_from_zero:
        raise MapAgreementError(f"{facts} {remedy}")
    return [f"{facts} {tr('The others count as errors.')} {remedy}"] if strangers else []
