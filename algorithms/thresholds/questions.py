"""What must be asked about a continuous map: its empty cells, and values that look like fill."""

from __future__ import annotations

from collections.abc import Mapping

from ..classes.scheme import ClassScheme
from ..classes.selection import Selection, parse_classes
from ..classes.values import SUSPECT_SHARE, Class, Gap, Text, is_class
from ..core.errors import AmbiguousEmpty, Answer, UndeclaredFill
from ..core.language import tr
from ..core.text import percent
from ..meaning.empty_rules import absent_class
from ..meaning.fill_rules import ALL_CLASSES, USUAL_FILLS
from ..meaning.meaning import Meaning
from ..metrics.crosstab import Crosstab
from .curve import Curve

# Floats beyond this are the limit of their type.
_HUGE = 1e38


def check_empty_cells(crosstab: Crosstab, present: Selection, layer: str) -> None:
    """Ask where empty cells lie as dry land would: where the reference is much less often present.

    Gaps such as clouds, which fall on present and absent alike, are simply unknown.
    """
    (empty, empty_present), (valid, valid_present) = (
        [
            crosstab.sum_where(row, column)
            for row in (is_class, lambda e: is_class(e) and present(e))
        ]
        for column in (lambda entry: entry is Gap.EMPTY, is_class)
    )
    if empty > SUSPECT_SHARE * valid and 2 * empty_present * valid < valid_present * empty:
        absent = str(absent_class(present))
        raise AmbiguousEmpty(
            tr(
                "“{layer}” is empty in {share} of the cells, and the reference is mostly absent "
                "there. They could mean absent, as dry land in a depth grid does, or unknown.",
                layer=layer,
                share=percent(empty / (empty + valid)),
            ),
            "PREDICTED_EMPTY",
            [
                Answer(tr("They are absent"), {"PREDICTED_EMPTY": absent}),
                Answer(tr("They are unknown"), {"PREDICTED_EMPTY": "unknown"}),
            ],
            tr(
                "Under the advanced parameters, give its class of empty cells: {absent} for "
                "absent, or the word unknown.",
                absent=absent,
            ),
        )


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
