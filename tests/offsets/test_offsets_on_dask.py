import numpy as np

from map_agreement.algorithms import Pair, Raster, Runner, compare, error_sources
from support.files import cells_of, patchy, raster, read


def test_offsets_causes_and_the_ceiling_run_unchanged_on_dask(dask):
    cells = patchy(np.random.default_rng(0), (30, 30), [1, 2, 3], 2)
    pair = Pair(
        Raster(raster("r.tif", cells.repeat(2, 0).repeat(2, 1))),
        Raster(raster("p.tif", cells, transform=cells_of(20, 10, 20))),
    )

    def results(runner):
        outputs = {"output": "misses.tif", "report": "report.html"}
        causes = error_sources(pair, similarity=[(1, 2, 0.5)], **outputs, runner=runner)
        return causes.scores, compare(pair, runner=runner).scores, read("misses.tif").tolist()

    found = results(Runner(dask, block=(25, 35)))
    assert found == results(Runner(threads=2))
    assert found[0]["offset_x"] == found[1]["offset_x"] == -10
    assert found[1]["match_ceiling"] < 1
