"""The definitions, cell by cell and window by window. `None` is an empty cell."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np


def with_none(values, nodata):
    cells = values.astype(object)
    cells[(values == nodata) | (values != values)] = None
    return cells


def cell_under(transform, x, y):
    """Exactly, so that a centre on an edge goes to the higher row or column."""
    left, a, b, top, d, e = map(Fraction, transform)
    east, north, area = Fraction(x) - left, Fraction(y) - top, a * e - b * d
    return math.floor((north * a - east * d) / area), math.floor((east * e - north * b) / area)


def centre(transform, row, col):
    left, a, b, top, d, e = map(Fraction, transform)
    half = Fraction(1, 2)
    return left + (col + half) * a + (row + half) * b, top + (col + half) * d + (row + half) * e


def sampled(cells, source, target, shape):
    result = np.full(shape, None, object)
    for row, col in np.ndindex(*shape):
        under = cell_under(source, *centre(target, row, col))
        if all(0 <= index < size for index, size in zip(under, cells.shape)):
            result[row, col] = cells[under]
    return result


def majority(cells, source, target, shape):
    votes = {}
    for (row, col), cls in np.ndenumerate(cells):
        if cls is not None:
            votes.setdefault(cell_under(target, *centre(source, row, col)), Counter())[cls] += 1
    result = sampled(cells, source, target, shape)
    for cell in set(np.ndindex(*shape)) & set(votes):
        result[cell] = min(votes[cell].items(), key=lambda vote: (-vote[1], vote[0]))[0]
    return result


def crosstab(reference, predicted):
    return dict(
        Counter(pair for pair in zip(reference.ravel(), predicted.ravel()) if pair[0] is not None)
    )


def matrix_of(result):
    return {
        (row["reference"], row["predicted"]): row["cells"]
        for row in result.table("matrix").records()
    }


def five_scores(counts):
    both = {pair: cells for pair, cells in counts.items() if pair[1] is not None}
    predicted, total = sum(both.values()), sum(counts.values())

    def recalls(among):
        classes = {reference for reference, _ in among}
        return [
            among.get((k, k), 0) / sum(n for (r, _), n in among.items() if r == k) for k in classes
        ]

    equal = sum(cells for (r, p), cells in both.items() if r == p)
    ncbm = float(np.mean(recalls(both))) if both else None
    return {
        "match": equal / predicted if both else None,
        "match_corrected": equal / total if total else None,
        "ncbm": ncbm,
        "cbm1": ncbm * predicted / total if both else None,
        "cbm2": sum(recalls(counts)) / (len(recalls(counts)) + (total > predicted))
        if total
        else None,
    }


def window_sums(plane, size):
    """Of windows that are clipped at the edge."""
    half, sums = size // 2, np.zeros(plane.shape)
    for row, col in np.ndindex(*plane.shape):
        sums[row, col] = plane[
            max(row - half, 0) : row + half + 1, max(col - half, 0) : col + half + 1
        ].sum()
    return sums


def divided(top, bottom):
    return np.where(bottom > 0, top / np.maximum(bottom, 1e-300), np.nan)


def known(cells):
    return np.not_equal(cells, None)


def flood_fill(cells, diagonal):
    """The connected pieces of equal, non-negative cells, as sets, in reading order."""
    steps = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if diagonal or not (r and c)]
    waiting, found = {cell for cell, value in np.ndenumerate(cells) if value >= 0}, []
    while waiting:
        piece = [min(waiting)]
        waiting.remove(piece[0])
        for row, col in piece:
            for cell in {(row + r, col + c) for r, c in steps} & waiting:
                if cells[cell] == cells[row, col]:
                    waiting.remove(cell)
                    piece.append(cell)
        found.append(set(piece))
    return found
