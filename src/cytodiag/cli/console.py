"""Standard streams on which printing never fails, so that it cannot cost a study or its files."""

import codecs
import io
import os
import re
import sys
import unicodedata
from typing import Any

_SIGNS = {
    "\N{MINUS SIGN}": "-",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{PLUS-MINUS SIGN}": "+/-",
    "\N{MICRO SIGN}": "u",
}


class Outlet(io.RawIOBase):
    """Passes bytes on until that fails. Then it drops them, and `failure` says why."""

    failure: OSError | None = None

    def __init__(self, stream: Any) -> None:
        self._raw = getattr(stream.buffer, "raw", stream.buffer)

    def write(self, data: Any) -> int:
        if self.failure is None:
            try:
                return self._raw.write(data) or 0  # None if a pipe is full for now
            except OSError as error:
                self.failure = error
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()


def guard(name: str) -> Outlet:
    """Replace sys.stdout or sys.stderr, keeping its encoding."""
    codecs.register_error("cytodiag.spell", _spell)
    stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: PTH123, SIM115  it may be closed
    outlet = Outlet(stream)
    buffer = io.BufferedWriter(outlet)
    text = io.TextIOWrapper(buffer, stream.encoding, "cytodiag.spell", line_buffering=True)
    setattr(sys, name, text)
    setattr(sys, f"__{name}__", stream)  # collected, it would close what the outlet writes to
    return outlet


def _spell(error: Any) -> tuple[str, int]:
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


def _in_ascii(character: str) -> str:
    """What stands for a character that the console lacks."""
    if character in _SIGNS:
        return _SIGNS[character]
    if unicodedata.category(character) == "Pd":
        return "-"
    name = unicodedata.name(character, "")
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    parts = unicodedata.normalize("NFKD", character)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return bare if bare.isascii() else ascii(character)[1:-1]
