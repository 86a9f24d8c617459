"""The codes in a confusion matrix are the values of the raster that comes with it."""

from collections import Counter

import numpy as np
import pytest

from map_agreement.algorithms import compare, confusion_surface
from support import brute
from support.cases import random_pair, random_runner
from support.files import read


def cells_by(column, result):
    cells = Counter()
    for row in result.table("matrix").records():
        cells[row[column]] += row["cells"]
    return cells


def cells_of_raster(path):
    return Counter(value for value in read(path).ravel().tolist() if value != 255)


@pytest.mark.parametrize("present", ["2,3", "0,1", "1-4", ""])
def test_the_code_is_that_of_the_surface_that_is_written(present):
    pair = random_pair(np.random.default_rng(0), classes=range(5))[0]
    alone = confusion_surface(pair, present=present, output="a.tif")
    assert cells_by("code", alone) == cells_of_raster("a.tif")
    both = confusion_surface(pair, present=present, output="a.tif", output_classes="b.tif")
    assert cells_by("code", both) == cells_of_raster("b.tif")
    assert cells_by("presence_code" if present else "code", both) == cells_of_raster("a.tif")


@pytest.mark.parametrize("seed", range(4))
def test_compare_gives_each_row_of_its_matrix_a_value_on_the_class_surface(seed):
    rng = np.random.default_rng(seed)
    pair, reference, predicted = random_pair(rng, classes=range(2 + seed))
    result = compare(pair, present=[1], output_classes="pairs.tif", runner=random_runner(rng))
    assert brute.matrix_of(result) == brute.crosstab(reference, predicted)
    codes = {(r["reference"], r["predicted"]): r["code"] for r in result.table("matrix").records()}
    assert len(set(codes.values())) == len(codes)
    expected = [codes.get(each, 255) for each in zip(reference.ravel(), predicted.ravel())]
    assert read("pairs.tif").ravel().tolist() == expected
    assert "code" not in compare(pair).table("matrix").columns
