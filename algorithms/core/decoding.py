"""Text from bytes, in the encodings that Excel and older GIS programs save."""

from __future__ import annotations

import ctypes
import math
import sys

# Left to choose among all encodings, the library misreads short Western tables.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
if sys.platform == "win32":
    _ENCODINGS.insert(2, f"cp{ctypes.windll.kernel32.GetACP()}")


def decode(data: bytes) -> str | None:
    """Read as UTF-8, UTF-16 or the Windows code page, whichever fits first; `None` if none does."""
    from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

    fits = from_bytes(data, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
    return None if best is None else str(best)
