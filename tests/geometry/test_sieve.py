import numpy as np
import pytest

from map_agreement.algorithms.geometry.sieve import sieve_seams, sieve_strip
from support import brute
from support.files import patchy


@pytest.mark.parametrize("seed", range(100))
def test_only_small_pieces_merge_and_none_is_left_beside_another(seed):
    rng = np.random.default_rng(seed)
    labels = patchy(rng, rng.integers(1, 25, 2), [-1, 0, 1, 2], 1 + seed % 3)
    labels[3 : 3 + seed % 4] = -1
    smallest, height = rng.integers(1, 12), rng.integers(1, 9)
    strips = [
        sieve_strip(smallest, labels[top : top + height]) for top in range(0, len(labels), height)
    ]
    ids = np.vstack(list(sieve_seams(smallest, strips)))

    assert ((ids == 0) == (labels < 0)).all()
    before, after = brute.flood_fill(labels, False), brute.flood_fill(ids - 1, False)
    islands = brute.flood_fill(np.minimum(labels, 0), False)
    assert [ids[min(segment)] for segment in after] == list(range(1, len(after) + 1))
    for segment in after:
        parts = [piece for piece in before if piece & segment]
        assert set().union(*parts) == segment
        assert sum(len(piece) >= smallest for piece in parts) <= 1
        assert len(segment) >= smallest or segment in islands
