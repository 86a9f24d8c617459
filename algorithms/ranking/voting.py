"""The reducer that counts the votes, with or without a reference."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..classes.styles import Legend
from ..classes.values import Class
from ..core.grid import Window
from ..core.runner import Runner
from ..output.outputs import Outputs
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from .common_cells import count_gaps, shared_codes
from .likeness import Overlaps, overlaps_of
from .vote_maps import CellValues, Drawn, Pen, VoteMap, consensus_swatches, count_legend
from .votes import NOT_COMPARED, consensus_of, count_map, count_right


class Ballot(NamedTuple):
    """What is counted.

    With `has_reference` the first map is that, and the others are right where they have its class
    or, `by_presence`, its presence. With `pairwise`, every two maps are compared too.
    """

    by_area: bool
    has_reference: bool = False
    by_presence: bool = False
    pairwise: bool = False


class _Part(NamedTuple):
    votes: Drawn | None
    consensus: Drawn | None
    overlaps: Overlaps | None


class Voting(Reducer):
    """`count` is the map of how many candidates are right or else agree, and `consensus` that of
    their commonest class. A pairwise ballot also gives `overlaps`. Call `finish` after the pass.
    """

    def __init__(self, outputs: Outputs, ballot: Ballot, pictured: bool) -> None:
        self.ballot = ballot
        self.count = VoteMap(outputs, "output", pictured)
        self.consensus = VoteMap(outputs, "output_consensus", pictured and not ballot.has_reference)
        self._classes: Collection[Class] = ()

    def __bool__(self) -> bool:
        """Whether there is anything to do."""
        return self.ballot.pairwise or self.count.is_wanted or self.consensus.is_wanted

    def start(self, stack: Stack, runner: Runner) -> Task:
        first = int(self.ballot.has_reference)
        self.voters, self._overlaps = len(stack.maps) - first, list[Overlaps]()
        maps = list(zip(stack.maps, stack.meaning.recodes))[first:]
        known = {recode(cls) for each, recode in maps for cls in each.scheme.known_classes()}
        values = CellValues.for_classes(self._classes or known)  # type: ignore[arg-type]
        return _Counter(
            self.ballot,
            self.count.start(stack, runner, CellValues()) if self.count.is_wanted else None,
            self.consensus.start(stack, runner, values) if self.consensus.is_wanted else None,
        )

    def reduce(self, window: Window, part: _Part) -> None:
        if part.votes:
            self.count.add(window, part.votes)
        if part.consensus:
            self.consensus.add(window, part.consensus)
        if part.overlaps:
            self._overlaps = [Overlaps._make(map(sum, zip(part.overlaps, *self._overlaps)))]

    @property
    def overlaps(self) -> Overlaps:
        return self._overlaps[0]

    def finish(self, stack: Stack, runner: Runner) -> dict[str, Legend]:
        """The maps' legends. Classes that the raster's type did not hold cost a second pass."""
        legends = {}
        if self.consensus.is_wanted:
            self._classes = self.consensus.classes
            if not all(map(self.consensus.values.holds, self._classes)):
                stack.run(runner.part(1, 1), self)
            self.swatches = consensus_swatches(self.consensus, stack.meaning.class_styles)
            # Without shares, so that the classes keep their names when the map is compared.
            legends["output_consensus"] = Legend(tuple(swatch for swatch, _ in self.swatches))
        if self.count.is_wanted:
            legends["output"] = count_legend(
                self.count.amounts, self.voters, self.ballot.has_reference
            )
        return legends


@dataclass(frozen=True)
class _Counter:
    ballot: Ballot
    count: Pen | None
    consensus: Pen | None

    def __call__(self, block: Block) -> _Part:
        ballot, window = self.ballot, block.window
        voters, gaps = block.maps[ballot.has_reference :], count_gaps(block.maps)
        common, weights = gaps == 0, block.areas if ballot.by_area else None
        count = consensus = overlaps = None
        if self.consensus or not ballot.has_reference:
            planes, palette = shared_codes(voters)
            vote = consensus_of(planes, palette)
        if self.consensus:
            classes = vote.classes.painted(~common, NOT_COMPARED)
            consensus = self.consensus.draw(classes, window, weights)
        if self.count:
            present = block.meaning.selection if ballot.by_presence else None
            votes: np.ndarray = (
                count_right(block.maps, present) if ballot.has_reference else vote.votes
            )
            count = self.count.draw(count_map(votes, len(voters), common), window, weights)
        if ballot.pairwise:
            overlaps = overlaps_of(block, planes, palette, vote, gaps, weights)
        return _Part(count, consensus, overlaps)
