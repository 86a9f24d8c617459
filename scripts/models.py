"""Write the two shipped models. Run it on the oldest QGIS, so that every version opens them."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildDependency,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Wire
from qgis.PyQt.QtCore import QPointF

from .headless import processing_with_plugin

COLUMN, ROW = 420, 70


def new_model(name: str, about: str, inputs: list[Any]) -> tuple[Any, dict[str, Any]]:
    """A model, and a wire from each of its inputs."""
    model = QgsProcessingModelAlgorithm(name, "Map Agreement")
    model.setHelpContent({"ALG_DESC": about})
    for row, definition in enumerate(inputs):
        definition.setMetadata({})
        box = QgsProcessingModelParameter(definition.name())
        box.setPosition(QPointF(140, 60 + ROW * row))
        model.addModelParameter(definition, box)
    model.setParameterOrder([definition.name() for definition in inputs])
    return model, {each.name(): Wire.fromModelParameter(each.name()) for each in inputs}


def add_step(
    model: Any,
    name: str,
    tool: str,
    place: tuple[float, float],
    inputs: dict[str, Any],
    **outputs: str,
) -> None:
    """`outputs` gives a title to each output that the model keeps."""
    step = QgsProcessingModelChildAlgorithm(tool if ":" in tool else f"mapagreement:{tool}")
    step.setChildId(name)
    step.setDescription(name.replace("_", " ").capitalize())
    corner = QPointF(140 + COLUMN * place[0], 60 + ROW * place[1])
    step.setPosition(corner)
    for parameter, wire in inputs.items():
        step.addParameterSources(
            parameter, [wire if isinstance(wire, Wire) else Wire.fromStaticValue(wire)]
        )
    kept = {}
    for row, (output, title) in enumerate(outputs.items(), 1):
        kept[title] = QgsProcessingModelOutput(title, title)
        kept[title].setChildId(name)
        kept[title].setChildOutputName(output)
        kept[title].setPosition(corner + QPointF(190, 45 * row))
    step.setModelOutputs(kept)
    model.addChildAlgorithm(step)
    model.updateDestinationParameters()


def resolution_chain(declare: Any) -> Any:
    model, given = new_model(
        "Compare maps of different resolution",
        "The chain of Faye et al. (2024): disaggregate the prediction, then map its status and "
        "score its match and balanced match.",
        [
            declare.raster("REFERENCE", "Reference map"),
            declare.raster("PREDICTED", "Coarse predicted map"),
            declare.area(),
        ],
    )
    add_step(model, "disaggregate", "disaggregate", (1, 1), given, OUTPUT="Disaggregated map")
    fine = {**given, "PREDICTED": Wire.fromChildOutput("disaggregate", "OUTPUT")}
    add_step(model, "status", "statusmap", (2, 0), fine, OUTPUT="Status map")
    add_step(model, "match", "matchscore", (2, 3), fine, OUTPUT="Match map", SUMMARY="Match scores")
    add_step(
        model,
        "balanced_match",
        "balancedmatch",
        (2, 6),
        fine,
        SUMMARY="Balanced scores",
        CLASSES="Scores by class",
    )
    warning = {
        "MESSAGE": "Over a tenth of the reference is unpredicted: read the corrected scores.",
        "CONDITION": Wire.fromExpression("to_string(@Status_SHARE_UNPREDICTED) || ' > 0.1'"),
    }
    add_step(model, "warn_of_gaps", "native:raisewarning", (3.2, 0), warning)
    step = model.childAlgorithm("warn_of_gaps")
    step.setDependencies([QgsProcessingModelChildDependency("status")])
    return model


def wetlands_chain(declare: Any) -> Any:
    pair = {each.name(): each for each in declare.pair()}
    names = [
        f"{side}{part}"
        for side in ("REFERENCE", "PREDICTED")
        for part in ("", "_FIELD", "_CLASSES")
    ]
    # Required: left blank, the surfaces would ask about presence and the hotspots about classes.
    present = declare.present()
    present.setFlags(present.flags() & ~present.Flag.FlagOptional)
    present.setHelp("The wetland classes, by number or name; all others are absent.")
    model, given = new_model(
        "Compare two wetland maps across scales",
        "Lists each map's values as a class table to edit, then draws the confusion surfaces, the "
        "F1 pyramid and one slice of it, and ranks the hotspots.",
        [
            *(
                pair[name]
                for name in (*names, "REFERENCE_EMPTY", "PREDICTED_EMPTY", "EXCLUDE", "NODATA")
            ),
            present,
            declare.integer("WINDOW", "Window size, in cells", 17),
        ],
    )
    window = given.pop("WINDOW")
    for row, side in enumerate(("REFERENCE", "PREDICTED")):
        listed = {"INPUT": given[side], "FIELD": given[f"{side}_FIELD"]}
        add_step(
            model,
            f"{side.lower()}_values",
            "classtable",
            (1, 2 * row),
            listed,
            OUTPUT=f"{side.capitalize()} class table",
        )
    add_step(
        model,
        "surfaces",
        "confusionsurface",
        (1, 4),
        given,
        OUTPUT="Presence surface",
        OUTPUT_CLASSES="Class surface",
        SUMMARY="Scores",
    )
    add_step(
        model,
        "pyramid",
        "focalpyramid",
        (1, 7.5),
        {**given, "SLICES": window},
        LEVELS="Levels",
        REPORT="Pyramid report",
    )
    sliced = {"INPUT": Wire.fromChildOutput("pyramid", "OUTPUT_F1"), "WINDOW": window}
    add_step(model, "slice", "pyramidslice", (2.2, 7.5), sliced, OUTPUT="F1 slice")
    add_step(
        model,
        "hotspots",
        "hotspots",
        (1, 10.5),
        {**given, "WINDOW": window},
        OUTPUT="Hotspots",
        POINTS="Places to visit",
    )
    return model


def main(folder: Path) -> None:
    with processing_with_plugin():
        from map_agreement.plugin import parameters

        for name, build in (("resolution", resolution_chain), ("wetlands", wetlands_chain)):
            build(parameters).toFile(str(folder / f"{name}.model3"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
