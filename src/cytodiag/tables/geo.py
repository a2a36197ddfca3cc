"""GEO's series matrix, in which lines about the samples stand above the measurements."""

import re

_START = re.compile(rb'"?!(Series|Sample)_\w+"?\t')
_MARKED = re.compile(rb'^"?!.*', re.MULTILINE)


def is_series_matrix(text: bytes) -> bool:
    return bool(_START.match(text))


def plain_matrix(text: bytes) -> bytes:
    """The file as a table: the samples' IDs, a line for each of their traits, then the values."""
    marked = (line.decode().rstrip("\r") for line in _MARKED.findall(text))
    lines = [line for line in map(_cells, marked) if line[0].startswith("!Sample_")]
    heads, _, values = _MARKED.sub(b"", text).lstrip().partition(b"\n")
    quoted = ("\t".join(map(_quoted, line)).encode() for line in _traits(lines))
    return b"\n".join([heads, *quoted, values])


def _cells(line: str) -> list[str]:
    return [cell.strip('"') for cell in line.split("\t")]


def _traits(lines: list[list[str]]) -> list[list[str]]:
    """Each "disease: tumour" goes to its own line, since samples list such pairs in any order."""
    pairs: dict[str, list[str]] = {}
    width = max(map(len, lines), default=0)
    others = []
    for name, *cells in lines:
        rest = [""] * len(cells)
        for place, cell in enumerate(cells):
            trait, colon, value = cell.partition(":")
            if colon and "characteristics" in name:
                while (line := pairs.setdefault(trait, [""] * (width - 1)))[place]:
                    trait += " "  # a sample gives it twice; the names are numbered later
                line[place] = value.strip()
            else:
                rest[place] = cell
        if any(rest) and name != "!Sample_geo_accession":  # which the IDs repeat
            others.append([name.removeprefix("!Sample_"), *rest])
    return [[trait, *values] for trait, values in pairs.items()] + others


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
