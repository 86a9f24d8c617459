"""A run's provenance in words, for the last section of a report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..core.grid import Grid
from ..core.language import tr
from ..core.text import short_figure

# A fact's name and its value, both in words.
Facts = list[tuple[str, str]]


def record_rows(record: Mapping[str, Any]) -> list[tuple[str, Facts]]:
    """A heading and some facts for each input, the grid and the settings."""
    rows = []
    for role, given in record["inputs"].items():
        facts = {name: value for name, value in given.items() if name != "class_table"}
        facts["nodata_ignored"] = not facts.pop("use_nodata", True)
        facts["extra_nodata"] = [_span(*span) for span in facts.get("extra_nodata", ())]
        heading = _name(role)
        rows.append((heading[:1].upper() + heading[1:], _in_words(facts)))
        if table := given.get("class_table"):
            rules = (
                f"{row['value']} → {tr('empty') if row['class'] is None else row['class']}"
                for row in table["rows"]
            )
            rows.append((tr("Its class table"), [(table["name"], "; ".join(rules))]))
    if record["grid"]:
        rows.append((tr("Grid"), _in_words(_grid_facts(record["grid"]))))
    settings = dict(record["settings"])
    if "legends" in settings:
        by_name = settings["legends"] == "by_name"
        settings["legends"] = tr("name, then code") if by_name else tr("code")
    rows.append((tr("Settings"), _in_words(settings)))
    return [row for row in rows if row[1]]


def _grid_facts(given: Mapping[str, Any]) -> dict[str, Any]:
    grid = Grid(tuple(given["geotransform"]), given["height"], given["width"])
    return {
        "size": tr("{width:,} × {height:,} cells", width=grid.width, height=grid.height),
        "cell_size": " × ".join(map(_value, grid.cell_size)),
        "origin": " ".join(f"{each:.10g}" for each in grid.to_world(0, 0)),
        "crs": given["crs"],
        "areas": given["areas"],
    }


def _span(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"≤ {_value(high)}" if low is None else f"≥ {_value(low)}"
    return _value(low) if low == high else tr("{low} to {high}", low=_value(low), high=_value(high))


def _in_words(facts: Mapping[str, Any]) -> Facts:
    """What is unset or switched off is left out."""
    worded = [(_name(name), _value(value)) for name, value in facts.items()]
    return [(name, value) for name, value in worded if value]


def _name(key: str) -> str:
    names = {
        "reference": tr("reference"),
        "predicted": tr("prediction"),
        "area": tr("study area"),
        "exclude": tr("excluded areas"),
        "crs": tr("CRS"),
        "empty": tr("empty cells count as"),
        "extra_nodata": tr("more nodata values"),
        "present": tr("present classes"),
        "weight": tr("scores weighted by"),
        "legends": tr("classes paired by"),
        "transforms": tr("coordinate operations"),
    }
    return names.get(key, key.replace("_", " "))


def _value(value: Any) -> str:
    if value is None or value is False or value != value:
        return ""
    if value is True:
        return tr("yes")
    if isinstance(value, float):
        return short_figure(value)
    if isinstance(value, Mapping):
        return ", ".join(" ".join(fact) for fact in _in_words(value))
    if isinstance(value, (list, tuple)):
        return ", ".join(filter(None, map(_value, value)))
    return str(value)
