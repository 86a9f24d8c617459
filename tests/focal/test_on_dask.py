import numpy as np
import pytest

from map_agreement.algorithms import PyramidSettings, Runner, find_hotspots, focal_pyramid
from support.cases import random_pair
from support.files import read


def test_pyramids_and_hotspots_run_unchanged_on_dask(dask):
    pair = random_pair(np.random.default_rng(1))[0]
    settings = PyramidSettings([3, 7], [3], ["f1", "match", "fss"], per_class=True)

    def results(runner):
        outputs = {"rasters": {"f1": "f1.tif"}, "report": "report.html"}
        pyramid = focal_pyramid(pair, settings, present=[1, 2], **outputs, runner=runner)
        hotspots = find_hotspots(pair, window=3, threshold=0.9, in_reference=[1], runner=runner)
        return pyramid.table("levels"), hotspots.table("output"), read("f1.tif")

    *tables, slices = results(Runner(dask, block=(8, 8)))
    *expected, expected_slices = results(Runner(threads=2, block=(8, 8)))
    assert tables == expected
    assert tables[1].rows
    assert slices == pytest.approx(expected_slices, nan_ok=True)
