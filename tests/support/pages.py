"""Reading a report as a browser would, with the files that it offers to save."""

import base64
import csv
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from osgeo import gdal

_UNCLOSED = {"meta", "br"}


class Element(NamedTuple):
    tag: str
    attributes: dict
    parents: list
    pieces: list

    @property
    def text(self):
        return "".join(self.pieces).strip()

    def is_in(self, name):
        return any(name in parent.attributes.get("class", "").split() for parent in self.parents)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = self.texts("body")[0]

    def handle_starttag(self, tag, attributes):
        self.elements.append(Element(tag, dict(attributes), list(self._open), []))
        if tag not in _UNCLOSED:
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag
        self.handle_data(" " * (tag in ("td", "th", "text")))

    def handle_data(self, data):
        for element in self._open:
            element.pieces.append(data)

    def texts(self, tag):
        return [each.text for each in self.elements if each.tag == tag]

    def cards(self):
        return [each.text for each in self.elements if each.tag == "strong" and each.is_in("card")]

    def matrix(self):
        """The rows of the confusion matrix, below its headers."""
        rows = []
        for each in filter(lambda each: each.is_in("matrix"), self.elements):
            if each.tag == "tr":
                rows.append([])
            elif each.tag in ("th", "td"):
                rows[-1].append(each.text)
        return rows[2:]

    def _saved(self, suffix):
        links = [each.attributes for each in self.elements if "download" in each.attributes]
        return {a["download"]: _content(a["href"]) for a in links if a["download"].endswith(suffix)}

    def saved_csv(self):
        [content] = self._saved(".csv").values()
        return list(csv.reader(content.decode("utf-8-sig").splitlines()))

    def saved_figures(self):
        return {name: SavedFigure(content) for name, content in self._saved(".svg").items()}


class SavedFigure:
    def __init__(self, content):
        self._root = ElementTree.fromstring(content)
        self.texts = [each.text for each in self._root.findall("{*}text")]
        self.millimetres = float(self._root.get("width").removesuffix("mm"))

    def picture(self):
        """A map's pixels, as (rows, columns, RGB)."""
        link = self._root.find("{*}image").get("{http://www.w3.org/1999/xlink}href")
        Path("picture.png").write_bytes(_content(link))
        dataset = gdal.Open("picture.png")
        table = dataset.GetRasterBand(1).GetColorTable()
        colors = np.array([table.GetColorEntry(i)[:3] for i in range(table.GetCount())])
        return colors[dataset.ReadAsArray()]

    def scale_bar(self):
        """Its length, as a share of the map's width."""
        bar = next(each for each in self._root.findall("{*}rect") if each.get("height") == "4")
        return float(bar.get("width")) / float(self._root.find("{*}image").get("width"))


def _content(url):
    return base64.b64decode(url.partition("base64,")[2])
