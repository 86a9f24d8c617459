"""What the three ways of judging the candidates take and give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..align.pair import MapSettings
from ..classes.values import Class
from ..core.errors import NothingToScore
from ..core.language import tr
from ..io.source import Source
from ..meaning.meaning import Meaning, Purpose
from ..meaning.required_presence import require_presence
from ..output.outputs import Outputs
from ..pipeline.result import Result
from .judged_points import JudgedPoints
from .likeness import Likeness
from .metric import RankMetric
from .standings import Standings
from .voting import Voting


@dataclass(frozen=True)
class Contest:
    """The candidates, and how they are to be judged. `metric` is not the automatic one."""

    candidates: Sequence[Source]
    settings: MapSettings
    present: str
    metric: RankMetric
    outputs: Outputs

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.candidates]

    @property
    def purpose(self) -> Purpose:
        return Purpose.PRESENCE if self.metric.is_of_presence else Purpose.CLASSES

    @property
    def pictured(self) -> bool:
        return "report" in self.outputs

    def layers(self, **reference: Any) -> dict[str, Any]:
        """All inputs by their role, for the provenance."""
        numbered = {f"candidate_{n}": each for n, each in enumerate(self.candidates, 1)}
        places = {"area": self.settings.area, "exclude": self.settings.exclude}
        return {**reference, **numbered, **places}

    def check_reference(self, meaning: Meaning, name: str, classes: Sequence[Class]) -> None:
        """`classes` are those that the reference has where all candidates have one."""
        if self.metric.is_of_presence:
            require_presence(meaning, name, classes)
        elif len(classes) < 2 and self.metric in (RankMetric.KAPPA, RankMetric.MCC):
            raise NothingToScore(
                tr(
                    "“{layer}” has just one class where the maps are scored, so nothing can be "
                    "told from chance. Rank by the match.",
                    layer=name,
                )
            )


class Verdict(NamedTuple):
    """A result, and what its report shows. `places` is a sentence on where the maps were judged."""

    result: Result
    outcome: Standings | Likeness
    votes: Voting | JudgedPoints
    places: str
