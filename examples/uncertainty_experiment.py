"""Does a classifier's own doubt foretell its accuracy?

Eleven three-band images of one landscape are drawn with more and more overlap between classes.
Each is classified by maximum likelihood with equal priors, and judged through the plugin.

    scripts/with-qgis -m examples.uncertainty_experiment
"""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from scripts.headless import processing_with_plugin
from scripts.samples import terrain, write_raster

CLASS_MEANS = np.array(
    [[60, 80, 50], [90, 110, 70], [70, 130, 110], [120, 95, 100], [105, 140, 135]]
)
SPREADS = np.linspace(7, 22, 11)


def class_probabilities(image: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """From a Gaussian that is fitted to each class. Bands are on the last axis."""
    scores = []
    for cls in range(len(CLASS_MEANS)):
        gaps, covariance = image - image[truth == cls].mean(axis=0), np.cov(image[truth == cls].T)
        distances = ((gaps @ np.linalg.inv(covariance)) * gaps).sum(axis=-1)
        scores.append(-(distances + np.linalg.slogdet(covariance)[1]) / 2)
    likelihoods = np.exp(scores - np.max(scores, axis=0))
    return (likelihoods / likelihoods.sum(axis=0)).astype(np.float32)


def experiment(processing: Any, folder: Path, side: int = 512, seed: int = 0) -> np.ndarray:
    """A row of MQS, accuracy and kappa for each image."""
    rng = np.random.default_rng(seed)
    height = terrain(rng, (side, side), (side // 4, side // 11))
    truth = np.digitize(height, np.quantile(height, [0.15, 0.35, 0.6, 0.85]))
    reference = write_raster(folder / "truth.tif", (truth + 1).astype("uint8"))
    rows = []
    for number, spread in enumerate(SPREADS):
        image = rng.normal(CLASS_MEANS[truth], spread)
        probabilities = write_raster(
            folder / f"image{number}.tif", class_probabilities(image, truth)
        )
        doubt = processing.run(
            "mapagreement:uncertainty", {"INPUT": probabilities, "OUTPUT_CLASS": "TEMPORARY_OUTPUT"}
        )
        scores = processing.run(
            "mapagreement:compare", {"REFERENCE": reference, "PREDICTED": doubt["OUTPUT_CLASS"]}
        )
        rows.append((doubt["MQS"], scores["MATCH"], scores["KAPPA"]))
    return np.array(rows)


def fit(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The slope and R²."""
    return np.polyfit(x, y, 1)[0], np.corrcoef(x, y)[0, 1] ** 2


if __name__ == "__main__":
    with processing_with_plugin() as qgis_processing, tempfile.TemporaryDirectory() as scratch:
        table = experiment(qgis_processing, Path(scratch))
    print("   MQS  Accuracy  Kappa")
    for row in table:
        print("{:6.3f} {:9.3f} {:6.3f}".format(*row))
    for name, column in (("Accuracy", 1), ("Kappa", 2)):
        print(
            "{} against MQS: slope {:.3f}, R² {:.4f}".format(
                name, *fit(table[:, 0], table[:, column])
            )
        )
