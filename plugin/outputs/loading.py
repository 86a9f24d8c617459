"""How a run's results reach the user: the names, group and styles of layers, and its reports."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
)

from ...algorithms import Result
from ...algorithms.frontend import tr
from .styles import Styler

# The roles of the inputs that are no subject of a run, and of those that it is judged against.
_PLACES = {"area", "exclude", "strata", "zones"}
_REFERENCES = ("reference", "points")


class ResultLayer(NamedTuple):
    """An output that is to be opened. Unless it `is_new`, `source` is the id of its layer."""

    output: str
    given: QgsProcessingOutputLayerDefinition
    source: str
    title: str
    qml: str
    is_raster: bool
    is_new: bool


def maps_title(result: Result) -> str:
    """Such as "model vs survey"."""
    inputs = result.provenance.get("inputs", {})
    names = [
        facts["name"] for role, facts in inputs.items() if role not in {*_PLACES, *_REFERENCES}
    ]
    subject = ", ".join(names) if len(names) < 3 else tr("{count} maps", count=len(names))
    reference = next((inputs[role]["name"] for role in _REFERENCES if role in inputs), "")
    if subject and reference:
        return tr("{maps} vs {reference}", maps=subject, reference=reference)
    return subject or reference


def load_on_completion(
    layers: Sequence[ResultLayer],
    tool: str,
    maps: str,
    groups: Collection[str],
    context: QgsProcessingContext,
) -> None:
    """Several layers get a group of their own, unlike any of the project's `groups`.

    Layers that a model or a script has named are left to it.
    """
    grouped = [each.output for each in layers if each.is_new and not each.given.destinationName]
    first = _titled(tool, maps)
    names = itertools.chain([first], (f"{first} ({number})" for number in itertools.count(2)))
    group = next(name for name in names if name not in groups)
    hints = QgsProcessingUtils.LayerHint
    for layer in layers:
        details = QgsProcessingContext.LayerDetails(
            layer.given.destinationName or _titled(layer.title, maps),
            layer.given.destinationProject,
            layer.output,
            hints.Raster if layer.is_raster else hints.Vector,
        )
        if len(grouped) > 1 and layer.output in grouped and Qgis.QGIS_VERSION_INT >= 33200:
            details.groupName = group
            details.layerSortKey = int(not layer.is_raster)  # A raster would hide the others.
        if layer.qml:
            details.setPostProcessor(Styler(layer.qml))
        context.addLayerToLoadOnCompletion(layer.source, details)


def without_batch_reports(
    results: dict[str, Any], algorithm: QgsProcessingAlgorithm, feedback: QgsProcessingFeedback
) -> dict[str, Any]:
    """QGIS's batch dialog raises an error for any HTML result, so there the log names reports."""
    if not feedback.metaObject().className().endswith("BatchFeedback"):
        return results
    for output in algorithm.outputDefinitions():
        if output.type() == "outputHtml" and (path := results.pop(output.name(), None)):
            feedback.pushInfo(f"{output.description()}: {path}")
    return results


def _titled(title: str, maps: str) -> str:
    return f"{title}: {maps}" if maps else title
