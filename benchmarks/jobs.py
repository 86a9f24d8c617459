"""Each job with its peers. A peer's answer must agree with ours."""

from __future__ import annotations

import csv
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from osgeo import gdal

from . import data, programs
from .measure import TEMPORARY, Timing, answered, command, in_turn, ours, python_peer

LEVELS = {"WINDOWS": "3-101", "LEVELS": "ours.csv"}
PRECISION_RECALL_F1, SKILL = [0, 1, 2], [4]


class Peer(NamedTuple):
    """`target` is the least ratio of its time to ours that we aim for."""

    name: str
    run: Callable[[], Timing]
    target: float = 2
    tolerance: float = 1e-6


Race = tuple[Timing, list[Peer]]


def script(name: str, function: str, *paths: str, **settings: float) -> Peer:
    return Peer(name, partial(python_peer, function, *paths), **settings)


def score(name: str, tool: str, **parameters: Any) -> Timing:
    timing = ours(tool, **parameters)
    return answered(timing, timing.answer[name])


def checksum(timing: Timing, path: str) -> Timing:
    dataset = gdal.Open(path)
    return answered(timing, dataset.GetRasterBand(1).Checksum())


def levels(maps: data.Pair, **parameters: Any) -> Timing:
    timing = ours("focalpyramid", **maps, **LEVELS, **parameters)
    with open("ours.csv", encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["window"]]
    return answered(timing, [float(row["mean"]) for row in rows])


def scores() -> Race:
    paths = data.headline().values()
    return score("MATCH", "matchscore", **data.headline()), [
        script("rasterio and OpenCV", "opencv_scores", *paths, target=1.1),
        Peer("GRASS r.kappa", partial(programs.kappa, *paths), tolerance=1e-5),
        Peer("SAGA", partial(programs.saga, *paths), tolerance=1e-5),
        Peer("Orfeo", partial(programs.orfeo, *paths), tolerance=1e-5),
    ]


def flood() -> Race:
    maps = data.flood()
    # gval places centres to an eighth of a cell, and we to a thousandth.
    return score("IOU", "confusionsurface", **maps, PRESENT="2", GRID=1), [
        script("gval", "gval_flood", *maps.values(), tolerance=1e-3)
    ]


def surface() -> Race:
    maps = data.coarse()
    timing = ours("confusionsurface", **maps, PRESENT="11-41", OUTPUT="ours.tif", MATRIX="ours.csv")

    def chain() -> Timing:
        options = " ".join(f"--co {option}" for option in programs.OPTIONS)
        steps = command(
            f"{programs.WARP} {maps['PREDICTED']} fine.tif; "
            f"gdal_calc.py --quiet --overwrite -A {maps['REFERENCE']} -B fine.tif {options} "
            "--type Byte --calc '(A<42)+2*(B<42)' --outfile peer.tif"
        )
        return checksum(in_turn(steps, programs.kappa(maps["REFERENCE"], "fine.tif")), "peer.tif")

    return checksum(timing, "ours.tif"), [Peer("gdalwarp, gdal_calc, r.kappa", chain, tolerance=0)]


def disaggregate() -> Race:
    coarse = data.coarse()["PREDICTED"]
    timing = ours("disaggregate", PREDICTED=coarse, FACTOR=3, OUTPUT="ours.tif")

    def warp() -> Timing:
        return checksum(command(f"{programs.WARP} {coarse} peer.tif"), "peer.tif")

    return checksum(timing, "ours.tif"), [Peer("gdalwarp -multi", warp, tolerance=0)]


def pyramid() -> Race:
    maps = data.presence()
    return levels(maps, METRICS=PRECISION_RECALL_F1), [
        script("OpenCV", "opencv_pyramid", *maps.values(), target=2.5, tolerance=1e-5),
        script("SciPy", "scipy_pyramid", *maps.values(), tolerance=1e-5),
    ]


def pyramids() -> Race:
    maps = data.land_cover(2000)
    return levels(maps, METRICS=PRECISION_RECALL_F1, PER_CLASS=True), [
        script("OpenCV", "opencv_pyramids", *maps.values(), target=3, tolerance=1e-5)
    ]


def skill() -> Race:
    maps = data.presence()
    return levels(maps, METRICS=SKILL), [
        script("scores", "scores_skill", *maps.values(), tolerance=1e-5)
    ]


def supercells(**outputs: str) -> Timing:
    settings = {"INPUT": data.image(), "STEP": 20, "COMPACTNESS": 20}
    return score("COUNT", "supercells", **settings, OUTPUT="ours.tif", **outputs)


def supercell_ids() -> Race:
    # Segmentations differ, so only their counts are compared.
    return supercells(), [
        script("fast-slic (8-bit RGB only)", "fast_slic_segments", data.image(), tolerance=0.5),
        script("OpenCV", "opencv_segments", data.image(), target=3, tolerance=0.5),
        script("scikit-image", "skimage_segments", data.image(), tolerance=0.5),
    ]


def supercell_polygons() -> Race:
    return supercells(POLYGONS="ours.shp"), [
        Peer("SAGA", partial(programs.saga_segments, data.image()), tolerance=0.5)
    ]


def polygons() -> Race:
    shapes, predicted = data.polygonized(2000), data.land_cover(2000)["PREDICTED"]
    match = partial(score, "MATCH", "matchscore", PREDICTED=predicted)

    def chain() -> Timing:
        return in_turn(programs.rasterize(shapes, 2000), match(REFERENCE="burnt.tif"))

    return match(REFERENCE=shapes, REFERENCE_FIELD="code"), [
        Peer("gdal_rasterize, then matchscore", chain, 1, 0),
        script("rusterize and OpenCV", "rusterize_scores", shapes, predicted, target=1),
    ]


def thresholds() -> Race:
    maps = data.suitability(5000)
    return score("AUC", "thresholds", **maps, CURVE="ours.csv"), [
        script("scikit-learn", "sklearn_roc", *maps.values(), target=5, tolerance=1e-4)
    ]


def error_sources() -> Race:
    maps = data.land_cover(2000)
    return score("FUZZY_MATCH", "errorsources", **maps), [
        script("SciPy", "scipy_fuzzy_match", *maps.values(), target=10)
    ]


def against_ourselves(timing: Timing, name: str, target: float, *others: Timing) -> Race:
    """For a tool that does more than others of ours, and may take only so much longer."""
    return answered(timing, None), [Peer(name, partial(in_turn, *others), target)]


def zones() -> Race:
    shapes, maps = data.polygons(10_000), data.headline()
    timing = ours("zones", **maps, ZONES=shapes, OUTPUT=TEMPORARY)
    others = *[ours("matchscore", **maps)] * 3, programs.rasterize(shapes)
    return against_ourselves(timing, "3 × matchscore, and gdal_rasterize", 1, *others)


def report(maps: data.Pair) -> Race:
    outputs = dict.fromkeys(("OUTPUT", "REPORT", "JSON", "MATRIX", "CLASSES"), TEMPORARY)
    timing, plain = ours("compare", **maps, **outputs), ours("matchscore", **maps, OUTPUT=TEMPORARY)
    return against_ourselves(timing, "matchscore with its map", 1 / 1.5, plain)


def ranking() -> Race:
    reference, candidates = data.land_cover(5000)["REFERENCE"], data.candidates(5000, 10)
    timing = ours("rankmaps", REFERENCE=reference, CANDIDATES=candidates, RANKING="ours.csv")
    others = [ours("balancedmatch", REFERENCE=reference, PREDICTED=each) for each in candidates]
    return against_ourselves(timing, "10 × balancedmatch", 1.5, *others)


def sample() -> Race:
    cover = data.headline()["PREDICTED"]
    timing = ours("sampledesign", PREDICTED=cover, OUTPUT="ours.gpkg")
    listing = ours("classtable", INPUT=cover, OUTPUT="ours.csv")
    return against_ourselves(timing, "classtable", 1 / 3, listing)


JOBS: dict[str, Callable[[], Race]] = {
    "Scores, 9,000²": scores,
    "Scores, flood pair": flood,
    "Confusion surface, 9,000²": surface,
    "Disaggregate 3× to 9,000²": disaggregate,
    "Pyramid, 50 levels, 2,000²": pyramid,
    "Pyramid for each of 15 classes": pyramids,
    "Skill score, 50 levels, 2,000²": skill,
    "Supercells, 2,000² × 3": supercell_ids,
    "Supercells with polygons": supercell_polygons,
    "Polygonized land cover, 2,000²": polygons,
    "Best threshold, 5,000²": thresholds,
    "Why maps differ, 2,000²": error_sources,
    "Rank ten maps, 5,000²": ranking,
    "Design a sample, 9,000²": sample,
    "10,000 zones on 9,000²": zones,
    "Compare, all outputs, 9,000²": lambda: report(data.headline()),
    "Compare with a 3× coarser map": lambda: report(data.coarse()),
}
