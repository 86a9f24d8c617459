"""The peers from PyPI, as a user would call them. This runs in their own environment."""

from __future__ import annotations

import json
import sys
import time
from typing import Any

try:
    import gval  # noqa: F401 - adds itself to xarray
    import numpy as np
    import rasterio
    import rioxarray
    from scipy.ndimage import uniform_filter
    from scores.spatial import fss_2d_single_field
    from skimage.segmentation import slic
except ImportError:
    sys.exit(127)

WINDOWS = range(3, 102, 2)


def read(path: str) -> np.ndarray:
    with rasterio.open(path) as file:
        return file.read()


def flood(reference: str, predicted: str) -> Any:
    benchmark, candidate = (
        rioxarray.open_rasterio(path, mask_and_scale=True) for path in (reference, predicted)
    )
    scores = candidate.gval.categorical_compare(
        benchmark, positive_categories=[2], negative_categories=[0, 1]
    )[2]
    return scores["critical_success_index"].item()


def pyramid(reference: str, predicted: str) -> Any:
    first, second = read(reference)[0] > 0, read(predicted)[0] > 0
    planes, levels = [plane.astype(float) for plane in (first & second, first, second)], []
    for size in WINDOWS:
        inner = (slice(size // 2, -(size // 2)),) * 2
        both, r, p = (np.rint(uniform_filter(plane, size)[inner] * size**2) for plane in planes)
        with np.errstate(invalid="ignore"):
            levels.append(
                [(np.nanmean(s), np.nanstd(s)) for s in (both / p, both / r, 2 * both / (r + p))]
            )
    return np.array(levels)[..., 0].T.ravel().tolist()


def skill(reference: str, predicted: str) -> Any:
    first, second = read(reference)[0], read(predicted)[0]
    return [
        float(fss_2d_single_field(second, first, event_threshold=0.5, window_size=(size, size)))
        for size in WINDOWS
    ]


def segments(image: str) -> Any:
    values = np.moveaxis(read(image), 0, -1)
    ids = slic(
        values, n_segments=values[..., 0].size // 400, compactness=20 / 255, convert2lab=False
    )
    return int(ids.max())


def timed(name: str, *paths: str) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = globals()[name](*paths)
    return time.perf_counter() - start, answer


if __name__ == "__main__":
    # The second run has everything compiled and cached.
    print(json.dumps(min(timed(*sys.argv[1:]) for _ in range(2))))
