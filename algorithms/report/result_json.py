"""A whole result as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ..core.table import plain
from ..pipeline.result import Result
from .comparison import FORMAT_VERSION


def result_json(result: Result, summary: Sequence[str]) -> str:
    """Its scores, each of its tables as a list of rows, and its provenance."""
    document = {
        "format_version": FORMAT_VERSION,
        "summary": summary,
        "warnings": result.warnings,
        "scores": result.scores,
        **{name: result.table(name).records() for name in result.tables},
        "notes": result.notes,
        **result.provenance,
    }
    return json.dumps(document, allow_nan=False, indent=1, default=plain) + "\n"
