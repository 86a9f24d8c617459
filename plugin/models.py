"""The shipped models, as the toolbox shows them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm

from ..algorithms.frontend import tr
from . import parameters as declare

MODELS = Path(__file__).parents[1] / "models"


def shipped_models() -> Iterator[QgsProcessingModelAlgorithm]:
    # The files cannot name our drop-downs, whose path depends on the plugin's folder.
    widgets = {each.name(): each.metadata() for each in (*declare.pair(), declare.present())}
    for path in sorted(MODELS.glob("*.model3")):
        model = QgsProcessingModelAlgorithm()
        model.fromFile(str(path))
        model.setGroup(tr("Models"))
        for parameter in model.parameterDefinitions():
            parameter.setMetadata(widgets.get(parameter.name(), parameter.metadata()))
        yield model
