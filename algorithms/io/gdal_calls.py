"""One way to call GDAL, whether the host has its exceptions on or off."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from osgeo import gdal, osr

from ..core.decoding import decode

Explain = Callable[[str], Exception]


@contextmanager
def quietly() -> Iterator[None]:
    """Keep GDAL's messages, and where it can its exceptions, to itself on this thread."""
    with ExitStack() as stack:
        if hasattr(gdal, "ExceptionMgr"):  # From GDAL 3.7.
            stack.enter_context(gdal.ExceptionMgr(useExceptions=False))
            stack.enter_context(osr.ExceptionMgr(useExceptions=False))
        gdal.PushErrorHandler("CPLQuietErrorHandler")
        stack.callback(gdal.PopErrorHandler)
        # An error that is left standing would be raised by whoever calls GDAL next.
        stack.callback(gdal.ErrorReset)
        gdal.ErrorReset()
        yield


def checked(explain: Explain, call: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """The result of `call`. If GDAL reports a failure, raises `explain(GDAL's message)`."""
    with quietly():
        try:
            result = call(*args, **options)
        except RuntimeError as error:
            raise explain(str(error)) from None
        # A driver may complain on the way and still open the file.
        if gdal.GetLastErrorType() >= gdal.CE_Failure and not isinstance(result, gdal.Dataset):
            raise explain(gdal.GetLastErrorMsg())
    return result


@contextmanager
def watched(explain: Explain) -> Iterator[None]:
    """For code that calls GDAL itself and drops its errors, as QGIS does when it reads features."""
    failures: list[str] = []

    def listen(level: int, _: int, message: str) -> None:
        if level >= gdal.CE_Failure and not failures:
            failures.append(message)

    gdal.PushErrorHandler(listen)
    try:
        yield
    finally:
        gdal.ErrorReset()
        gdal.PopErrorHandler()
    if failures:
        raise explain(failures[0])


def close(dataset: Any) -> None:
    """Close a file now, although a profiler's frames may still refer to it.

    Before GDAL 3.8, it closes only with its last reference, so the caller must keep none.
    """
    if hasattr(dataset, "Close"):
        dataset.Close()


def as_text(given: str | bytes) -> str:
    """A name from a file. GDAL hands over one that is not UTF-8 as bytes, or with surrogates."""
    if isinstance(given, str) and not re.search("[\udc80-\udcff]", given):
        return given
    data = given.encode("utf-8", "surrogateescape") if isinstance(given, str) else given
    return decode(data) or data.decode("utf-8", "replace")
