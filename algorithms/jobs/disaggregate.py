"""A raster on a finer grid, or on the grid of another."""

from __future__ import annotations

import itertools
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..align.frame import Frame
from ..align.grid_choice import no_overlap
from ..align.maps import RasterMap
from ..classes.styles import Legend, Swatch, complete_styles
from ..classes.values import in_order, is_class
from ..core.errors import InvalidSetting, NothingToScore, NotWhole
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.reader import RasterFile, holds
from ..output.outputs import Outputs
from ..output.raster_writer import driver_for
from ..pipeline.block_pass import Stack, tabulate
from ..pipeline.checks import grid_notes
from ..pipeline.result import Result


def disaggregate(
    raster: Raster,
    *,
    output: FilePath | None,
    reference: Raster | None = None,
    factor: int | None = None,
    area: Polygons | None = None,
    majority: bool = False,
    operations: Operations | None = None,
    runner: Runner = Runner(),
) -> Result:
    """Write `raster` on the grid of `reference`, or with each cell split `factor` times each way.

    Values, data type and colours are kept. Cells beyond `area` are nodata.
    """
    with Outputs([raster, reference, area], runner, {"output": output}) as outputs:
        layer = RasterMap(replace(raster, classes=None, empty=None))
        frame = Frame.over(*_target(layer, reference, factor), operations or {}, area)
        frame.lay(layer, majority)
        stack = outputs.enter_context(Stack(frame, (layer,)))
        if not layer.reaches_grid:
            raise no_overlap(layer.name, frame.owner)

        found = _census(stack, layer.name, runner.part(0, 0.3))
        classes = in_order(filter(is_class, found))
        if not classes:
            raise NothingToScore(
                tr(
                    "“{layer}” has no class on that grid. Check its nodata value and the study "
                    "area.",
                    layer=layer.name,
                )
            )
        class_styles = complete_styles(classes, layer.class_styles)
        styles = {"output": Legend(tuple(Swatch(cls, *class_styles[cls]) for cls in classes))}
        if "output" in outputs:
            # Given no nodata value, netCDF takes one of its own, which may be a class.
            needed = len(found) > len(classes) or driver_for(Path(output or "")) == "netCDF"
            dtype, nodata = _storage(layer.file, classes, needs_nodata=needed)
            writer = outputs.raster("output", frame.grid, stack.block_shape(runner), dtype, nodata)
            task = partial(_values, frame, layer, dtype, nodata)
            for window, values in runner.part(0.3, 1).map(task, stack.blocks(runner)):
                writer.write(window, values)
        outputs.finish(styles)
    return Result(styles=styles, notes=grid_notes(frame)[:1])


def _census(stack: Stack, layer: str, runner: Runner) -> dict[Any, int]:
    try:
        return tabulate(stack, runner).crosstab.totals(0)
    except NotWhole:
        raise NotWhole(
            tr(
                "“{layer}” holds values that are not whole numbers, so they cannot be classes. "
                "Reclassify it first, or compare it directly, with a class table.",
                layer=layer,
            )
        ) from None


def _target(layer: RasterMap, reference: Raster | None, factor: int | None) -> tuple[Grid, str]:
    if reference and not factor:
        with RasterFile(reference) as file:
            return file.grid, reference.name
    if reference or not factor or factor < 1:
        raise InvalidSetting(
            tr(
                "To disaggregate “{layer}”, give either a reference grid or a factor of 1 or more, "
                "but not both.",
                layer=layer.name,
            )
        )
    return layer.file.grid.scaled(1 / factor, 1 / factor), layer.name


def _storage(
    file: RasterFile, classes: Collection[int], needs_nodata: bool
) -> tuple[np.dtype, Any]:
    """The file's own type and nodata value, unless they cannot hold the classes and the gaps."""
    for dtype in map(np.dtype, (file.dtype, "int16", "int32", "float64")):
        if not all(holds(dtype, cls) for cls in classes):
            continue
        if dtype.kind == "f":
            declared = file.nodata is not None and file.nodata not in classes
            return dtype, file.nodata if declared else np.nan
        limits = np.iinfo(dtype)
        spare = range(limits.min, limits.max) if limits.min else range(limits.max, -1, -1)
        for nodata in itertools.chain([file.nodata], spare if needs_nodata else [None]):
            if (
                not needs_nodata
                if nodata is None
                else holds(dtype, nodata) and nodata not in classes
            ):
                return dtype, nodata
    raise AssertionError("every class came from a type that holds it")


def _values(
    frame: Frame, layer: RasterMap, dtype: np.dtype, nodata: Any, window: Window
) -> np.ndarray:
    def stored(entry: Any) -> Any:
        return entry if is_class(entry) and holds(dtype, entry) else nodata or 0

    return frame.read(window, layer)[0].each(stored, dtype)
