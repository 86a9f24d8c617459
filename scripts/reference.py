"""Write the tool reference from the tools themselves."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from .headless import processing_with_plugin

KINDS = {
    "layer": "raster or polygons",
    "source": "features",
    "vector": "table",
    "string": "text",
    "sink": "table or layer",
    "rasterDestination": "raster",
    "fileDestination": "file",
}


def _table(header: str, rows: list[str]) -> list[str]:
    return [
        f"| {header} |",
        "|" + "---|" * (header.count("|") + 1),
        *(f"| {row} |" for row in rows),
        "",
    ]


def _parameter(definition: Any) -> str:
    kind, default = KINDS.get(definition.type(), definition.type()), definition.defaultValue()
    if kind == "enum":
        kind = ", ".join(f"{index} {option}" for index, option in enumerate(definition.options()))
    optional = definition.flags() & definition.Flag.FlagOptional
    default = f"`{default}`" if default is not None else "" if optional else "required"
    meaning = f"{definition.description()}. {definition.help()}".strip()
    return f"`{definition.name()}` | {kind} | {default} | {meaning}"


def reference(provider: Any) -> str:
    from map_agreement.algorithms.measures.catalogue import measures
    from map_agreement.plugin import parameters
    from map_agreement.plugin.provider import TOOLS

    pair, known = {each.name(): _parameter(each) for each in parameters.pair()}, measures()
    header = "Parameter | Type | Default | Meaning"
    lines = [
        "# Tools",
        "",
        "`make docs` writes this page from the tools. Each id has the prefix `mapagreement:`. "
        "Every",
        "file and table output is optional, and one that is left out is not made.",
        "",
        "## The pair of maps",
        "",
        *_table(header, list(pair.values())),
    ]
    tools = [provider.algorithm(tool.ID) for tool in TOOLS]
    for tool in tools:
        inputs = {
            each.name(): _parameter(each)
            for each in tool.parameterDefinitions()
            if not each.isDestination()
        }
        takes_pair = pair.keys() <= inputs.keys()
        lines += [f"## {tool.displayName()}: `{tool.name()}`", "", tool.about().help, ""]
        lines += ["It takes [the pair of maps](#the-pair-of-maps).", ""] * takes_pair
        own = [row for name, row in inputs.items() if not (takes_pair and name in pair)]
        lines += _table(header, own) if own else []
        files = (
            f"`{each.name()}` ({each.description()})"
            for each in tool.destinationParameterDefinitions()
        )
        lines += [f"Outputs: {', '.join(files)}.", ""]
        if tool.SCORES:
            lines += [
                f"[Numbers](#numbers): {', '.join(f'`{name.upper()}`' for name in tool.SCORES)}.",
                "",
            ]
    names = dict.fromkeys(name for tool in tools for name in tool.SCORES)
    rows = [f"`{name.upper()}` | {known[name].title} | {known[name].meaning}" for name in names]
    return "\n".join([*lines, "## Numbers", "", *_table("Output | Name | Meaning", rows)])


if __name__ == "__main__":
    with processing_with_plugin():
        from qgis.core import QgsApplication

        page = reference(QgsApplication.processingRegistry().providerById("mapagreement"))
    Path(sys.argv[1]).write_text(page, encoding="utf-8")
