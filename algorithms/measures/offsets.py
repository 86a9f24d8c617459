"""The numbers that say why two maps differ."""

from __future__ import annotations

from ..core.language import tr
from .measure import Measure


def offset_measures() -> dict[str, Measure]:
    return {
        "offset_x": Measure(
            tr("Offset in x"),
            tr("How many map units east to move the prediction for the best match, or 0."),
        ),
        "offset_y": Measure(
            tr("Offset in y"),
            tr("How many map units north to move the prediction for the best match, or 0."),
        ),
        "match_after_offset": Measure(
            tr("Match after the move"), tr("The match once the prediction is moved by the offset.")
        ),
        "share_near": Measure(
            tr("Near misses"),
            tr("The share of the map that differs, but has the right or a similar class nearby."),
        ),
        "share_far": Measure(
            tr("Far misses"),
            tr("The share of the map that differs, with nothing nearby to excuse it."),
        ),
        "fuzzy_match": Measure(
            tr("Fuzzy match"),
            tr("The match with part marks for near misses: the nearer, the more."),
        ),
        "fuzzy_expected": Measure(
            tr("Fuzzy match by chance"),
            tr("The fuzzy match that maps with such classes and patches would get by chance."),
        ),
        "fuzzy_kappa": Measure(
            tr("Fuzzy kappa"),
            tr("The fuzzy match beyond chance: 0 is chance and 1 is perfect."),
            tr("chance alone would give a perfect match"),
        ),
    }
