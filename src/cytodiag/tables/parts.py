"""One of a file's several tables: a sheet, a file in an archive, or an R object."""

from cytodiag.errors import listing, unknown
from cytodiag.tables.cells import fold
from cytodiag.tables.question import Question


def choose_part(name: str, kind: str, titles: list[str], wanted: str | None) -> str:
    """The one that --sheet names or numbers, or else the only one."""
    if wanted:
        choices = {str(n): t for n, t in enumerate(titles, 1)} | {fold(t): t for t in titles}
        if wanted not in titles and fold(wanted) not in choices:
            raise unknown(kind, wanted, titles)
        return wanted if wanted in titles else choices[fold(wanted)]
    if len(titles) > 1:
        message = (
            f"{name} has several {kind}s. Choose one with --sheet: {listing(map(repr, titles))}."
        )
        raise Question(message, "sheet", titles)
    return titles[0]
