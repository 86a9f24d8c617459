"""All measures, by their lower-case name."""

from __future__ import annotations

from .agreement import agreement_measures, count_measures
from .choosing import choosing_measures
from .legends import legend_measures
from .measure import Measure
from .offsets import offset_measures
from .presence import presence_measures
from .sampling import sampling_measures
from .unreferenced import unreferenced_measures


def measures() -> dict[str, Measure]:
    return {
        **count_measures(),
        **agreement_measures(),
        **presence_measures(),
        **offset_measures(),
        **legend_measures(),
        **sampling_measures(),
        **choosing_measures(),
        **unreferenced_measures(),
    }
