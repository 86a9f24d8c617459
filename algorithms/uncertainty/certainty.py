"""The value that stands for certainty in a single band of probabilities."""

from __future__ import annotations

import numpy as np

from ..core.errors import Answer, MapAgreementError, Question, UnsuitableInput
from ..core.language import tr
from ..core.text import comma_list

# The values that commonly stand for certainty.
SCALES = (1, 100, 255, 1000, 10_000, 65_535)
# Resampling can lift a probability this many times above certainty.
OVERSHOOT = 1.1
# Products mark clouds, water and so on with a few values above certainty.
_MOST_FLAGS = 5
# Values are counted in hundredths up to 2, and then in whole numbers.
LEVELS = np.concatenate([np.arange(200) / 100, np.arange(2, 2 * SCALES[-1])])


def level_counts(values: np.ndarray) -> np.ndarray:
    """How many of the values, none of them negative, round up to each of the `LEVELS`."""
    steps = np.minimum(values, LEVELS[-1])
    index = np.ceil(np.minimum(steps * 100, np.maximum(steps, 2) + 198)).astype(np.intp)
    return np.bincount(index.ravel(), minlength=LEVELS.size)


def find_certainty(counts: np.ndarray, reach: float, layer: str) -> float:
    """The scale of the typical cell, from `level_counts`. A few values above it are only flags.

    Values up to `reach` times the scale are on it.
    """
    levels, cells = LEVELS[counts > 0], counts[counts > 0]
    for lower, scale in zip((0, *SCALES), SCALES):
        above = levels > scale * reach
        within = (levels > lower * reach) & ~above
        flags, typical = levels[above], np.count_nonzero(within)
        if not flags.size:
            return scale
        # Among whole percentages, 1 may well be the commonest.
        if not typical or flags.size > _MOST_FLAGS or (typical == 1 and flags[0] <= 100):
            continue
        is_minority = cells[above].sum() < cells[within].sum()
        if typical >= 4 * flags.size or (is_minority and flags.size == 1 and flags[0] >= 250):
            return scale
        if is_minority:
            raise _which_scale(layer, scale, flags)
    raise out_of_range(layer, levels[-1])


def check_certainty(counts: np.ndarray, limit: float, layer: str) -> None:
    """Refuse a given scale unless all that lies above its `limit` could be flags."""
    levels = LEVELS[1:][counts[1:] > 0]
    flags = levels[levels > np.ceil(100 * limit) / 100]
    if flags.size > _MOST_FLAGS or flags.size == levels.size > 0:
        raise out_of_range(layer, flags[-1])


def out_of_range(layer: str, value: float) -> MapAgreementError:
    return UnsuitableInput(
        tr(
            "“{layer}” holds the value {value:.7g}, and a probability cannot be negative or above "
            "certainty. If it means no data, list it under the nodata values. A single band on "
            "another scale needs its value for certainty.",
            layer=layer,
            value=value,
        )
    )


def _which_scale(layer: str, scale: float, flags: np.ndarray) -> Question:
    wider = next((each for each in SCALES if each >= flags[-1]), flags[-1])
    return Question(
        tr(
            "Most cells of “{layer}” are at most {scale:g}, but some hold {flags}, which could be "
            "probabilities on a wider scale or marks for no data.",
            layer=layer,
            scale=scale,
            flags=comma_list(f"{flag:g}" for flag in flags),
        ),
        "CERTAIN",
        [
            Answer(tr("{value:g} is certainty", value=value), {"CERTAIN": float(value)})
            for value in (scale, wider)
        ],
        tr("Under the advanced parameters, give the value for certainty."),
    )
