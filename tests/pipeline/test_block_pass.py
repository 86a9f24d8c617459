"""The one pass, and the results that come out of it."""

import pickle

import numpy as np
import pytest

from map_agreement import algorithms as api
from map_agreement.algorithms.classes.values import is_class
from map_agreement.algorithms.core.language import use_translator
from map_agreement.algorithms.metrics.scores import disagreement_scores
from map_agreement.algorithms.pipeline.block_pass import Reducer
from map_agreement.algorithms.pipeline.comparison import Comparison
from support.cases import random_pair, random_runner
from support.files import patchy, raster


class Surroundings(Reducer):
    """Keeps the classes of every map around each block, with -1 for none."""

    def __init__(self, halo):
        self.halo = halo

    def start(self, stack, runner):
        self.blocks = {}
        return lambda block: [m.each(lambda e: e if is_class(e) else -1, int) for m in block.maps]

    def reduce(self, window, part):
        self.blocks[window] = part


@pytest.mark.parametrize("count", [1, 2, 5])
def test_any_number_of_maps_with_any_halos(count):
    rng = np.random.default_rng(count)
    maps = np.array([patchy(rng, (17, 23), [1, 2, 3]) for _ in range(count)])
    sources = [api.Raster(raster(f"{index}.tif", each)) for index, each in enumerate(maps)]
    reducers = [Surroundings(halo) for halo in (0, 1, 20)]
    with Comparison(sources, api.MapSettings()) as comparison:
        counts = comparison.count_each(random_runner(rng), *reducers)
    for each, other in zip(counts, maps[1:]):
        assert each.match_scores()["match"] == pytest.approx((maps[0] == other).mean())
    for reducer in reducers:
        halo = reducer.halo
        padded = np.pad(maps, [(0, 0), (halo, halo), (halo, halo)], constant_values=-1)
        assert sum(window.cells for window in reducer.blocks) == 17 * 23
        for (row, col, height, width), part in reducer.blocks.items():
            assert (
                part == padded[:, row : row + height + 2 * halo, col : col + width + 2 * halo]
            ).all()


JOBS = {
    "compare": api.compare,
    "match_score": api.match_score,
    "balanced_match": api.balanced_match,
    "status_map": api.status_map,
    "confusion_surface": lambda pair: api.confusion_surface(pair, present=[1, 2]),
    "match_legends": api.match_legends,
    "focal_pyramid": lambda pair: api.focal_pyramid(pair, api.PyramidSettings(windows=[3, 5])),
    "find_hotspots": api.find_hotspots,
    "zone_scores": lambda pair: api.zone_scores(pair, pair.reference),
    "list_classes": lambda pair: api.list_classes(pair.reference),
    "disaggregate": lambda pair: api.disaggregate(pair.reference, factor=1, output="fine.tif"),
    "measure_uncertainty": lambda pair: api.measure_uncertainty(pair.reference),
    "make_supercells": lambda pair: api.make_supercells(pair.reference),
    "diagnose_supercells": lambda pair: api.diagnose_supercells(pair.reference, pair.predicted),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_result_can_be_pickled_with_its_grid_and_provenance(job):
    pair, reference, _ = random_pair(np.random.default_rng(0))
    result = JOBS[job](pair)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.scores, copy.grid.window.shape) == (result.scores, reference.shape)
    assert next(iter(copy.provenance["inputs"].values()))["name"] == "r.tif"
    for name in result.tables:
        assert copy.table(name).rows == result.table(name).rows


def test_a_question_survives_pickling_with_its_answers():
    wet = api.Raster(raster("r.tif", [[1, 0]], nodata=0))
    with pytest.raises(api.AmbiguousEmpty) as raised:
        api.confusion_surface(api.Pair(wet, wet))
    question = pickle.loads(pickle.dumps(raised.value))
    assert question.parameter == "REFERENCE_EMPTY"
    assert [each.parameters["REFERENCE_EMPTY"] for each in question.answers] == ["0", "unknown"]


def test_the_absent_class_has_one_id_in_every_language():
    pair = random_pair(np.random.default_rng(0))[0]
    use_translator(lambda text: f"«{text}»")
    try:
        table = api.confusion_surface(pair, present=[0, 1]).table("classes")
    finally:
        use_translator(str)
    assert [row["class"] for row in table.records()] == ["0", "1", "absent"]


def test_scores_take_areas_as_well_as_counts():
    counts = np.array([[5, 2, 0], [1, 4, 3], [2, 0, 6]])
    # Half the differences of the margins; the swapped cells; and the rest of the 8 errors.
    expected = {"quantity": 2 / 23, "exchange": 2 / 23, "shift": 4 / 23}
    assert disagreement_scores(counts) == pytest.approx(expected)
    assert disagreement_scores(counts / 100) == pytest.approx(expected)
