"""The draw is fair and repeatable, and its estimates hold the truth."""

import csv
import re
from collections import Counter

import numpy as np
import pytest
from osgeo import ogr

from map_agreement.algorithms import (
    Cancelled,
    Points,
    Polygons,
    Raster,
    Runner,
    SampleSettings,
    class_table_from_rows,
    design_sample,
    point_accuracy,
)
from map_agreement.algorithms.sampling import draw
from map_agreement.algorithms.sampling.allocation import allocate
from scripts.headless import ROOT
from support.files import UTM, box, patchy, raster, wkb
from support.samples import cells_under, landscape, stehman

WORLD = {"transform": (-180, 10, 0, 90, 0, -1), "crs": "EPSG:4326"}


def places(table):
    return np.array([ogr.CreateGeometryFromWkb(each).GetPoint_2D() for each in table.shapes.wkb]).T


def labelled(table, truth):
    x, y = places(table)
    attributes = dict(zip(table.columns, zip(*table.rows)))
    return Points(x, y, truth[cells_under(x, y)].tolist(), UTM, attributes=attributes)


def test_allocation_is_the_fair_share_within_its_bounds():
    rng = np.random.default_rng(0)
    for _ in range(300):
        most = rng.integers(1, 200, rng.integers(1, 8))
        weights, least = rng.integers(1, 50, most.size), np.minimum(most, rng.integers(0, 40))
        size = int(rng.integers(max(least.sum(), 1), most.sum() + 1))
        low, high = 0.0, 200.0
        for _ in range(60):
            scale = (low + high) / 2
            quotas = np.clip(scale * weights, least, most)
            low, high = (scale, high) if quotas.sum() < size else (low, scale)
        points = allocate(size, weights, least, most)
        assert points.sum() == size and (least <= points).all() and (points <= most).all()
        assert np.ptp(points - quotas) < 1 + 1e-6 and np.abs(points - quotas).max() < 1


@pytest.mark.parametrize("given", ["0.7,0.95", "0,7; 0,95", "0,7,0,95", "70% 95%", [0.7, 0.95]])
def test_expected_accuracies_as_people_type_them(given):
    assert SampleSettings(expected_accuracy=given).expected_accuracy == (0.7, 0.95)


@pytest.mark.parametrize("strips", [7, draw.MOST_STRIPS])
@pytest.mark.parametrize("place", [{}, WORLD], ids=["planar", "degrees"])
def test_a_seed_gives_the_same_points_whatever_the_blocks(monkeypatch, place, strips):
    monkeypatch.setattr(draw, "MOST_STRIPS", strips)
    values = patchy(np.random.default_rng(0), (180, 36), [1, 1, 1, 2, 300, 9])
    the_map = Raster(raster("map.tif", values, nodata=9, **place))

    def drawn(seed=1, **options):
        settings = SampleSettings(size=200, seed=seed)
        return design_sample(the_map, settings, runner=Runner(**options)).table("output")

    assert drawn() == drawn(block=(11, 5), threads=3) == drawn(block=(1, 36), threads=1)
    assert len({*drawn().shapes.wkb} & {*drawn(seed=2).shapes.wkb}) < 30


@pytest.mark.parametrize("strips", [1, 3, draw.MOST_STRIPS])
def test_cells_are_drawn_in_proportion_to_their_area(monkeypatch, strips):
    monkeypatch.setattr(draw, "MOST_STRIPS", strips)
    world = {"transform": (-180, 0.25, 0, 90, 0, -0.25), "crs": "EPSG:4326"}
    the_map = Raster(raster("map.tif", np.ones((360, 1440), np.uint8), **world))
    x, y = places(design_sample(the_map, SampleSettings(size=9000)).table("output"))
    # Equal steps in the sine of the latitude have equal areas.
    counts = np.histogram2d(x, np.sin(np.radians(y)), (4, 5), [(-180, 180), (0, 1)])[0]
    assert ((counts - 450) ** 2 / 450).sum() < 44  # Chi-squared on 19 degrees, at 1 in 1,000.


def test_every_set_of_cells_is_equally_likely():
    the_map = Raster(raster("map.tif", [[1, 1, 1], [1, 2, 2]]))
    pairs = Counter()
    for seed in range(300):
        settings = SampleSettings(size=3, minimum=0, seed=seed)
        table = design_sample(the_map, settings).table("output")
        own = (w for w, row in zip(table.shapes.wkb, table.records()) if row["stratum"] == 1)
        pairs[frozenset(own)] += 1
    assert len(pairs) == 6
    assert sum((count - 50) ** 2 / 50 for count in pairs.values()) < 20.5


def test_every_cell_can_be_drawn_even_at_the_pole():
    the_map = Raster(raster("map.tif", np.ones((90, 3)), **WORLD))
    table = design_sample(the_map, SampleSettings(size=270)).table("output")
    assert len(set(table.shapes.wkb)) == 270


def test_progress_and_cancelling():
    the_map, heard = Raster(raster("map.tif", landscape()[1])), []
    design_sample(the_map, runner=Runner(progress=heard.append, block=(20, 60)))
    assert heard == sorted(heard) and heard[-1] == pytest.approx(1)
    with pytest.raises(Cancelled):
        design_sample(the_map, runner=Runner(cancelled=lambda: True))


def test_intervals_hold_the_truth_nine_times_in_ten():
    truth, first, second = landscape(shape=(300, 300))
    merged = np.array([0, 1, 2, 1, 3])
    table = class_table_from_rows([("value", "class"), *zip(range(1, 5), merged[1:].tolist())])
    paths = raster("first.tif", first), raster("second.tif", second)
    cases = {
        "own": (Raster(paths[0]), truth, first),
        "other": (Raster(paths[1]), truth, second),
        "merged": (Raster(paths[0], classes=table), merged[truth], merged[first]),
    }
    held, runs = Counter(), 200
    for seed in range(runs):
        sample = design_sample(Raster(paths[0]), SampleSettings(size=400, seed=seed))
        points = labelled(sample.table("output"), truth)
        for name, (the_map, true, mapped) in cases.items():
            result = point_accuracy(the_map, points)
            scores, row = result.scores, result.table("classes").records()[0]
            held[name] += abs(scores["accuracy"] - (true == mapped).mean()) <= scores["accuracy_ci"]
            held[name, "area"] += (
                abs(row["hectares"] - (true == 1).sum() / 100) <= row["hectares_ci"]
            )
    assert len(held) == 6
    assert all(0.9 * runs <= count < runs for count in held.values()), held


def test_both_jobs_run_unchanged_on_dask(dask):
    truth, first, second = landscape(shape=(30, 30))
    maps = Raster(raster("first.tif", first)), Raster(raster("second.tif", second))
    area = Polygons.from_wkb([wkb(box(0, 0, 25, 30))], crs=UTM)

    def results(runner):
        settings = SampleSettings(size=80, minimum=10)
        sample = design_sample(maps[0], settings, area=area, runner=runner).table("output")
        found = point_accuracy(maps[1], labelled(sample, truth), area=area, runner=runner)
        return sample, found.scores, found.table("classes")

    assert results(Runner(dask, block=(16, 16))) == results(Runner(threads=2))


def test_the_script_in_the_manual():
    truth, first, _ = landscape()
    raster("map.tif", first)
    page = (ROOT / "docs" / "sampling.md").read_text(encoding="utf-8")
    design, estimate = re.split(r"# Save.*", re.search(r"(?s)```python(.*?)```", page)[1])
    exec(design, names := {})
    cells, records = cells_under(*places(names["sample"])), names["sample"].records()
    with open("labelled.csv", "w", newline="") as file:
        sheet = csv.DictWriter(file, records[0])
        sheet.writeheader()
        sheet.writerows({**row, "reference": true} for row, true in zip(records, truth[cells]))
    exec(estimate, names)
    found = [names["result"].scores[name] for name in ("accuracy", "accuracy_ci")]
    assert found == pytest.approx(stehman(first, cells, (truth == first)[cells]))
