"""The one error that users are meant to see."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from cytodiag.phrases import listing


class InputError(ValueError):
    """Bad input. The message names the cause and the way out."""


def nothing_fitted(failures: Mapping[str, str]) -> InputError:
    causes = "; ".join(f"{model}: {cause}" for model, cause in failures.items())
    return InputError(f"No model could be fitted. {causes}")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the likely intention."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"There is no {kind} {name!r}.{hint} Choose from: {listing(known, 16)}.")
