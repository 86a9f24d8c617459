"""Undeclared fill: a value that pads the maps, and would be scored as a class."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from ..classes.selection import Selection, parse_classes
from ..classes.values import Class, Text
from ..core.errors import Answer, Question, UndeclaredFill
from ..core.language import tr
from ..core.text import comma_list
from ..metrics.confusion_matrix import ConfusionMatrix
from .evidence import Evidence

USUAL_FILLS = {0, -9999}.union(
    *({-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, 2**bits - 1} for bits in (8, 16, 32, 64))
)
_FILL_NAME = re.compile(
    r"(?i)no[\W_]*(data|value|class)|un(classified|labell?ed|mapped|defined)"
    r"|not[\W_]*(classified|mapped)|background|fill([\W_]*value)?|missing([\W_]*data)?"
)
# Fill lies in the same cells of both maps, but for this share of the cells that they class.
MOST_ONE_SIDED = 0.01
LEAST_EFFECT_ON_MATCH = 0.01
# Among the nodata values, this word says that all the others are classes.
ALL_CLASSES = "none"


def check_fill(evidence: Evidence, selection: Selection, nodata: str) -> None:
    """Ask about values that look like fill, lie where fill would, and move the match."""
    if are_all_classes(nodata):
        return
    for side in evidence.sides[1:]:
        matrix = ConfusionMatrix.of(evidence.crosstabs[side - 1], math.nan, {})
        suspects = [
            index
            for index, cls in enumerate(matrix.classes)
            if _looks_like_fill(evidence, side, cls) and not (selection.patterns and selection(cls))
        ]
        # Each map may have a fill of its own.
        for count in (1, 2):
            for fills in itertools.combinations(suspects, count):
                if _acts_as_fill(matrix.cells[:, :-1], list(fills)):
                    classes = [matrix.classes[index] for index in fills]
                    raise _fill_or_class(evidence, side, classes, nodata)


def is_fill_like(cls: Class, names: Sequence[str]) -> bool:
    """Whether a class is a usual fill without a name, or is named like "No data"."""
    words = [*names, cls] if isinstance(cls, str) else names
    return any(map(_FILL_NAME.fullmatch, words)) if words else cls in USUAL_FILLS


def are_all_classes(nodata: str) -> bool:
    """Whether the user has said that no other value is fill."""
    return Text(ALL_CLASSES) in parse_classes(nodata, ())


def fill_question(
    problem: str, values: Sequence[object], nodata: str, titles: str = ""
) -> Question:
    """Ask whether `values` are fill. Each answer adds to the `nodata` that the user has given."""
    as_nodata, as_class = (
        ",".join(filter(None, [nodata, *map(str, more)])) for more in (values, [ALL_CLASSES])
    )
    is_fill = tr("{classes} means no data", classes=titles or comma_list(values))
    return UndeclaredFill(
        problem,
        "NODATA",
        [
            Answer(is_fill, {"NODATA": as_nodata}),
            Answer(tr("It is a real class"), {"NODATA": as_class}),
        ],
        tr(
            "Under the advanced parameters, give {as_nodata} as the nodata values to leave it "
            "out, or {as_class} if it is a real class.",
            as_nodata=as_nodata,
            as_class=as_class,
        ),
    )


def _looks_like_fill(evidence: Evidence, side: int, cls: Class) -> bool:
    if any(_is_declared(evidence, each, cls) for each in (0, side)):
        return False
    names = [*evidence.names[0].get(cls, ()), *evidence.names[side].get(cls, ())]
    return is_fill_like(cls, names)


def _is_declared(evidence: Evidence, side: int, cls: Class) -> bool:
    """Whether the user has made this class out of something else."""
    table = evidence.schemes[side].table
    is_made = table and any(rule.target == cls != rule.pattern for rule in table.rules)
    return bool(is_made) or evidence.empty_class(side) == cls


def _acts_as_fill(cells: np.ndarray, fills: list[int]) -> bool:
    """`cells` is the square confusion matrix, and `fills` are indices into it."""
    rest = np.delete(np.delete(cells, fills, axis=0), fills, axis=1)
    one_sided = cells.sum() - rest.sum() - cells[np.ix_(fills, fills)].sum()
    other_classes = np.count_nonzero(rest.any(axis=0) | rest.any(axis=1))
    return bool(
        other_classes >= 2
        and one_sided < MOST_ONE_SIDED * rest.sum()
        and abs(np.trace(cells) / cells.sum() - np.trace(rest) / rest.sum()) > LEAST_EFFECT_ON_MATCH
    )


def _fill_or_class(evidence: Evidence, side: int, classes: list[Class], nodata: str) -> Question:
    # Where the maps store a class as different values, only its name finds both.
    renamed = {*evidence.aliases[0].values(), *evidence.aliases[side].values()}
    names = {**evidence.names[side], **evidence.names[0]}
    values = [str(names.get(cls, [cls])[0] if cls in renamed else cls) for cls in classes]
    titles = comma_list(evidence.titled(cls, 0) for cls in classes)
    problem = tr(
        "“{first}” and “{second}” have {classes} in the same cells, as if it filled what is not "
        "mapped, and that changes the scores.",
        first=evidence.schemes[0].name,
        second=evidence.schemes[side].name,
        classes=titles,
    )
    return fill_question(problem, values, nodata, titles)
