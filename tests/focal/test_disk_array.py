import numpy as np
import pytest

from map_agreement.algorithms.core.grid import Window
from map_agreement.algorithms.focal.disk_array import DiskArray


@pytest.mark.parametrize("width", [7, 512, 1024, 1300])
def test_any_rectangle_reads_as_from_a_padded_array(tmp_path, width):
    rng, whole = np.random.default_rng(width), Window(0, 0, 20, 1300)
    values, blocks = rng.integers(1, 999, (2, *whole.shape), "uint16"), whole.blocks(8, width)
    stored = DiskArray.create(tmp_path / "array", values.dtype, 2, whole, blocks[0])
    for block in blocks:
        stored.write(block, values[(slice(None), *block.slices)])
    padded = np.pad(
        np.pad(values, ((0, 0), (0, 60), (0, 1400)), "edge"), ((0, 0), (30, 0), (700, 0))
    )
    for corner, shape in zip(
        rng.integers((-30, -700), (40, 1500), (40, 2)), rng.integers(1, (30, 1100), (40, 2))
    ):
        window = Window(*corner.tolist(), *shape.tolist())
        assert (
            stored.read(window)
            == padded[(slice(None), *window.moved(Window(30, 700, 0, 0)).slices)]
        ).all()
