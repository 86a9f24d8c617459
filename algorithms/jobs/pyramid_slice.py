"""One level of a stored pyramid, as a raster of its own."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..align.frame import Frame
from ..align.target import Target
from ..classes.styles import Ramp
from ..classes.values import Class, as_class
from ..core.errors import InvalidSetting, UnsuitableInput
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..focal.slices import Slice
from ..io.paths import FilePath
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..output.outputs import Outputs
from ..pipeline.provenance import provenance
from ..pipeline.result import Result


def pyramid_slice(
    pyramid: Raster,
    window: int,
    *,
    output: FilePath | None,
    cls: Class | None = None,
    runner: Runner = Runner(),
) -> Result:
    """Copy one band of a pyramid into a raster of its own.

    Parameters
    ----------
    pyramid : A raster that `focal_pyramid` wrote.
    window : One of the sizes that it has as slices, in cells.
    output : Where to write the slice.
    cls : The class or its label, if the pyramid has several.
    runner : Threads, progress and cancelling.

    Returns
    -------
    Result : The slice's title, as its one note.

    Examples
    --------
    >>> pyramid_slice(Raster("f1.tif"), 17, cls="Forest", output="forest_17.tif")
    """
    with Outputs([pyramid], runner, {"output": output}) as outputs, RasterFile(pyramid) as file:
        number, found = _find_band(file, window, as_class(cls))
        title = file.band_names[number - 1]
        if "output" in outputs:
            block = file.block_for(1, runner)
            writer = outputs.raster("output", file.grid, block, "float32", np.nan, [title])
            writer.tag(1, found.metadata())
            for part, values in runner.map(
                partial(_read, file, number), file.grid.window.blocks(*block)
            ):
                writer.write(part, values)
        outputs.finish({})
    record = provenance(
        Frame(Target(file.grid, pyramid.name)), {"input": pyramid}, {"window": window}
    )
    return Result(
        styles={"output": Ramp(title=title)}, notes=[title], grid=file.grid, provenance=record
    )


def _read(file: RasterFile, band: int, window: Window) -> np.ndarray:
    values, valid = file.read_bands(window, [band])
    return values if valid is None else np.where(valid, values, np.float32("nan"))


def _find_band(file: RasterFile, window: int, cls: Class | None) -> tuple[int, Slice]:
    name = file.source.name
    numbered = ((n, Slice.from_metadata(file.band_metadata(n))) for n in range(1, file.bands + 1))
    bands = {number: each for number, each in numbered if each}
    if not bands:
        raise UnsuitableInput(
            tr(
                "“{layer}” is not a pyramid. Use a raster that the tool “Focal pyramid” wrote.",
                layer=name,
            )
        )
    classes = {each.cls: each.label for each in bands.values()}
    chosen = [key for key in classes if cls is None or cls == as_class(key)]
    chosen = chosen or [key for key, label in classes.items() if cls == as_class(label)]
    if len(chosen) != 1:
        raise InvalidSetting(
            tr("“{layer}” is not split by class. Leave the class blank.", layer=name)
            if None in classes
            else tr(
                "“{layer}” has slices for the classes {classes}. Name one of them.",
                layer=name,
                classes=comma_list(classes),
            )
        )
    by_window = {
        each.window: (number, each) for number, each in bands.items() if each.cls == chosen[0]
    }
    if window not in by_window:
        raise InvalidSetting(
            tr(
                "“{layer}” has no slice for a window of {window}. The nearest valid size is "
                "{nearest}; it has {sizes}. For others, run “Focal pyramid” with those slices.",
                layer=name,
                window=window,
                nearest=min(by_window, key=lambda size: abs(size - window)),
                sizes=comma_list(by_window),
            )
        )
    return by_window[window]
