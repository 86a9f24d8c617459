import threading

import numpy as np
import pytest
from osgeo import gdal

from map_agreement.algorithms import (
    Cancelled,
    Pair,
    Polygons,
    Raster,
    Runner,
    balanced_match,
    compare,
    find_hotspots,
    focal_pyramid,
    match_score,
    zone_scores,
)
from map_agreement.algorithms.classes.values import Gap
from map_agreement.algorithms.metrics.crosstab import Crosstab
from support.cases import random_pair
from support.files import UTM, box, read, wkb


def test_outcomes_come_in_order_and_only_a_few_are_in_flight():
    started = []
    for item, outcome in Runner(threads=3).map(lambda n: started.append(n) or -n, range(100)):
        assert outcome == -item
        assert len(started) <= item + 5


@pytest.mark.parametrize("threads", [1, 2])
def test_no_more_threads_are_used_than_allowed(threads):
    used = {
        outcome
        for _, outcome in Runner(threads=threads).map(lambda _: threading.get_ident(), range(200))
    }
    assert len(used) <= threads


@pytest.mark.parametrize("job", [match_score, compare, focal_pyramid, find_hotspots])
def test_progress_rises_to_the_end(job):
    heard = []
    job(
        random_pair(np.random.default_rng(0))[0], runner=Runner(progress=heard.append, block=(4, 4))
    )
    assert heard == sorted(heard)
    assert heard[-1] == pytest.approx(1)
    assert np.diff([0, *heard]).max() < 0.35


def test_cancelling_stops_the_job_and_keeps_the_earlier_file(tmp_path):
    pair, heard = random_pair(np.random.default_rng(0))[0], []
    (tmp_path / "match.tif").write_text("earlier")
    with pytest.raises(Cancelled):
        match_score(
            pair,
            output="match.tif",
            runner=Runner(progress=heard.append, cancelled=lambda: len(heard) > 2, block=(2, 2)),
        )
    assert len(heard) == 3
    assert (tmp_path / "match.tif").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"r.tif", "p.tif", "match.tif"}


def test_gdal_settings_are_left_alone():
    before = gdal.GetCacheMax(), gdal.GetUseExceptions(), gdal.GetCacheUsed()
    match_score(random_pair(np.random.default_rng(0))[0], output="match.tif")
    assert (gdal.GetCacheMax(), gdal.GetUseExceptions(), gdal.GetCacheUsed()) == before


def test_counts_add_up_beyond_32_bits():
    part = Crosstab((1,), (1, Gap.EMPTY), np.array([[2**32 + 1, 1]]))
    assert (part + part + Crosstab((2,), (1,), np.array([[3]]))).cells.tolist() == [
        [2**33 + 2, 2],
        [3, 0],
    ]


def test_scores_and_zones_run_unchanged_on_dask(dask):
    pair = random_pair(np.random.default_rng(1))[0]
    pair = Pair(
        pair.reference,
        Raster(pair.predicted.path),
        Polygons.from_wkb([wkb(box(0, 0, 8.6, 30))], crs=UTM),
    )
    zones = Polygons.from_wkb([wkb(box(0, 0, 6, 6)), wkb(box(3, 3, 20, 20))], crs=UTM)

    def results(runner):
        match_score(pair, output="match.tif", runner=runner)
        balanced = balanced_match(pair, runner=runner)
        return (
            balanced.scores,
            balanced.table("matrix"),
            zone_scores(pair, zones, runner=runner).table("output"),
            read("match.tif").tolist(),
        )

    assert results(Runner(dask, block=(5, 5))) == results(Runner(threads=2))
