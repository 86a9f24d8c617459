"""Supercells: compact segments of similar cells, by SLIC."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..align.frame import Frame
from ..align.target import Target
from ..classes.styles import Marks, Patches
from ..core import colors
from ..core.grid import Window
from ..core.runner import Runner
from ..geometry.sieve import Strip, sieve_seams, sieve_strip
from ..io.paths import FilePath
from ..io.raster_source import Raster
from ..output.outputs import Outputs
from ..output.scratch import scratch_folder
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..segmentation.clustering import Clusters, cluster
from ..segmentation.distances import SlicSettings
from ..segmentation.image import Image
from ..segmentation.outlines import Outlines

# Strips are the same for every runner, so that small pieces join the same neighbours.
STRIP_CELLS = 2**19
# Pieces under this share of the mean size join a neighbour.
SMALLEST_SHARE = 0.25


def make_supercells(
    raster: Raster,
    settings: SlicSettings = SlicSettings(),
    *,
    output: FilePath | None = None,
    polygons: bool = False,
    runner: Runner = Runner(),
) -> Result:
    """Cut a raster of any size into compact, connected segments of similar cells.

    Parameters
    ----------
    raster : Measurements in any number of bands.
    settings : The step, the compactness and the distance.
    output : A raster of segment ids, from 1 in reading order, with 0 for nodata.
    polygons : Whether to make the table "polygons", with each segment's outline and band means.
    runner : Threads, progress, cancelling and the folder for scratch files.

    Returns
    -------
    Result : The score "count", and the table "polygons" if it was asked for.

    Examples
    --------
    >>> make_supercells(Raster("ortho.tif"), SlicSettings(step=20), output="ids.tif")
    """
    with (
        Outputs([raster], runner, {"output": output}) as outputs,
        Image(raster, settings) as image,
        scratch_folder(runner.temp_folder) as folder,
    ):
        grid = image.grid
        block = 1 << max(STRIP_CELLS // grid.width, 1).bit_length() - 1, grid.width
        writer = outputs.raster("output", grid, block, "int32", 0) if "output" in outputs else None
        outlines = Outlines(image, folder) if polygons else None
        stage, count = runner.part(0, 0.5 if polygons else 1), 0
        clusters = cluster(image, settings, folder, stage.part(0, 0.7))
        strips = grid.window.blocks(*block)
        for window, ids in zip(strips, _segments(clusters, strips, stage.part(0.7, 1))):
            count = max(count, int(ids.max()))
            if writer:
                writer.write(window, ids)
            if outlines:
                outlines.write(window, ids)
        tables = {"polygons": outlines.table(runner.part(0.5, 1))} if outlines else {}
        outputs.finish({})
    return Result(
        {"count": count},
        tables,
        {"output": Patches(count), "polygons": Marks(colors.YELLOW)},
        grid=grid,
        provenance=provenance(Frame(Target(grid, raster.name)), {"input": raster}, vars(settings)),
    )


def _segments(clusters: Clusters, strips: list[Window], runner: Runner) -> Iterator[np.ndarray]:
    """The ids of each strip, once clusters are split into pieces and the small ones merged."""
    sieved = runner.map(partial(_sieved, clusters), strips)
    return sieve_seams(SMALLEST_SHARE * clusters.mean_size, (strip for _, strip in sieved))


def _sieved(clusters: Clusters, window: Window) -> Strip:
    return sieve_strip(SMALLEST_SHARE * clusters.mean_size, clusters.labels.read(window)[0])
