"""How the classes of a reference map pair with the bands of probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..classes.scheme import ClassScheme, FeatureScheme, LayerKind
from ..classes.values import (
    Class,
    ClassStyle,
    Entry,
    Text,
    as_value,
    in_order,
    is_class,
)
from ..core.errors import AmbiguousPresence, Answer, Question, UnrelatedLegends
from ..core.language import tr
from ..core.text import LISTED_IN_MESSAGES, comma_list
from ..meaning.decision import decide, first_guess
from ..meaning.fill_rules import ALL_CLASSES, are_all_classes, fill_question, is_fill_like
from ..meaning.meaning import Meaning, Reading
from ..meaning.names import pair_by_name
from ..metrics.crosstab import Crosstab
from .probabilities import Probabilities


def band_scheme(bands: Probabilities, entries: Sequence[Class]) -> ClassScheme:
    """The bands as a layer with the class `entries[i]` for plane `i`."""
    styles = dict(zip(entries, bands.class_styles.values()))
    return FeatureScheme(bands.name, LayerKind.RASTER, styles, entries, empty="unknown")


class BandPairing:
    """A reference and the bands, as the two sides of the decision on what classes mean.

    `entries` has the class under which each plane takes part in it.
    """

    def __init__(self, reference: ClassScheme, bands: Probabilities, reading: Reading) -> None:
        self._reference, self._bands, self._given = reference, bands, reading
        self.entries: list[Any] = bands.classes
        self.schemes = [reference, band_scheme(bands, self.entries)]
        moved = pair_by_name(self.schemes, reading.by_code)[1]
        if moved and bands.is_numbered and not bands.is_single:
            # Names show that the bands' numbers are not the reference's codes.
            self.entries = [_name_of(*each) for each in bands.class_styles.items()]
            self.schemes[1] = band_scheme(bands, self.entries)
        self._is_named = bands.is_single and (not bands.is_numbered or self._shares_name())
        present = self.schemes[1].names.get(1, [1])[0] if bands.is_numbered else self.entries[-1]
        # A class that has a band is never fill.
        self._reading = replace(
            reading,
            present=str(present) if self._is_named else "",
            nodata=f"{reading.nodata},{ALL_CLASSES}",
        )

    def first_guess(self) -> Meaning:
        return first_guess(self.schemes, self._reading)

    def decide(self, crosstab: Crosstab) -> tuple[Meaning, list[str]]:
        """The meaning, and a warning if some of the reference's classes have no band."""
        try:
            meaning = decide(self.schemes, self._reading, [crosstab], {1: self.entries})
        except UnrelatedLegends:
            raise self._unpaired(*self._classes(self.first_guess(), crosstab)) from None
        except AmbiguousPresence as error:  # Here, no class can be named as present.
            error.answers = tuple(a for a in error.answers if "PRESENT" not in a.parameters)
            raise
        classes, strangers = self._classes(meaning, crosstab)
        if not strangers or self._is_named:
            return meaning, []
        if not self._given.by_code:
            self._check(classes, strangers)
        return meaning, [f"{self._facts(classes)} {tr('The others count as errors.')} {_remedy()}"]

    def _shares_name(self) -> bool:
        names = self.schemes[1].names.get(1, ())
        return not self._given.by_code and not self._reference.texts.isdisjoint(names)

    def _classes(self, meaning: Meaning, crosstab: Crosstab) -> tuple[list[Any], list[Any]]:
        """The reference's classes where there are probabilities, and those without a band."""
        own, of_band = meaning.recodes
        counted: list[Entry] = [*crosstab.onto(crosstab.reference, self.entries).totals(0)]
        classes = in_order(filter(is_class, map(own.named, counted)))
        with_band = set(map(of_band, self.entries))
        is_paired = {own.named(entry) for entry in counted if own(entry) in with_band}
        return classes, [cls for cls in classes if cls not in is_paired]

    def _check(self, classes: list[Any], strangers: list[Any]) -> None:
        """Ask where classes without a band point to other codes, or to fill."""
        bands, nodata, names = self._bands, self._given.nodata, self._reference.names
        from_zero = bands.is_numbered and 0 in strangers and len(bands.classes) not in classes
        fills = [cls for cls in strangers if is_fill_like(cls, names.get(cls, ()))]
        if from_zero or strangers == classes or (bands.is_single and fills != strangers):
            raise self._unpaired(classes, strangers)
        if fills and not are_all_classes(nodata):
            problem = tr(
                "“{layer}” has {classes}, for which there is no band, and which may fill what is "
                "not mapped.",
                layer=self._reference.name,
                classes=comma_list(fills),
            )
            raise fill_question(problem, fills, nodata)

    def _unpaired(self, classes: list[Any], strangers: list[Any]) -> Question:
        count = len(self._bands.bands)
        orders = [classes] * (len(classes) == count)
        if self._bands.is_single:
            orders = [[cls] for cls in classes if cls != 0][:LISTED_IN_MESSAGES]
        elif 0 in strangers and set(classes) < set(range(count)):
            orders = [[*range(count)]]
        answers = [
            Answer(
                tr("The bands are {classes}", classes=comma_list(o)), {"BAND_ORDER": _with("", o)}
            )
            for o in orders
        ]
        if 0 in strangers and strangers != classes:
            answers.append(
                Answer(tr("0 means no data"), {"NODATA": _with(self._given.nodata, [0])})
            )
        answers.append(Answer(tr("Take the codes as they are"), {"LEGENDS": 1}))
        return UnrelatedLegends(self._facts(classes), "BAND_ORDER", answers, _remedy())

    def _facts(self, classes: list[Any]) -> str:
        return tr(
            "“{reference}” has the classes {classes} here, and the bands of “{layer}” stand for "
            "{bands}.",
            reference=self._reference.name,
            classes=comma_list(classes),
            layer=self._bands.name,
            bands=comma_list(self.entries),
        )


def _remedy() -> str:
    return tr("List the class of each band, or give the reference a class table.")


def _with(listed: str, more: Sequence[object]) -> str:
    return ",".join(filter(None, [listed, *map(str, more)]))


def _name_of(number: int, style: ClassStyle) -> Class:
    name = as_value(style.label)
    return name if isinstance(name, str) else Text(f"band {number}")
