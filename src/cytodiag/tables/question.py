"""The error for input that is sound but can be read in more than one way."""

from collections.abc import Iterable

from cytodiag.errors import InputError


class Question(InputError):
    """Setting `option`, a keyword of DataOptions, to one of `candidates` settles it."""

    def __init__(self, message: str, option: str = "", candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.candidates = tuple(candidates)
