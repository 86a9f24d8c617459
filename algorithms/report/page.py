"""Rendering a template. Everything that goes into a page is escaped."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2

from ..core.language import tr
from ..core.text import figure, percent
from ..measures.catalogue import measures
from ..pipeline.result import Result


@lru_cache(maxsize=1)
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(Path(__file__).with_name("templates"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["tr"] = tr
    environment.filters.update(
        figure=figure, percent=lambda s: figure(None) if s is None else percent(s)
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
        own_title=title,
        **content,
    )
