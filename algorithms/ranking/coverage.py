"""How much each candidate covers, and whose gaps shrink the area that all cover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from ..align.maps import Layer
from ..align.target import Target
from ..classes.values import is_class
from ..core.errors import NothingToScore
from ..core.language import tr
from ..core.text import comma_list, percent
from ..io.polygon_source import Polygons

# Gaps that take more than this share of the common area get a warning.
NOTABLE_LOSS = 0.05
# Bounds are a rough measure: turned into another CRS, they may grow by up to twice.
_MUCH_SMALLER = 0.5


class Coverage(NamedTuple):
    """Shares of the reference or, without one, of what any map covers: what each candidate covers,
    what it alone leaves out, and what all cover.
    """

    names: Sequence[str]
    shares: np.ndarray
    lone_gaps: np.ndarray
    common: float

    def check_any_common(self) -> None:
        if not self.common:
            raise NothingToScore(
                tr(
                    "The candidates share no cell, so they cannot be compared on the same cells. "
                    "They cover: {shares}. Leave out those that lie elsewhere, or say which class "
                    "their empty cells stand for.",
                    shares=self._least_first(),
                )
            )

    def warnings(self) -> Iterator[str]:
        guilty = self.lone_gaps > NOTABLE_LOSS * (self.common + self.lone_gaps)
        for index in np.flatnonzero(guilty).tolist():
            yield tr(
                "The gaps of “{layer}” shrink the area on which all maps are compared from "
                "{without} to {common}. Leave it out to compare the others on more.",
                layer=self.names[index],
                without=percent(self.common + self.lone_gaps[index]),
                common=percent(self.common),
            )
        if not guilty.any() and self.common < (1 - NOTABLE_LOSS) * self.shares.max():
            yield tr(
                "The gaps of several maps shrink the area on which all are compared to {common}. "
                "They cover: {shares}.",
                common=percent(self.common),
                shares=self._least_first(),
            )

    def _least_first(self) -> str:
        order = np.argsort(self.shares, kind="stable")
        return comma_list(f"“{self.names[i]}” {percent(self.shares[i])}" for i in order)


def bounds_warnings(
    candidates: Sequence[Layer], target: Target, reference: Layer | None = None
) -> Iterator[str]:
    """Name a small candidate to whose bounds the grid was cut, as no count of cells can show it."""

    def span(layer: Layer) -> float:
        bounds = target.bounds_of(layer.name, layer.grid or cast(Polygons, layer.source))
        return bounds.width * bounds.height

    bounded = [each for each in candidates if each.grid or not is_class(each.scheme.empty)]
    limiting = bounded if target.is_overlap else [] if reference else candidates[:1]
    if limiting and limiting[0] in bounded:
        most = span(reference) if reference else np.inf
        spans = {each: min(span(each), most) for each in bounded}
        smallest, largest = min(limiting, key=spans.__getitem__), max(spans, key=spans.__getitem__)
        if spans[smallest] < _MUCH_SMALLER * spans[largest]:
            yield tr(
                "All maps are compared within the bounds of “{layer}”, which span about {share} of "
                "what “{other}” could be compared on. Leave it out to compare the others on more.",
                layer=smallest.name,
                share=percent(spans[smallest] / spans[largest]),
                other=largest.name,
            )
