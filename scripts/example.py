"""Write the maps of "Open the example": the demo's, with the model in a legend of its own."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

from .demo import LEGEND, sample_maps
from .headless import processing_with_plugin
from .samples import terrain, write_raster

MODEL_LEGEND = {
    10: ("Broadleaf", "#4c9a2a"),
    20: ("Conifer", "#14532d"),
    30: ("Pasture", "#d4e157"),
    40: ("Crops", "#e8a0d8"),
    80: ("Water", "#1f5fbf"),
    90: ("Marsh", "#19a7a0"),
    99: ("Cloud", "#f2f2f2"),
}
# The model's value for its holes, each class of the survey, and conifers.
MODEL_VALUES = (99, 80, 90, 40, 30, 10, 20)
FOREST, CONIFERS = 5, 6
# How each class looks from the air: its colour, and how grainy it is.
LOOKS = {
    1: ((38, 62, 92), 1),
    2: ((84, 112, 102), 5),
    3: ((186, 164, 118), 2),
    4: ((124, 150, 82), 4),
    5: ((66, 104, 52), 12),
    CONIFERS: ((26, 54, 42), 7),
}
JPEG = ("TILED=YES", "COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=60")


def imagery(cover: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Red, green and blue, at half the cell size."""
    classes = cover.repeat(2, 0).repeat(2, 1) - 1
    colors, grains = (np.array(column)[classes] for column in zip(*LOOKS.values()))
    shade = grains * terrain(rng, classes.shape, (2,)) + 4 * terrain(rng, classes.shape, (40, 9))
    return (np.moveaxis(colors, -1, 0) + shade).clip(0, 255).astype("uint8")


def write_example(folder: Path) -> None:
    """The plugin must be loaded."""
    from map_agreement.algorithms.classes.styles import Legend, Swatch
    from map_agreement.plugin.outputs.styles import raster_qml

    rng = np.random.default_rng(7)
    survey, model = sample_maps()
    # Where forest is coniferous, which the survey does not tell.
    is_cold = terrain(rng, survey.shape, (57, 21)) > 0.2
    model = np.where((model == FOREST) & is_cold[1::3, 1::3], CONIFERS, model)
    model = np.array(MODEL_VALUES, "uint8")[model]
    cover = np.where((survey == FOREST) & is_cold, CONIFERS, survey)
    folder.mkdir(parents=True, exist_ok=True)
    write_raster(folder / "imagery.tif", imagery(cover, rng), 5, options=JPEG)
    for name, values, cell, legend in (
        ("survey", survey, 10, LEGEND),
        ("model", model, 30, MODEL_LEGEND),
    ):
        write_raster(folder / f"{name}.tif", values, cell, 0)
        style = Legend(tuple(Swatch(value, *look) for value, look in legend.items()))
        (folder / f"{name}.qml").write_text(raster_qml(style), encoding="utf-8")


if __name__ == "__main__":
    with processing_with_plugin():
        write_example(Path(sys.argv[1]))
