"""A reference map, as the key against which the most likely classes are marked."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ..align.frame import Frame
from ..align.grid_choice import no_overlap
from ..align.layers import open_layer
from ..classes.values import ClassStyles, Entry, as_value, in_order, is_class, without_mark
from ..core.counting import tally
from ..core.errors import InvalidSetting
from ..core.grid import Window
from ..core.language import tr
from ..core.text import comma_list
from ..io.source import Source
from .probabilities import Probabilities
from .scores import fine_bins

_EMPTY, _WITHOUT_BAND = -1, -2


class Marking(NamedTuple):
    """Checked and correct cells by most likely class; the fine bins; the reference's classes."""

    by_class: np.ndarray
    bins: np.ndarray
    found: Counter[Entry]

    def plus(self, other: Marking) -> Marking:
        return Marking(
            self.by_class + other.by_class, self.bins + other.bins, self.found + other.found
        )


class ReferenceCheck:
    def __init__(self, source: Source, bands: Probabilities, frame: Frame) -> None:
        self.layer, self._bands = open_layer(source).on(frame.target), bands
        if not self.layer.reaches_grid:
            raise no_overlap(bands.name, self.layer.name)
        self._plane_of = self._planes()

    def close(self) -> None:
        self.layer.close()

    @property
    def class_styles(self) -> ClassStyles:
        """The reference's labels and colours, for the bands' classes."""
        known = (cls for cls in self.layer.scheme.class_styles if cls in self._plane_of)
        return {
            self._bands.classes[self._plane_of[cls]]: self.layer.scheme.class_styles[cls]
            for cls in known
        }

    def mark(
        self, window: Window, best: np.ndarray, scores: np.ndarray, valid: np.ndarray
    ) -> Marking:
        block = self.layer.read(window)
        true = block.each(self._plane, np.int16)
        checked = valid & (true != _EMPTY)
        guesses, correct = best[checked], (best == true)[checked]
        found = Counter[Entry]()
        for entry, cells in zip(block.palette, tally(block.codes[checked], len(block.palette))):
            found[without_mark(entry)] += int(cells)
        by_class = [
            np.bincount(guesses, each, len(self._bands.classes)) for each in (None, correct)
        ]
        return Marking(np.array(by_class), fine_bins(scores[checked], correct), +found)

    def check_classes(self, marking: Marking) -> list[str]:
        """Refuse a reference whose classes are not the bands', and warn if only some are not."""
        bands, classes = self._bands, in_order(filter(is_class, marking.found))
        strangers = [cls for cls in classes if cls not in self._plane_of]
        facts = tr(
            "“{reference}” has the classes {classes} here, and the bands of “{layer}” stand for "
            "{bands}.",
            reference=self.layer.name,
            classes=comma_list(classes),
            layer=bands.name,
            bands=comma_list(bands.classes),
        )
        remedy = tr("List the class of each band, or give the reference a class table.")
        counts_from_zero = (
            bands.is_numbered and 0 in strangers and len(bands.classes) not in classes
        )
        if strangers == classes or counts_from_zero:
            raise InvalidSetting(f"{facts} {remedy}")
        return [f"{facts} {tr('The others count as errors.')} {remedy}"] if strangers else []

    def _plane(self, entry: Entry) -> int:
        return self._plane_of.get(without_mark(entry), _WITHOUT_BAND) if is_class(entry) else _EMPTY

    def _planes(self) -> dict[Any, int]:
        """The plane that each class of the reference stands for: by its code, or else its name."""
        bands = self._bands
        by_class = {cls: plane for plane, cls in enumerate(bands.classes)}
        labels = {as_value(style.label): by_class[cls] for cls, style in bands.class_styles.items()}
        by_name = {name: plane for name, plane in labels.items() if isinstance(name, str)}
        named = {
            cls: by_name[name]
            for cls, names in self.layer.scheme.names.items()
            for name in names
            if name in by_name
        }
        # Bare band numbers say less than names do, and must not be mixed with them.
        if named and bands.is_numbered and not bands.certain:
            return {**by_name, **named}
        return {**by_name, **named, **by_class}
