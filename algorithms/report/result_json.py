"""A whole result as JSON, in ASCII so that it reads the same in any encoding."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.table import Table, plain
from ..pipeline.result import Result

FORMAT_VERSION = 1
_ROWS_AT_A_TIME = 10_000

_encode_row = json.JSONEncoder(allow_nan=False, default=plain).encode


def result_json(result: Result, summary: Sequence[str], **more: Any) -> Iterator[str]:
    """Its scores, its provenance and each of its tables as a list of rows.

    The text comes in pieces, since a table may have a million rows.
    """
    head = {
        "format_version": FORMAT_VERSION,
        "summary": summary,
        "warnings": result.warnings,
        "scores": result.scores,
        **more,
        "notes": result.notes,
        **result.provenance,
    }
    yield json.dumps(head, allow_nan=False, indent=1, default=plain).removesuffix("\n}")
    for name in result.tables:
        table = result.table(name)
        yield f',\n "{name}": ['
        for start in range(0, len(table.rows), _ROWS_AT_A_TIME):
            rows = Table(table.columns, table.rows[start : start + _ROWS_AT_A_TIME]).records()
            yield (",\n  " if start else "\n  ") + ",\n  ".join(map(_encode_row, rows))
        yield "\n ]"
    yield "\n}\n"
