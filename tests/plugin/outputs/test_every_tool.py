"""Every tool, with every output in a file that the project shows, can be run again."""

from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsApplication

from map_agreement.plugin.provider import TOOLS
from support.files import box, patchy, raster, vector
from support.running import load_results, rows

ENDINGS = {"rasterDestination": "tif", "sink": "csv"}


def inputs(run, tool):
    rng = np.random.default_rng(0)
    one, two = (
        raster(f"{name}.tif", patchy(rng, (24, 24), [0, 1]), "uint8") for name in ("r", "p")
    )
    share = rng.random((24, 24), "float32")
    shares = raster("shares.tif", np.stack([share, 1 - share]))
    pair = {"REFERENCE": one, "PREDICTED": two}
    spots = [f"POINT({500_005 + 10 * n} {4_999_995 - 10 * n})" for n in range(24)]
    points = {"POINTS": vector("points.gpkg", spots, code=[0, 1] * 12), "FIELD": "code"}
    if tool == "pyramidslice":
        pyramid = run("focalpyramid", **pair, SLICES="3", OUTPUT_F1="f1.tif")["OUTPUT_F1"]
        return {"INPUT": str(Path(pyramid).resolve()), "WINDOW": 3}
    return {
        "classtable": {"INPUT": one},
        "disaggregate": {"PREDICTED": two, "FACTOR": 2},
        "pointaccuracy": {"PREDICTED": two, **points},
        "rankmaps": {"REFERENCE": one, "CANDIDATES": [one, two]},
        "sampledesign": {"PREDICTED": two},
        "supercelldiagnostics": {"INPUT": shares, "SEGMENTS": one},
        "supercells": {"INPUT": shares},
        "thresholds": {**pair, "PREDICTED": raster("depth.tif", share)},
        "uncertainty": {"INPUT": shares},
        "zones": {**pair, "ZONES": vector("zones.gpkg", [box(0, 0, 9, 9)])},
    }.get(tool, pair)


@pytest.mark.parametrize("tool", [each.ID for each in TOOLS])
def test_a_rerun(run, tool):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"mapagreement:{tool}")
    folder, given = Path.cwd() / "out", inputs(run, tool)
    for each in algorithm.destinationParameterDefinitions():
        ending = ENDINGS.get(each.type()) or each.defaultFileExtension()
        given[each.name()] = str(folder / f"{each.name()}.{ending}")
    first = load_results(tool, **given)
    assert load_results(tool, **given) == first
    assert first and all(layer.isValid() for layer in first.values())
    assert not list(folder.glob(".*"))
    if "SUMMARY" in given:
        names = {str(value) for value in rows(given["SUMMARY"])[0].values()}
        maps = [given.get(name) for name in ("REFERENCE", "PREDICTED", "INPUT")]
        assert {Path(path).name for path in filter(None, maps)} <= names
