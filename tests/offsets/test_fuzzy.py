"""Fuzzy similarity and its causes, against the definition worked out cell by cell."""

import re
from pathlib import Path

import numpy as np
import pytest

from map_agreement.algorithms import (
    InvalidClassTable,
    InvalidSetting,
    LimitExceeded,
    Pair,
    Raster,
    Runner,
    compare,
    error_sources,
)
from map_agreement.algorithms.offsets import causes
from support import brute
from support.cases import random_pair, random_runner
from support.files import named, patchy, raster, read, text_file


class Definition:
    """Hagen-Zanker (2009), over all pairs of scored cells."""

    def __init__(self, reference, predicted, radius, halving, alike, weights=1.0):
        self.scored = brute.known(reference) & brute.known(predicted)
        self.weights = np.broadcast_to(weights, reference.shape)[self.scored]
        self.weights = self.weights / self.weights.sum()
        places = np.argwhere(self.scored)
        self.a, self.b = a, b = [m[self.scored].astype(int) for m in (reference, predicted)]
        apart = np.linalg.norm(places[:, None] - places, axis=-1)
        decay = np.where(apart <= radius, 2 ** (-apart / halving), 0)
        of_a = np.array([(decay * alike[a, j]).max(1) for j in range(len(alike))]).T
        of_b = np.array([(decay * alike[i, b]).max(1) for i in range(len(alike))]).T
        pairs = np.minimum(of_a[:, b], of_b[:, a].T)
        self.similarity = pairs.diagonal()
        self.observed, self.expected = (
            self.weights @ self.similarity,
            self.weights @ pairs @ self.weights,
        )
        self.apart = np.maximum(
            np.where(a == b[:, None], apart, np.inf).min(1),
            np.where(b == a[:, None], apart, np.inf).min(1),
        )

    def scores(self):
        return {
            "fuzzy_match": self.observed,
            "fuzzy_expected": self.expected,
            "fuzzy_kappa": (self.observed - self.expected) / (1 - self.expected),
            "share_near": self.weights @ ((self.a != self.b) & (self.similarity > 0)),
            "share_far": self.weights @ (self.similarity == 0),
        }


def assert_scores(result, expected):
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(24))
def test_everything_equals_the_definition_across_block_seams(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(causes, "_TILE", (7, 9))
    count = int(rng.integers(2, 8))
    pair, reference, predicted = random_pair(rng, classes=range(count))
    radius, halving = [0, 1, 1.5, 2, 4, 6.5, 12, 17][seed % 8], rng.choice([0.5, 2, 5])
    alike = np.maximum(
        np.eye(count), rng.choice([0, 0, 0, 0.3, 0.8, 1], (count, count)) * (seed > 7)
    )
    result = error_sources(
        pair,
        radius=radius,
        halving=halving,
        similarity=[(*at, value) for at, value in np.ndenumerate(alike)] if seed > 7 else None,
        output="misses.tif",
        output_similarity="similarity.tif",
        report="report.html",
        runner=random_runner(rng),
    )
    truth = Definition(reference, predicted, radius, halving, alike)
    assert_scores(result, truth.scores())

    similarity, misses = read("similarity.tif"), read("misses.tif")
    assert similarity[truth.scored] == pytest.approx(truth.similarity)
    assert np.isnan(similarity[~truth.scored]).all()
    expected = np.where(brute.known(reference), 3, 255)
    expected[truth.scored] = np.select([truth.a == truth.b, truth.similarity > 0], [0, 1], 2)
    assert (misses == expected).all()

    for row in result.table("tolerance").records():
        among = np.ones(truth.a.size, bool) if row["class"] is None else truth.a == row["class"]
        assert row["match"] == pytest.approx((truth.apart[among] <= row["distance"] + 1e-9).mean())
        assert row["metres"] == pytest.approx(10 * row["distance"])


def test_scores_are_weighted_by_area():
    rng = np.random.default_rng(0)
    pair, reference, predicted = random_pair(
        rng, transform=(0, 3, 0, 85, 0, -3), crs="+proj=longlat +R=6371000"
    )
    areas = -np.diff(np.sin(np.radians(85 - 3 * np.arange(len(reference) + 1))))[:, None]
    truth = Definition(reference, predicted, 4, 2, np.eye(4), areas)
    assert_scores(error_sources(pair, runner=random_runner(rng)), truth.scores())


def test_hundreds_of_classes():
    rng = np.random.default_rng(0)
    maps = [rng.permutation(600).reshape(24, 25) % 300 for _ in range(2)]
    pair = Pair(*(Raster(raster(f"{i}.tif", m)) for i, m in enumerate(maps)), nodata="none")
    truth = Definition(*(m.astype(object) for m in maps), 4, 2, np.eye(300))
    assert_scores(error_sources(pair), truth.scores())
    with pytest.raises(LimitExceeded, match="have 300 classes"):
        error_sources(pair, radius=20)


def test_plum_island(data):
    maps = (Raster(data / f"landcover/plum_island_{year}.tif") for year in (1985, 1991))
    pair = Pair(*maps)
    scores = error_sources(pair, runner=Runner(block=(100, 130))).scores
    found = [scores[name] for name in ("fuzzy_match", "fuzzy_expected", "fuzzy_kappa")]
    assert found == pytest.approx([0.982806, 0.591593, 0.957901], abs=5e-7)
    cohen = compare(pair).scores["kappa"]
    assert error_sources(pair, radius=0).scores["fuzzy_kappa"] == pytest.approx(cohen)


def test_one_class_has_no_kappa():
    flat = Raster(raster("flat.tif", [[1]]))
    scores = error_sources(Pair(flat, flat), report="report.html").scores
    assert (scores["fuzzy_match"], scores["fuzzy_kappa"], scores["share_far"]) == (1, None, 0)


def test_the_bar_counts_each_differing_cell_once():
    rng = np.random.default_rng(0)
    reference = patchy(rng, (40, 40), [0, 1, 2, 3], 4)
    predicted = np.roll(reference, 2, 1)
    predicted[:14, :14] = patchy(rng, (14, 14), [0, 1, 2, 3], 7)
    predicted[30:] = np.roll(reference, 1, 0)[30:]
    pair = Pair(Raster(raster("r.tif", reference)), Raster(raster("p.tif", predicted)))
    error_sources(pair, similarity=[(0, 1, 0.5)], report="report.html")

    alike = np.eye(4)
    alike[0, 1] = alike[1, 0] = 0.5
    truth = Definition(reference.astype(object), predicted.astype(object), 4, 2, alike)
    mended = (np.pad(predicted[:, 2:], ((0, 0), (0, 2)), constant_values=-1) == reference).ravel()
    tests = [mended, alike[truth.a, truth.b] > 0, truth.apart < 1.5, truth.similarity > 0]
    shares = np.bincount(np.select(tests, range(4), 4)[truth.a != truth.b]) / sum(
        truth.a != truth.b
    )
    names = ["Offset", "Similar classes", "Blurred edges", "Other near misses", "Far misses"]
    shown = dict(re.findall(r">([\w ]+) · ([\d.]+%)<", Path("report.html").read_text("utf-8")))
    assert [shown[name] for name in names] == [f"{share:.1%}" for share in shares]


def forests():
    names = ["", "Oak", "Pine", "Water"]
    return Pair(
        Raster(named("r.tif", [1, 2, 3, 3], names)), Raster(named("p.tif", [2, 1, 3, 3], names))
    )


@pytest.mark.parametrize(
    "text",
    [
        "reference,predicted,similarity\n1,2,0.5\n",
        "1,2,0.5",
        "a,b,how alike\n2,1,.5\n1,1,1\n",
        "Forests\r\n\r\nSimilarity;Note;Prediction;REFERENCE\r\n0,5;trees;pine; OAK\r\n;;3;1\r\n",
        ",1,2,3\n1,1,0.5,0\n2,0.5,1,0\n3,0,0,1\n",
        "class\tOak\tPine\nOak\t1\t0.5\nPine\t\t1\n",
    ],
)
def test_a_similarity_table_as_people_save_it(text):
    result = error_sources(forests(), radius=0, similarity=text_file("alike.csv", text))
    assert result.scores["fuzzy_match"] == 0.75


def test_classes_that_the_maps_lack_are_named():
    result = error_sources(forests(), similarity=[(1, 2, 0.5), ("Oak", "Pien", 0.5)])
    assert any("Neither map has" in each and "Pien" in each for each in result.warnings)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 2, 0.5), (1, 3, 50)], "Row 2 .* from 0 to 1"),
        ([(1, 2, 0.5), (1, 3, "high")], "Row 2 .*“high”"),
        ([(1, 2, "nan")], "Row 1 .* from 0 to 1"),
        ([(1, None, 0.5)], "Row 1 .* lacks a class"),
        ([(1, 2, 0.5), ("Oak", "Pine", 0.6)], "already have 0.5"),
        ([(1, 1, 0.5)], "always 1 with itself"),
        ([(7, 8, 0.5)], "Oak, Pine, Water"),
        ([("value", "class")], "has no pairs"),
        ([("class", "Oak", "Pine", "Water"), ("Oak", 1, 0.5, 0)], "has no pairs"),
    ],
)
def test_a_bad_similarity_table_is_refused(rows, message):
    with pytest.raises(InvalidClassTable, match=message):
        error_sources(forests(), similarity=rows, output="misses.tif")
    assert not Path("misses.tif").exists()


@pytest.mark.parametrize("setting", [{"radius": 33}, {"radius": -1}, {"halving": 0}])
def test_settings_out_of_range_are_refused(setting):
    with pytest.raises(InvalidSetting, match="Give one"):
        error_sources(forests(), **setting)
