"""Ranking and thresholds on other processes."""

from pathlib import Path

import numpy as np

from map_agreement.algorithms import Pair, Raster, Runner, best_threshold, rank_maps
from support.files import patchy, raster, read


def test_both_jobs_run_unchanged_on_dask(dask):
    rng = np.random.default_rng(0)
    truth, *maps = (
        Raster(raster(f"{name}.tif", patchy(rng, (40, 30), [0, 1, 1, 2, 2, 9]), "uint8", 9))
        for name in "tabc"
    )
    depth = Raster(raster("depth.tif", rng.normal(read(truth.path), 1), "float32"))

    def results(runner):
        found = []
        for reference in (truth, None):
            paths = {"output": "count.tif", "output_consensus": "consensus.tif"}
            result = rank_maps(maps, reference, **paths, report="r.html", runner=runner)
            found += [
                result.scores,
                result.tables,
                *(read(each).tolist() for each in paths.values()),
            ]
        best_threshold(Pair(truth, depth), present=[2], report="t.html", runner=runner)
        return found, Path("t.html").read_bytes()

    assert results(Runner(dask, block=(16, 16))) == results(Runner(threads=2))
