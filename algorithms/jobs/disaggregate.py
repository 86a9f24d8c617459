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
from ..align.raster_map import RasterLayer
from ..align.target import Target
from ..classes.styles import Legend, Swatch, complete_styles
from ..classes.values import in_order, is_class
from ..core.errors import InvalidSetting, NothingToScore, NotWhole
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..io.crs import Operations
from ..io.paths import FilePath
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.reader import RasterFile, holds
from ..output.outputs import Outputs
from ..output.raster_writer import driver_for
from ..pipeline.block_pass import Block, Stack
from ..pipeline.checks import grid_notes
from ..pipeline.provenance import provenance
from ..pipeline.reducers import Painter, census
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
    """Write a raster on another grid. Values, data type and colours are kept.

    Parameters
    ----------
    raster : The band to write.
    output : Where to write it.
    reference : A raster whose grid to take.
    factor : Or how many times to split each cell, across and down.
    area : Cells beyond it become nodata.
    majority : Give a cell the commonest class of a finer raster, not the class at its centre.
    operations : PROJ pipelines by source and target CRS.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The new `grid`, and the style "output".

    Examples
    --------
    >>> disaggregate(Raster("model.tif"), factor=2, output="fine.tif").grid.width
    """
    with Outputs([raster, reference, area], runner, {"output": output}) as outputs:
        layer = RasterLayer(replace(raster, classes=None, empty=None))
        frame = Frame.over(Target(*_target(layer, reference, factor), operations or {}), area)
        stack = outputs.enter_context(Stack.of_one(frame, layer.on(frame.target, majority)))
        if not stack.maps[0].reaches_grid:
            raise no_overlap(layer.name, frame.target.owner)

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
        class_styles = complete_styles(classes, layer.scheme.class_styles)
        styles = {"output": Legend(tuple(Swatch(cls, *class_styles[cls]) for cls in classes))}
        if "output" in outputs:
            # Given no nodata value, netCDF takes one of its own, which may be a class.
            needed = len(found) > len(classes) or driver_for(Path(output or "")) == "netCDF"
            dtype, nodata = _storage(layer.file, classes, needs_nodata=needed)
            painter = Painter(outputs, "output", partial(_values, dtype, nodata), dtype, nodata)
            stack.run(runner.part(0.3, 1), painter)
        outputs.finish(styles)
    record = provenance(frame, {"predicted": raster, "reference": reference, "area": area})
    return Result(styles=styles, notes=grid_notes(frame)[:1], grid=frame.grid, provenance=record)


def _census(stack: Stack, layer: str, runner: Runner) -> dict[Any, int]:
    try:
        return census(stack, runner).totals(0)
    except NotWhole:
        raise NotWhole(
            tr(
                "“{layer}” holds values that are not whole numbers, so they cannot be classes. "
                "Reclassify it first, or compare it directly, with a class table.",
                layer=layer,
            )
        ) from None


def _target(layer: RasterLayer, reference: Raster | None, factor: int | None) -> tuple[Grid, str]:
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


def _values(dtype: np.dtype, nodata: Any, block: Block) -> np.ndarray:
    def stored(entry: Any) -> Any:
        return entry if is_class(entry) and holds(dtype, entry) else nodata or 0

    return block.stored[0].each(stored, dtype)
