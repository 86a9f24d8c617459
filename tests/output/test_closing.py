"""A raster is whole when it is delivered, whoever still refers to its dataset."""

import pytest
from osgeo import gdal

from map_agreement.algorithms import Pair, Raster, match_score
from support.files import raster, read


@pytest.mark.skipif(not hasattr(gdal.Dataset, "Close"), reason="GDAL cannot close on request yet")
@pytest.mark.parametrize("name", ["match.tif", "match.img", "match.png"])
def test_a_dataset_that_a_profiler_holds_is_closed(name, monkeypatch):
    pair = Pair(Raster(raster("r.tif", [[1, 2, 2]])), Raster(raster("p.tif", [[1, 1, 2]])))
    held = []

    def holding(create):
        def call(*args, **options):
            held.append(create(*args, **options))
            return held[-1]

        return call

    for method in ("Create", "CreateCopy"):
        monkeypatch.setattr(gdal.Driver, method, holding(getattr(gdal.Driver, method)))
    match_score(pair, output=name)
    assert held
    assert read(name).tolist() == [[1, 0, 1]]
