"""From a text file's bytes to UTF-8."""

import codecs

from cytodiag.errors import InputError

# Given more code pages, a detector takes a few accents among many digits for Thai or Chinese.
# All of them write digits and separators as Windows-1252 does.
_LIKELY = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def to_utf8(name: str, raw: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """The file's text, and a note if its encoding was a guess."""
    if encoding:
        try:
            return raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), ()
        except (LookupError, ValueError) as error:
            raise InputError(
                f"Cannot read {name} with --encoding {encoding!r}: {error}."
            ) from error
    if len(raw) < 4:  # at most a byte order mark
        raise InputError(f"{name} is empty.")
    raw = raw.removeprefix(codecs.BOM_UTF8)
    if raw.isascii() and b"\0" not in raw[:4]:  # spares most files the library's import
        return raw, ()
    import chardet

    used = chardet.detect(raw, max_bytes=len(raw), include_encodings=_LIKELY)["encoding"]
    if used is None:
        raise InputError(f"{name} is not a text file, or it needs --encoding, such as utf-16-le.")
    if used == "utf-8" and raw[-1:].isascii():  # no copy is needed, unless a letter was cut in two
        return raw, ()
    # Escapes keep two labels apart where they differ in a byte that the code page lacks.
    text = raw.decode(used, "backslashreplace").encode()
    note = f"The text was read as {used}. If letters look wrong, use --encoding, such as cp1251."
    return text, () if used.lower().startswith("utf") else (note,)
