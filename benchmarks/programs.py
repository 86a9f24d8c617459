"""The peers that are programs: GRASS, SAGA, Orfeo and GDAL's tools."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

import numpy as np
from osgeo import gdal

from . import data
from .measure import Timing, answered, command

# The creation options of our own rasters.
OPTIONS = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "NUM_THREADS=ALL_CPUS"]
CO = " ".join(f"-co {option}" for option in OPTIONS)
WARP = f"gdalwarp -q -overwrite -multi -wo NUM_THREADS=ALL_CPUS -tr 10 10 {CO}"


def kappa(reference: str, predicted: str) -> Timing:
    """r.kappa alone, on maps that GRASS has already imported."""
    shutil.rmtree("grass", ignore_errors=True)
    steps = (
        f"r.in.gdal {reference} output=a; r.in.gdal {predicted} output=b; g.region raster=a; env"
    )
    printed = command(
        f"grass -c {reference} grass --exec sh -c '{steps}; cp $GISRC grass/rc'", 1
    ).answer
    environment = {
        **dict(re.findall(r"(?m)^(\w+)=(.*)$", printed)),
        "GISRC": os.path.abspath("grass/rc"),
    }
    timing = command("r.kappa -w classification=b reference=a", environment=environment)
    equal, cells = re.findall(r"Obs Correct.*\n(\d+)\s+(\d+)", timing.answer)[0]
    return answered(timing, int(equal) / int(cells))


def saga(reference: str, predicted: str) -> Timing:
    """It needs to be told the classes, and crashes otherwise."""
    Path("legend.txt").write_text("NAME\tVALUE\n" + "".join(f"c{k}\t{k}\n" for k in data.CODES))
    maps = " ".join(
        f"-{n} {path} -{n}_LUT legend.txt -{n}_LUT_MIN VALUE -{n}_LUT_MAX VALUE -{n}_LUT_NAM NAME"
        for n, path in (("ONE", reference), ("TWO", predicted))
    )
    timing = command(f"saga_cmd imagery_classification 2 {maps} -NODATA 0 -SUMMARY summary.txt", 1)
    return answered(timing, float(Path("summary.txt").read_text().split()[-1]))


def orfeo(reference: str, predicted: str) -> Timing:
    timing = command(
        f"otbcli_ComputeConfusionMatrix -in {predicted} -ref raster "
        f"-ref.raster.in {reference} -out matrix.csv"
    )
    matrix = np.loadtxt("matrix.csv", delimiter=",")
    return answered(timing, np.trace(matrix) / matrix.sum())


def saga_segments(image: str) -> Timing:
    command(f"for b in 1 2 3; do gdal_translate -q -b $b {image} band$b.tif; done", 1)
    bands = "'band1.tif;band2.tif;band3.tif'"
    timing = command(
        f"saga_cmd imagery_segmentation 4 -FEATURES {bands} -SIZE 20 -POLYGONS peer.shp", 1
    )
    shapes = gdal.OpenEx("peer.shp")
    return answered(timing, shapes.GetLayer().GetFeatureCount())


def rasterize(shapes: str, side: int = data.SIDE) -> Timing:
    extent = f"-te {data.LEFT} {data.TOP - 10 * side} {data.LEFT + 10 * side} {data.TOP}"
    return command(
        f"rm -f burnt.tif; gdal_rasterize -q -optim RASTER -a code -tr 10 10 {extent} "
        f"-ot Byte -a_nodata 0 {CO} {shapes} burnt.tif"
    )
