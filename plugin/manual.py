"""The manual as web pages, for the Help buttons. They are made from `docs` when first asked for."""

from __future__ import annotations

import html
import re
import shutil
from functools import lru_cache
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingUtils
from qgis.PyQt.QtGui import QTextDocument

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
_PAGE = """<!DOCTYPE html><meta charset="utf-8"><title>Map Agreement</title><style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; border: 0; margin: 1em 0 }} td p {{ margin: 0 }}
td {{ border: 0; border-bottom: 1px solid #ddd; padding: .3em .6em; vertical-align: top }}
pre {{ background: #f4f4f4; padding: 1em; overflow-x: auto }} img {{ max-width: 100% }}
code {{ font-size: .9em }}
</style><p><a href="README.html">Map Agreement</a></p>{body}"""


def page_of(tool: str) -> Path:
    """A tool's own page. On a command line that is the tool reference itself."""
    if QgsApplication.platform() == "qgis_process":
        return DOCS / "tools.md"
    return manual_page(f"tool-{tool}")


def manual_page(name: str) -> Path:
    """The web page of `docs/{name}.md`."""
    return _pages() / f"{name}.html"


@lru_cache(maxsize=1)
def _pages() -> Path:
    folder = Path(QgsProcessingUtils.tempFolder(), "map-agreement-manual")
    shutil.copytree(DOCS / "images", folder / "images", dirs_exist_ok=True)
    paths = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]
    pages = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    # Windows drops the anchor of a file's address, so each tool needs a page of its own.
    for name, markdown in {**pages, **_tool_pages(pages["tools"])}.items():
        (folder / f"{name}.html").write_text(
            _PAGE.format(body=_as_html(markdown)), encoding="utf-8"
        )
    return folder


def _tool_pages(reference: str) -> dict[str, str]:
    """Each tool's section of the reference, with the pair of maps and its numbers below it."""
    _, pair, *sections, numbers = re.split(r"(?m)^(?=## )", reference)
    pages = {}
    for section in sections:
        rows = [
            line
            for line in numbers.splitlines()
            if not line.startswith("| `") or line.split()[1] in section
        ]
        parts = [
            section[1:],
            pair * ("#the-pair" in section),
            "\n".join(rows) * ("#numbers" in section),
        ]
        pages[f"tool-{section.split('`')[1]}"] = "\n".join(parts)
    return pages


def _as_html(markdown: str) -> str:
    parts = re.split(r"(?ms)^```\w*\n(.*?)^```$", markdown)
    return "".join(
        f"<pre>{html.escape(part)}</pre>" if index % 2 else _prose(part)
        for index, part in enumerate(parts)
    )


def _prose(markdown: str) -> str:
    # Qt keeps no trace of code, so it is marked with characters that the manual never uses.
    marked = re.sub(r"`[^`]+`", r"⟦\g<0>⟧", re.sub(r"\]\((\.\./|docs/)", "](", markdown))
    document = QTextDocument()
    document.setMarkdown(marked)
    body = document.toHtml().partition("<body")[2].partition(">")[2].rpartition("</body")[0]
    body = re.sub(r'(<(?!span)\w+[^<>]*?) style="[^"]*"', r"\1", body)
    body = re.sub(r'(href="\w+)\.md', r"\1.html", body)
    body = re.sub(r"⟦(.*?)⟧", lambda code: f"<code>{_without_tags(code[1])}</code>", body)
    return re.sub(r"<h(\d)>(.*?)</h\d>", _heading, body)


def _heading(found: re.Match[str]) -> str:
    level, text = found[1], _without_tags(found[2])
    anchor = re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
    return f'<h{level} id="{anchor}">{text}</h{level}>'


def _without_tags(markup: str) -> str:
    return re.sub(r"<.*?>", "", markup)
