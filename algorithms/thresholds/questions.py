"""What must be asked about a continuous map: values that look like fill."""

from __future__ import annotations

from collections.abc import Mapping

from ..classes.scheme import ClassScheme
from ..classes.values import SUSPECT_SHARE, Class
from ..core.language import tr
from ..core.text import percent
from ..meaning.fill_rules import USUAL_FILLS, are_all_classes, fill_question, is_fill_like
from ..meaning.meaning import Meaning
from .curve import Curve

# Floats beyond this are the limit of their type.
_HUGE = 1e38


def check_fill_values(curve: Curve, layer: str, nodata: str) -> None:
    """Ask about a usual fill value that many cells hold, and that lies far beyond the rest."""
    values = curve.thresholds.tolist()
    ends = {0, len(values) - 1}
    suspects = [i for i in ends if values[i] in USUAL_FILLS - {0} or abs(values[i]) > _HUGE]
    rest = values[0 in suspects : len(values) - (len(values) - 1 in suspects)]
    if len(rest) < 2 or are_all_classes(nodata):
        return
    for index in suspects:
        gap = min(abs(values[index] - rest[end]) for end in (0, -1))
        share = curve.cells_at(index) / curve.cells.sum()
        if 2 * gap > abs(rest[0] - rest[-1]) and share > SUSPECT_SHARE:
            value = f"{values[index]:.17g}"
            problem = tr(
                "“{layer}” holds {value} in {share} of the cells, far from its other values, as if "
                "it filled what is not mapped.",
                layer=layer,
                value=value,
                share=percent(share),
            )
            raise fill_question(problem, [value], nodata)


def check_reference_fill(
    cells: Mapping[Class, int], meaning: Meaning, scheme: ClassScheme, nodata: str
) -> None:
    """Ask about a class such as 255 that would count as absent beside a real absent class."""
    absent = [cls for cls in cells if cells[cls] and not meaning.selection(cls)]
    if len(absent) < 2 or scheme.table or are_all_classes(nodata):
        return
    for cls in absent:
        share = cells[cls] / sum(cells.values())
        names = scheme.names.get(cls, ())
        is_explained = cls == scheme.empty or (cls == 0 and not names)
        if is_fill_like(cls, names) and not is_explained and share > SUSPECT_SHARE:
            problem = tr(
                "“{layer}” holds {value} in {share} of the cells. That would count as absent, but "
                "may fill what is not mapped.",
                layer=scheme.name,
                value=cls,
                share=percent(share),
            )
            raise fill_question(problem, [cls], nodata)
