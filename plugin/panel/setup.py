"""The set-up: the two maps and how to read them, as saved in a project and as given to tools."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProject, QgsVectorLayer

from ...algorithms import UnreadableInput
from ...algorithms.frontend import tr
from .pairing import PREDICTED, REFERENCE, SIDES, Entry, Pairing, other_side

FORMAT_VERSION = 1
_PROJECT_ENTRY = "map_agreement", "setup"


@dataclass(frozen=True)
class Setup:
    """`inputs` are the tool parameters that the user chose, with layers as their ids.

    `answers` has the parameters that each answer to a tool's question set, by its wording.
    """

    inputs: Mapping[str, Any] = field(default_factory=dict)
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    pairing: Pairing = field(default_factory=Pairing)
    open_report: bool = True
    sample: str = ""

    def layer(self, name: str) -> Any:
        """The layer of that parameter, or `None` if there is none or it has been removed."""
        return QgsProject.instance().mapLayer(self.inputs.get(name, ""))

    @property
    def has_maps(self) -> bool:
        return all(self.layer(side) is not None for side in SIDES)

    @property
    def title(self) -> str:
        reference, predicted = (self.layer(side).name() for side in SIDES)
        return tr("{predicted} against {reference}", predicted=predicted, reference=reference)

    def classed_sides(self) -> list[str]:
        """The maps that have a legend. Polygons without a class field have none."""
        return [
            side
            for side in SIDES
            if (layer := self.layer(side)) is not None
            and (self.inputs.get(f"{side}_FIELD") or not isinstance(layer, QgsVectorLayer))
        ]

    def with_inputs(self, **inputs: Any) -> Setup:
        """Answers and pairings belong to the maps as they were read, and go if those change."""
        merged = {name: value for name, value in {**self.inputs, **inputs}.items() if value}
        if merged == self.inputs or set(inputs) == {"AREA"}:
            return replace(self, inputs=merged)
        return replace(self, inputs=merged, answers={}, pairing=Pairing())

    def answered(self, label: str, parameters: Mapping[str, Any]) -> Setup:
        """An answer that the panel has a control for is put there, where it can be changed."""
        if cls := parameters.get("PRESENT"):
            return replace(self, pairing=self.pairing.with_present(cls, True))
        if all(name.endswith("_FIELD") for name in parameters):
            return self.with_inputs(**parameters)
        return replace(self, answers={**self.answers, label: parameters})

    def swapped(self) -> Setup:
        return replace(
            self,
            inputs=_swapped(self.inputs),
            answers={label: _swapped(each) for label, each in self.answers.items()},
            pairing=self.pairing.swapped(),
        )

    def unpaired_parameters(self) -> dict[str, Any]:
        """The maps in their own legends."""
        parameters = {name: value for name, value in self.inputs.items() if self._is_there(name)}
        for answer in self.answers.values():
            parameters |= answer
        return parameters

    def matching_parameters(self) -> dict[str, Any]:
        """For `matchlegends`. A legend without a partner is matched with itself, and so listed."""
        parameters = self.unpaired_parameters()
        for side in set(SIDES) - set(self.classed_sides()):
            own = {n: v for n, v in parameters.items() if not n.startswith(side)}
            parameters = _swapped(own) | own
        return {**parameters, "KEEP_CODES": True}

    def pair_parameters(self) -> dict[str, Any]:
        """For a tool that compares the maps."""
        parameters = self.unpaired_parameters()
        for side in SIDES:
            entries, empty = self.pairing.of(side), f"{side}_EMPTY"
            if entries:
                parameters[f"{side}_CLASSES"] = _saved_table(side, self.pairing.class_table(side))
            # No class table moves the class of empty cells.
            for entry in entries:
                if entry.value == parameters.get(empty):
                    parameters[empty] = "unknown" if entry.nodata else entry.cls
                    break
        if present := self.pairing.present_classes():
            parameters["PRESENT"] = ",".join(present)
        return parameters

    def prediction_parameters(self) -> dict[str, Any]:
        """For a sample of the prediction. Its labels must outlast any change to the pairing."""
        parameters = self.unpaired_parameters()
        # A value without a class is blank in the map's own class table already.
        nodata = [e.value for e in self.pairing.of(PREDICTED) if e.nodata and e.cls]
        parameters["NODATA"] = ",".join(filter(None, [parameters.get("NODATA"), *nodata]))
        return {n: v for n, v in parameters.items() if v and not n.startswith(REFERENCE)}

    def _is_there(self, name: str) -> bool:
        is_layer = name in (*SIDES, "AREA") or name.endswith("_CLASSES")
        return not is_layer or self.layer(name) is not None


def write_setup(setup: Setup, project: QgsProject) -> None:
    project.writeEntry(*_PROJECT_ENTRY, json.dumps({"format": FORMAT_VERSION, **asdict(setup)}))


def has_setup(project: QgsProject) -> bool:
    return bool(project.readEntry(*_PROJECT_ENTRY)[0])


def read_setup(project: QgsProject) -> Setup:
    text = project.readEntry(*_PROJECT_ENTRY)[0]
    if not text:
        return Setup()
    try:
        saved = json.loads(text)
        if saved.pop("format") > FORMAT_VERSION:
            raise UnreadableInput(
                tr(
                    "This project's set-up comes from a newer Map Agreement. Upgrade the plugin "
                    "to use it. Choosing maps here replaces it."
                )
            )
        pairing = saved.pop("pairing")
        entries = tuple(Entry(**entry) for entry in pairing["entries"])
        return Setup(
            **saved, pairing=Pairing(entries, tuple(pairing["present"]), pairing["is_edited"])
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableInput(
            tr("This project's set-up is damaged. Choose the maps again.")
        ) from error


def profile_folder() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath(), "map_agreement")


def _saved_table(side: str, text: str) -> str:
    """A file named after its content, which lasts so that a run in the history can be repeated."""
    content = text.encode("utf-8-sig")
    folder = profile_folder() / "class_tables" / hashlib.sha256(content).hexdigest()[:16]
    path = folder / f"{side.lower()}_classes.csv"
    if not path.is_file() or path.read_bytes() != content:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return str(path)


def _swapped(parameters: Mapping[str, Any]) -> dict[str, Any]:
    def mirrored(name: str) -> str:
        side, *rest = name.partition("_")
        return "".join([other_side(side), *rest]) if side in SIDES else name

    return {mirrored(name): value for name, value in parameters.items()}
