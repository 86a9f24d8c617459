import numpy as np

from map_agreement.algorithms import GridChoice, Pair, Raster, Runner, zone_scores
from map_agreement.algorithms.geometry import ring_store
from support.files import raster
from support.places import polygons_of, rectangle, star


def test_polygons_on_disk_and_majority_in_another_crs_run_on_dask(dask, monkeypatch):
    monkeypatch.setattr(ring_store, "MOST_BYTES_IN_MEMORY", 0)
    rng = np.random.default_rng(0)
    polar = {"transform": (-3e6, 1e5, 0, 3e6, 0, -1e5), "crs": "EPSG:3413"}
    north = {"transform": (-180, 0.5, 0, 90, 0, -0.5), "crs": "EPSG:4326"}
    pair = Pair(
        Raster(raster("r.tif", rng.integers(1, 4, (60, 60)), **polar)),
        Raster(raster("p.tif", rng.integers(1, 4, (90, 720)), **north)),
        polygons_of([[[rectangle(-180, 66.5, 180, 90)]]], "EPSG:4326"),
        grid=GridChoice.REFERENCE,
        majority=True,
    )
    zones = polygons_of([[[star(rng, x, 75, 14, 9)]] for x in (-40, 175)], "EPSG:4326")
    found = zone_scores(pair, zones, runner=Runner(dask, block=(32, 32)))
    expected = zone_scores(pair, zones, runner=Runner(block=(32, 32))).table("output")
    assert found.table("output") == expected
    assert all(row["cells_predicted"] for row in expected.records())
