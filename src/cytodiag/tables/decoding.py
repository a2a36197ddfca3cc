"""From a text file's bytes to UTF-8."""

import codecs

from cytodiag.errors import InputError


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
    if raw.isascii() and b"\0" not in raw[:4]:  # spares most files the library's slow import
        return raw, ()
    from bs4.dammit import UnicodeDammit

    # Statistical detectors misjudge a few accents among many digits, so the likely ones are named.
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"])
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text[:4] or decoded.contains_replacement_characters:
        raise InputError(f"{name} is not a text file, or it needs --encoding, such as utf-16-le.")
    if used in ("utf-8", "ascii"):
        return raw.removeprefix(codecs.BOM_UTF8), ()
    note = f"The text was read as {used}. If letters look wrong, use --encoding, such as cp1251."
    return text.encode(), () if used.startswith("utf") else (note,)
