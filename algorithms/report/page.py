"""Rendering a template. Everything that goes into a page is escaped."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2

from ..core.language import tr
from ..core.text import comma_list, figure, percent
from ..measures.catalogue import measures
from ..pipeline.result import Result
from .figure import HALF_PAGE, QUARTER_PAGE, WHOLE_PAGE, data_url
from .record import record_rows


@lru_cache(maxsize=1)
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(Path(__file__).with_name("templates"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    widths = {"small": QUARTER_PAGE, "large": HALF_PAGE, "wide": WHOLE_PAGE}
    environment.globals.update(tr=tr, widths=widths)
    environment.filters.update(
        figure=figure,
        comma_list=comma_list,
        percent=lambda s: figure(None) if s is None else percent(s),
        file_name=lambda title: "-".join(re.findall(r"\w+", title.lower()))[:80] or "figure",
        svg_url=lambda drawn: data_url(drawn.svg(alone=True).encode(), "image/svg+xml"),
        # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
        csv_url=lambda text: data_url(text.encode("utf-8-sig", "replace"), "text/csv"),
    )
    return environment


def render(template: str, result: Result, title: str, **content: Any) -> str:
    """A whole page. A `title` replaces the template's own heading."""
    page = _environment().get_template(template)
    return page.render(
        result=result,
        scores=result.scores,
        measures=measures(),
        record=result.provenance,
        record_rows=record_rows(result.provenance),
        own_title=title,
        **content,
    )
