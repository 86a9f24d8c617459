"""What must be asked about a continuous map: values that look like fill."""

from __future__ import annotations

from collections.abc import Mapping

from ..classes.scheme import ClassScheme
from ..classes.selection import parse_classes
from ..classes.values import SUSPECT_SHARE, Class, Text
from ..core.errors import Answer, UndeclaredFill
from ..core.language import tr
from ..core.text import percent
from ..meaning.fill_rules import ALL_CLASSES, USUAL_FILLS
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
    if len(rest) < 2 or Text(ALL_CLASSES) in parse_classes(nodata, ()):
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
            raise _fill_or_value(problem, value, nodata)


def check_reference_fill(
    cells: Mapping[Class, int], meaning: Meaning, scheme: ClassScheme, nodata: str
) -> None:
    """Ask about a class such as 255 that would count as absent beside a real absent class."""
    absent = [cls for cls in cells if cells[cls] and not meaning.selection(cls)]
    if len(absent) < 2 or scheme.table or Text(ALL_CLASSES) in parse_classes(nodata, ()):
        return
    for cls in absent:
        share = cells[cls] / sum(cells.values())
        is_explained = cls in scheme.names or cls == scheme.empty
        if cls in USUAL_FILLS - {0} and not is_explained and share > SUSPECT_SHARE:
            problem = tr(
                "“{layer}” holds {value} in {share} of the cells. That would count as absent, but "
                "may fill what is not mapped.",
                layer=scheme.name,
                value=cls,
                share=percent(share),
            )
            raise _fill_or_value(problem, str(cls), nodata)


def _fill_or_value(problem: str, value: str, nodata: str) -> UndeclaredFill:
    as_nodata, as_value = (",".join(filter(None, [nodata, more])) for more in (value, ALL_CLASSES))
    return UndeclaredFill(
        problem,
        "NODATA",
        [
            Answer(tr("{classes} means no data", classes=value), {"NODATA": as_nodata}),
            Answer(tr("It is a real value"), {"NODATA": as_value}),
        ],
        tr(
            "Under the advanced parameters, give {as_nodata} as the nodata values to leave it out, "
            "or {as_value} if it is a real value.",
            as_nodata=as_nodata,
            as_value=as_value,
        ),
    )
