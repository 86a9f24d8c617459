"""The maps to rank, each under a name of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from ..core.errors import InvalidSetting, LimitExceeded
from ..core.language import tr
from ..io.bands import data_bands
from ..io.open_datasets import OpenDatasets
from ..io.paths import shareable
from ..io.raster_source import Raster
from ..io.reader import RasterFile
from ..io.source import Source

# A count of candidates, and nodata, fit a byte.
MOST_CANDIDATES = 250


def candidates_of(sources: Sequence[Source], each_band: bool) -> list[Source]:
    found = [
        each
        for source in sources
        for each in (_bands(source) if each_band and isinstance(source, Raster) else [source])
    ]
    if len(found) < 2:
        raise InvalidSetting(
            tr(
                "Ranking needs two candidates or more, and has only {layers}. Add maps or, for a "
                "stack, switch on “Each band is a candidate”. To score one map, use the tool "
                "“Compare two maps”.",
                layers=f"“{found[0].name}”" if found else 0,
            )
        )
    if len(found) > MOST_CANDIDATES:
        raise LimitExceeded(
            tr(
                "There are {count:,} candidates, and the limit is {most}. Rank them in groups, and "
                "then the best of each.",
                count=len(found),
                most=MOST_CANDIDATES,
            )
        )
    return [replace(each, name=name) for each, name in zip(found, _distinct_names(found))]


def _bands(stack: Raster) -> Iterator[Raster]:
    with RasterFile(stack) as file:
        bands, names = data_bands(file), file.band_names
    stack = replace(stack, is_band_chosen=True, shared=OpenDatasets())
    for band in bands:
        title = names[band - 1] or tr("band {number}", number=band)
        name = f"{stack.name}: {title}" if len(bands) > 1 else stack.name
        yield replace(stack, band=band, name=name)


def _distinct_names(sources: Sequence[Source]) -> list[str]:
    """Runs of a model often have one file name, and are told apart by their folders."""
    names = [each.name for each in sources]
    for name in [name for name, count in Counter(names).items() if count > 1]:
        twins = [index for index, each in enumerate(sources) if each.name == name]
        paths = [PurePath(sources[index].path).parts[-2::-1] for index in twins]
        folders = next((each for each in zip(*paths) if len(set(each)) == len(twins)), None)
        for place, index in enumerate(twins):
            names[index] = f"{name} ({shareable(folders[place]) if folders else place + 1})"
    return names
