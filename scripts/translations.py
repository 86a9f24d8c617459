"""Collect every text that goes through `tr` into a file for Qt Linguist."""

from __future__ import annotations

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from .headless import ROOT


def texts() -> list[str]:
    found = set()
    for path in (*ROOT.glob("algorithms/**/*.py"), *ROOT.glob("plugin/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr":
                found.add(ast.literal_eval(node.args[0]))
    for path in ROOT.glob("algorithms/report/templates/*.html"):
        found.update(re.findall(r'\btr\("([^"]*)"', path.read_text(encoding="utf-8")))
    return sorted(found)


def main(target: Path) -> None:
    root = ElementTree.Element("TS", version="2.1")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "MapAgreement"
    for text in texts():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        ElementTree.SubElement(message, "translation", type="unfinished")
    ElementTree.indent(root)
    target.parent.mkdir(exist_ok=True)
    ElementTree.ElementTree(root).write(target, encoding="utf-8", xml_declaration=True)
    print(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
