"""The whole comparison in one pass: every score, the match map, a report and its JSON."""

from __future__ import annotations

from functools import partial
from typing import Any

from .agreement import all_match_scores, legend_of_match
from .core.ceiling import Ceiling, Share, share_of_block
from .core.grid import Window
from .core.language import tr
from .core.measures import PRESENCE
from .core.pairs import PairBlock
from .core.result import Result
from .core.scores import balanced_scores, chance_scores, disagreement_scores
from .core.surfaces import NODATA, match_table
from .core.thumbnail import PairThumbnail, Sampler
from .raster.comparison import Comparison
from .raster.locate import Locator
from .raster.maps import FINER, RasterMap
from .raster.outputs import Outputs, layers_of
from .raster.provenance import provenance
from .raster.question import optional_question, presence_note, scores_of_presence
from .raster.remarks import with_remarks
from .raster.runner import Runner
from .raster.sources import FilePath, Pair
from .raster.survey import Survey
from .raster.tabulate import Rider
from .report.comparison import comparison_json, comparison_report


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
        survey = Survey(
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
        tables = {"matrix": matrix.pair_table, "classes": matrix.class_table}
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
    finest = min(reference.locator.density, 1) if isinstance(reference, RasterMap) else 1
    if not (
        isinstance(predicted, RasterMap)
        and predicted.locator.is_separable
        and predicted.locator.density * FINER < finest
    ):
        return None, None
    ceiling = Ceiling(predicted.file.grid.width)
    make = partial(_ceiling_share, predicted.locator)
    return ceiling, Rider(
        make, lambda window, share: ceiling.add(share, starts_row=window.col == 0)
    )


def _ceiling_share(locator: Locator, window: Window, block: PairBlock) -> Share:
    rows, cols = locator.cells(window)
    return share_of_block(block, rows[:, 0], cols[0])
