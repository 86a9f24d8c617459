"""The example: two made-up land-cover maps with different legends, over made-up imagery."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsRasterLayer

from ...algorithms.frontend import tr, version
from .setup import profile_folder

MAPS = Path(__file__).parents[2] / "examples" / "maps"


def load_example(canvas: Any) -> tuple[QgsRasterLayer, QgsRasterLayer]:
    """Add its layers to the project, and return the reference and the prediction."""
    # Windows could not upgrade the plugin while QGIS holds a file in its folder open.
    folder = profile_folder() / f"example-{version()}"
    folder.mkdir(parents=True, exist_ok=True)
    for path in MAPS.iterdir():
        if not (folder / path.name).exists():
            shutil.copyfile(path, folder / path.name)
    names = {"imagery": tr("Imagery"), "survey": tr("Survey"), "model": tr("Model")}
    layers = [QgsRasterLayer(str(folder / f"{stem}.tif"), name) for stem, name in names.items()]
    project = QgsProject.instance()
    project.setCrs(layers[0].crs())
    for layer in layers:
        project.addMapLayer(layer, False)
        project.layerTreeRoot().insertLayer(0, layer)
    canvas.setExtent(layers[0].extent())
    return layers[1], layers[2]
