"""The peers from PyPI, as a user would call them. This runs in their own environment.

Each imports only what it uses, so that its peak memory is its own.
"""

from __future__ import annotations

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import rasterio

WINDOWS = range(3, 102, 2)
STEP, COMPACTNESS = 20, 20
RADIUS, HALVING = 4, 2


def read(path: str) -> np.ndarray:
    with rasterio.open(path) as file:
        return file.read()


def read_each(*paths: str) -> list[np.ndarray]:
    with ThreadPoolExecutor() as pool:
        return [bands[0] for bands in pool.map(read, paths)]


def match_of(first: np.ndarray, second: np.ndarray) -> float:
    import cv2

    counts = cv2.calcHist([first, second], [0, 1], None, [256, 256], [0, 256, 0, 256])
    return np.trace(counts, dtype=float) / counts.sum(dtype=float)


def opencv_scores(reference: str, predicted: str) -> Any:
    return match_of(*read_each(reference, predicted))


def rusterize_scores(shapes: str, predicted: str) -> Any:
    import geopandas
    from rusterize import rusterize

    with rasterio.open(predicted) as file:
        cells, place = file.read(1), {"res": file.res, "extent": tuple(file.bounds)}
    frame = geopandas.read_file(shapes)
    burnt = rusterize(frame, **place, field="code", background=0, encoding="numpy", dtype="uint8")
    return match_of(burnt[0], cells)


def gval_flood(reference: str, predicted: str) -> Any:
    import gval  # noqa: F401 - adds itself to xarray
    import rioxarray

    benchmark, candidate = (
        rioxarray.open_rasterio(path, mask_and_scale=True) for path in (reference, predicted)
    )
    scores = candidate.gval.categorical_compare(
        benchmark, positive_categories=[2], negative_categories=[0, 1]
    )[2]
    return scores["critical_success_index"].item()


def inner(size: int) -> tuple[slice, ...]:
    return (slice(size // 2, -(size // 2)),) * 2


def scipy_pyramid(reference: str, predicted: str) -> Any:
    from scipy.ndimage import uniform_filter

    first, second = (cells > 0 for cells in read_each(reference, predicted))
    planes, levels = [plane.astype(float) for plane in (first & second, first, second)], []
    for size in WINDOWS:
        both, r, p = (np.rint(uniform_filter(each, size)[inner(size)] * size**2) for each in planes)
        with np.errstate(invalid="ignore"):
            levels.append(
                [(np.nanmean(s), np.nanstd(s)) for s in (both / p, both / r, 2 * both / (r + p))]
            )
    return np.array(levels)[..., 0].T.ravel().tolist()


def opencv_levels(first: np.ndarray, second: np.ndarray) -> list[float]:
    """Mean precision, recall and F1 for each window size, on two threads."""
    import cv2

    cv2.setNumThreads(1)
    planes = [plane.view(np.uint8) for plane in (first & second, first, second)]

    def level(size: int) -> list[float]:
        both, r, p = (
            cv2.boxFilter(each, cv2.CV_32F, (size, size), normalize=False)[inner(size)]
            for each in planes
        )
        return [
            factor * cv2.meanStdDev(cv2.divide(both, of), mask=(of > 0).view(np.uint8))[0].item()
            for factor, of in ((1, p), (1, r), (2, cv2.add(r, p)))
        ]

    with ThreadPoolExecutor(2) as pool:
        return np.transpose(list(pool.map(level, WINDOWS))).ravel().tolist()


def opencv_pyramid(reference: str, predicted: str) -> Any:
    return opencv_levels(*(cells > 0 for cells in read_each(reference, predicted)))


def opencv_pyramids(reference: str, predicted: str) -> Any:
    first, second = read_each(reference, predicted)
    return [mean for k in np.unique(first) for mean in opencv_levels(first == k, second == k)]


def scores_skill(reference: str, predicted: str) -> Any:
    from scores.spatial import fss_2d_single_field

    first, second = read_each(reference, predicted)
    return [
        float(fss_2d_single_field(second, first, event_threshold=0.5, window_size=(size, size)))
        for size in WINDOWS
    ]


def pixels(image: str) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(read(image), 0, -1))


def skimage_segments(image: str) -> Any:
    from skimage.segmentation import slic

    values = pixels(image)
    count = values[..., 0].size // STEP**2
    ids = slic(values, count, COMPACTNESS / 255, convert2lab=False, min_size_factor=0.25)
    return int(ids.max())


def opencv_segments(image: str) -> Any:
    from cv2 import ximgproc

    slic = ximgproc.createSuperpixelSLIC(pixels(image), ximgproc.SLIC, STEP, COMPACTNESS)
    slic.iterate(10)
    slic.enforceLabelConnectivity(25)
    return int(slic.getLabels().max()) + 1


def fast_slic_segments(image: str) -> Any:
    from fast_slic.avx2 import SlicAvx2

    values = pixels(image)
    count = values[..., 0].size // STEP**2
    slic = SlicAvx2(num_components=count, compactness=COMPACTNESS, convert_to_lab=False)
    return int(slic.iterate(values).max()) + 1


def sklearn_roc(reference: str, predicted: str) -> Any:
    from sklearn.metrics import roc_auc_score, roc_curve

    present, values = (cells.ravel() for cells in read_each(reference, predicted))
    roc_curve(present, values)
    return roc_auc_score(present, values)


def scipy_fuzzy_match(reference: str, predicted: str) -> Any:
    from scipy.ndimage import distance_transform_edt

    def nearness(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        distances = np.full(own.shape, np.inf)
        for k in np.unique(own):
            np.copyto(distances, distance_transform_edt(own != k), where=other == k)
        return np.where(distances <= RADIUS, 2 ** (-distances / HALVING), 0)

    first, second = read_each(reference, predicted)
    return np.minimum(nearness(first, second), nearness(second, first)).mean()


def timed(name: str, *paths: str) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = globals()[name](*paths)
    return time.perf_counter() - start, answer


if __name__ == "__main__":
    # After the first run everything is imported, compiled and cached.
    runs = [timed(*sys.argv[1:]) for _ in range(2)]
    runs += [timed(*sys.argv[1:])] if runs[1][0] < 3 else []
    print(json.dumps(min(runs)))
