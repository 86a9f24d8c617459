"""The whole comparison in one pass: every score, the match map, a report and its JSON."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..align.maps import FINER, RasterMap
from ..align.pair import Pair, layers_of
from ..align.warp import Warp
from ..classes.presence_rules import optional_question, presence_note, scores_of_presence
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..io.paths import FilePath
from ..measures.presence import PRESENCE
from ..metrics.ceiling import Ceiling, Share, share_of_block
from ..metrics.crosstab import PairBlock
from ..metrics.scores import balanced_scores, chance_scores, disagreement_scores
from ..metrics.surfaces import NODATA, match_table
from ..output.outputs import Outputs
from ..pipeline.block_pass import Rider
from ..pipeline.checks import with_remarks
from ..pipeline.comparison import Comparison
from ..pipeline.pair_counts import PairCounts
from ..pipeline.provenance import provenance
from ..pipeline.result import Result
from ..pipeline.thumbnail import PairThumbnail, Sampler
from ..report.comparison import comparison_json, comparison_report
from .match_score import all_match_scores, legend_of_match


def compare(
    pair: Pair,
    *,
    present: str = "",
    output: FilePath | None = None,
    report: FilePath | None = None,
    json: FilePath | None = None,
    runner: Runner = Runner(),
) -> Result:
    """All scores, and the tables "matrix" and "classes". `output` is the map of `match_score`.

    Presence scores are `None` unless `present` names classes, or both maps have a class 0.
    """
    with Outputs(
        layers_of(pair), runner, {"output": output}, {"report": report, "json": json}
    ) as outputs:
        comparison = outputs.enter_context(Comparison(pair, present.strip() or None))
        sampler = Sampler(comparison.grid)
        thumbnail = PairThumbnail(sampler)
        ceiling, ceiling_rider = _ceiling(comparison)
        survey = PairCounts(
            comparison,
            runner,
            outputs.painter("output", comparison.stack, match_table, "uint8", NODATA),
            Rider(sampler.sample_pairs, thumbnail.take) if report else None,
            ceiling_rider,
        )
        survey.check_scorable()
        presence, matrix = optional_question(survey), survey.matrix
        scores: dict[str, Any] = {
            **all_match_scores(survey),
            **balanced_scores(matrix.margins),
            **chance_scores(matrix.margins),
            **disagreement_scores(matrix.cells[:, :-1]),
            "match_ceiling": ceiling and ceiling.match(survey.counts["cells_predicted"]),
            **(scores_of_presence(matrix, presence) if presence else dict.fromkeys(PRESENCE)),
            **survey.counts,
        }
        tables = {"matrix": matrix.pair_table, "classes": matrix.scores_by_class}
        result = with_remarks(survey, scores, tables, {"output": legend_of_match(survey)})
        unasked = tr("No class is named as present, so the presence scores are null.")
        result.notes.append(presence_note(survey, presence) if presence else unasked)
        outputs.text("json", lambda: comparison_json(result, matrix, provenance(survey)))
        outputs.text(
            "report",
            lambda: comparison_report(
                result, matrix, provenance(survey), thumbnail, comparison.grid, presence
            ),
        )
        outputs.finish(result.styles)
    return result


def _ceiling(comparison: Comparison) -> tuple[Ceiling | None, Rider | None]:
    reference, predicted = comparison.reference, comparison.predicted
    finest = min(reference.warp.density, 1) if isinstance(reference, RasterMap) else 1
    if not (
        isinstance(predicted, RasterMap)
        and predicted.warp.is_separable
        and predicted.warp.density * FINER < finest
    ):
        return None, None
    ceiling = Ceiling(predicted.file.grid.width)
    make = partial(_ceiling_share, predicted.warp)
    return ceiling, Rider(
        make, lambda window, share: ceiling.add(share, starts_row=window.col == 0)
    )


def _ceiling_share(warp: Warp, window: Window, block: PairBlock) -> Share:
    rows, cols = warp.cells(window)
    return share_of_block(block, rows[:, 0], cols[0])
