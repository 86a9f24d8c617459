"""Each job beside its peers, with a check that the answers agree."""

from __future__ import annotations

import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from osgeo import gdal

from scripts.headless import ROOT

from . import data
from .measure import Missing, Timing, command, ours, print_header, print_row, python_peer

# The creation options of our own rasters.
OPTIONS = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "NUM_THREADS=ALL_CPUS"]
CO = " ".join(f"-co {option}" for option in OPTIONS)
WARP = f"gdalwarp -q -overwrite -multi -wo NUM_THREADS=ALL_CPUS -tr 10 10 {CO}"


class Row(NamedTuple):
    """`peer` gives its timing, with an answer that must equal `answer` within `tolerance`."""

    ours: Timing
    answer: Any
    name: str
    peer: Callable[[], Timing]
    target: float
    tolerance: float = 1e-6


def answered(timing: Timing, answer: Any) -> Timing:
    return timing._replace(answer=answer)


def in_turn(*timings: Timing) -> Timing:
    """Several steps as one, with the answer of the last."""
    return Timing(
        sum(t.seconds for t in timings), max(t.megabytes for t in timings), timings[-1].answer
    )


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
    Path("legend.txt").write_text("NAME\tVALUE\n" + "".join(f"c{k}\t{k}\n" for k in range(1, 11)))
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


def checksum(path: str) -> int:
    dataset = gdal.Open(path)
    return dataset.GetRasterBand(1).Checksum()


def means(path: str) -> list[float]:
    with open(path) as file:
        return [float(row["mean"]) for row in csv.DictReader(file) if row["window"]]


def scores() -> Iterator[Row]:
    maps = data.headline()
    timing = ours("matchscore", **maps)
    for name, peer in (("r.kappa", kappa), ("SAGA", saga), ("Orfeo", orfeo)):
        yield Row(
            timing, timing.answer["MATCH"], name, lambda peer=peer: peer(*maps.values()), 5, 1e-5
        )


def flood() -> Iterator[Row]:
    maps = data.flood()
    timing = ours("confusionsurface", **maps, PRESENT="2", GRID=1)
    # gval places centres to an eighth of a cell, and we to a thousandth.
    yield Row(
        timing, timing.answer["IOU"], "gval", lambda: python_peer("flood", *maps.values()), 5, 1e-3
    )


def surface() -> Iterator[Row]:
    maps = data.coarse()
    timing = ours("confusionsurface", **maps, PRESENT="1-4", OUTPUT="ours.tif", MATRIX="ours.csv")

    def chain() -> Timing:
        options = " ".join(f"--co {option}" for option in OPTIONS)
        steps = command(
            f"{WARP} {maps['PREDICTED']} fine.tif; "
            f"gdal_calc.py --quiet --overwrite -A {maps['REFERENCE']} -B fine.tif {options} "
            "--type Byte --calc '(A<5)+2*(B<5)' --outfile peer.tif"
        )
        return answered(in_turn(steps, kappa(maps["REFERENCE"], "fine.tif")), checksum("peer.tif"))

    yield Row(timing, checksum("ours.tif"), "gdalwarp, gdal_calc, r.kappa", chain, 3, 0)


def disaggregate() -> Iterator[Row]:
    coarse = data.coarse()["PREDICTED"]
    timing = ours("disaggregate", PREDICTED=coarse, FACTOR=3, OUTPUT="ours.tif")
    yield Row(
        timing,
        checksum("ours.tif"),
        "gdalwarp -multi",
        lambda: answered(command(f"{WARP} {coarse} peer.tif"), checksum("peer.tif")),
        2,
        0,
    )


def pyramid() -> Iterator[Row]:
    maps = data.presence()
    timing = ours("focalpyramid", **maps, WINDOWS="3-101", LEVELS="ours.csv")
    yield Row(
        timing, means("ours.csv"), "SciPy script", lambda: python_peer("pyramid", *maps.values()), 5
    )


def skill() -> Iterator[Row]:
    maps = data.presence()
    timing = ours("focalpyramid", **maps, WINDOWS="3-101", METRICS=[4], LEVELS="ours.csv")
    yield Row(timing, means("ours.csv"), "scores", lambda: python_peer("skill", *maps.values()), 10)


def supercells() -> Iterator[Row]:
    image = data.image()
    settings = {"INPUT": image, "STEP": 20, "COMPACTNESS": 20}

    def segmentation() -> Timing:
        command(f"for b in 1 2 3; do gdal_translate -q -b $b {image} band$b.tif; done", 1)
        bands = "'band1.tif;band2.tif;band3.tif'"
        timing = command(
            f"saga_cmd imagery_segmentation 4 -FEATURES {bands} -SIZE 20 -POLYGONS peer.shp",
            1,
        )
        shapes = gdal.OpenEx("peer.shp")
        return answered(timing, shapes.GetLayer().GetFeatureCount())

    # Segmentations differ, so only their counts are compared.
    timing = ours("supercells", **settings, OUTPUT="ours.tif", POLYGONS="ours.shp")
    yield Row(timing, timing.answer["COUNT"], "SAGA, with polygons", segmentation, 4, 0.25)
    timing = ours("supercells", **settings, OUTPUT="ours.tif")
    yield Row(
        timing,
        timing.answer["COUNT"],
        "scikit-image, ids alone",
        lambda: python_peer("segments", image),
        1,
        0.25,
    )


def rasterize(shapes: str) -> Timing:
    extent = f"-te {data.LEFT} {data.TOP - 10 * data.SIDE} {data.LEFT + 10 * data.SIDE} {data.TOP}"
    return command(
        f"rm -f burnt.tif; gdal_rasterize -q -optim RASTER -a code -tr 10 10 {extent} "
        f"-ot Byte -a_nodata 0 {CO} {shapes} burnt.tif"
    )


def polygons() -> Iterator[Row]:
    shapes, predicted = data.polygons(200_000), data.headline()["PREDICTED"]
    timing = ours("matchscore", REFERENCE=shapes, REFERENCE_FIELD="code", PREDICTED=predicted)

    def chain() -> Timing:
        steps = in_turn(
            rasterize(shapes), ours("matchscore", REFERENCE="burnt.tif", PREDICTED=predicted)
        )
        return answered(steps, steps.answer["MATCH"])

    yield Row(timing, timing.answer["MATCH"], "gdal_rasterize, then matchscore", chain, 1 / 1.5, 0)


def zones() -> Iterator[Row]:
    shapes, maps = data.polygons(10_000), data.headline()
    timing = ours("zones", **maps, ZONES=shapes, OUTPUT="TEMPORARY_OUTPUT")
    yield Row(
        timing,
        None,
        "3 × matchscore, and gdal_rasterize",
        lambda: answered(in_turn(*[ours("matchscore", **maps)] * 3, rasterize(shapes)), None),
        1,
    )


def report() -> Iterator[Row]:
    outputs = dict.fromkeys(("OUTPUT", "REPORT", "JSON", "MATRIX", "CLASSES"), "TEMPORARY_OUTPUT")
    for name, maps in (("one grid", data.headline()), ("3× coarser", data.coarse())):
        timing, plain = (
            ours("compare", **maps, **outputs),
            ours("matchscore", **maps, OUTPUT="TEMPORARY_OUTPUT"),
        )
        yield Row(
            timing,
            timing.answer["MATCH"],
            f"matchscore with its map, {name}",
            lambda plain=plain: answered(plain, plain.answer["MATCH"]),
            1 / 1.5,
            0,
        )


JOBS = {
    "Scores, 9,000²": scores,
    "Scores, flood pair": flood,
    "Confusion surface, 9,000²": surface,
    "Disaggregate 3× to 9,000²": disaggregate,
    "Pyramid, 50 levels, 2,000²": pyramid,
    "Skill score, the same": skill,
    "Supercells, 2,000² × 3": supercells,
    "200,000 polygons on 9,000²": polygons,
    "10,000 zones on 9,000²": zones,
    "Compare, all outputs, 9,000²": report,
}


def command_line_start_up() -> str:
    """What `qgis_process` adds to each run."""
    program = Path(sys.base_prefix, "bin", "qgis_process")
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(
            [sys.executable, "-m", "scripts.package", "install", f"{home}/profiles/default"],
            cwd=ROOT,
            check=True,
            capture_output=True,
        )
        environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": home}
        try:
            command(f"{program} plugins enable map_agreement", 1, environment)
        except (Missing, RuntimeError):
            return "missing"
        maps = " ".join(f"--{name}={path}" for name, path in data.presence(12).items())
        timing = command(f"{program} run mapagreement:matchscore {maps}", environment=environment)
        return f"{timing.seconds:.2f} s"


def run(only: str) -> bool:
    print_header(
        "Against peers",
        "Job",
        "Ours (s)",
        "Peer",
        "Peer (s)",
        "Ratio",
        "Target",
        "Peak MB, ours / peer",
        "Answers",
    )
    agreed = True
    for job in (job for job in JOBS if only.lower() in job.lower()):
        for row in JOBS[job]():
            try:
                peer = row.peer()
            except Missing:
                print_row(job, f"{row.ours.seconds:.2f}", row.name, "missing", "", "", "", "")
                continue
            same = row.answer is None or np.allclose(row.answer, peer.answer, row.tolerance, 0)
            agreed &= same
            ratio = peer.seconds / row.ours.seconds
            print_row(
                job,
                f"{row.ours.seconds:.2f}",
                row.name,
                f"{peer.seconds:.2f}",
                f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×",
                f"{row.target:.2g}×" + (" **missed**" if ratio < row.target else ""),
                f"{row.ours.megabytes:,.0f} / {peer.megabytes:,.0f}",
                ""
                if row.answer is None
                else "agree"
                if same
                else f"**differ**: {row.answer}, {peer.answer}",
            )
    if not only:
        print(f"\nOne `qgis_process` run on a tiny map: {command_line_start_up()}")
    return agreed
