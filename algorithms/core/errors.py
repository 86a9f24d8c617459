"""The ways in which a job ends early. Each message names the layer, the cause and the remedy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class MapAgreementError(Exception):
    """The base of all errors that this package raises."""


class Cancelled(MapAgreementError):
    """The caller asked the job to stop."""


class InvalidSetting(MapAgreementError):
    """A setting is out of range, or names a band, field or class that does not exist."""


class InvalidClassTable(MapAgreementError):
    """A class table cannot be read, contradicts itself, or does not fit its map."""


class UnreadableInput(MapAgreementError):
    """A file is missing, truncated or damaged."""


class UnsuitableInput(MapAgreementError):
    """A layer is of the wrong kind for the job, such as lines or an RGB image."""


class NotWhole(UnsuitableInput):
    """A map holds fractions where classes are needed."""


class CrsError(MapAgreementError):
    """A CRS is missing or unknown, or coordinates cannot be transformed."""


class NoOverlap(MapAgreementError):
    """Two layers have no place in common."""


class NothingToScore(MapAgreementError):
    """No cell, polygon or point is left to score."""


class LimitExceeded(MapAgreementError):
    """There are more classes, cells or bands than the stated limit."""


class UnwritableOutput(MapAgreementError):
    """An output cannot be written at that path or in that format."""


class Answer(NamedTuple):
    """One way to settle a `Question`: its wording, and the tool parameters to set, by name."""

    label: str
    parameters: Mapping[str, object]


class Question(MapAgreementError):
    """The inputs have two plausible readings that give different scores.

    `parameter` is the tool parameter that settles it, such as "REFERENCE_EMPTY", and `answers`
    are the values that it may take. Run the job again with one of them. `problem` is the
    message without its `remedy`, which says where to type the answer.
    """

    def __init__(
        self, problem: str, parameter: str = "", answers: Sequence[Answer] = (), remedy: str = ""
    ) -> None:
        super().__init__(f"{problem} {remedy}".strip())
        self.problem, self.parameter, self.answers = problem, parameter, tuple(answers)


class UnrelatedLegends(Question):
    """Most cells of each map are in classes that the other lacks."""


class AmbiguousEmpty(Question):
    """Empty cells, or the gaps between polygons, could mean absent or unknown."""


class AmbiguousPresence(Question):
    """It is unclear which classes mean present."""


class UndeclaredFill(Question):
    """A value could be a class, or nodata that the files do not declare."""
