"""What a user can say about how a file was saved. None leaves it to be worked out."""

import re
from dataclasses import dataclass

from cytodiag.errors import InputError
from cytodiag.phrases import listing


@dataclass(frozen=True)
class FileOptions:
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: str | None = None  # the number of the row that holds the names, or "none"
    transpose: bool = False  # each patient is a column

    def __post_init__(self) -> None:
        if self.transpose not in (True, False):
            raise InputError(f"transpose takes True or False, not {self.transpose!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.header not in (None, "none") and not re.fullmatch(r"\d{1,9}", str(self.header)):
            raise InputError(f"--header takes a row number or 'none', not {self.header!r}.")

    def refuse(self, taker: str, *names: str) -> None:
        """Refuse those of these options that were given, as `taker` would do nothing with them."""
        if given := [f"--{name.replace('_', '-')}" for name in names if getattr(self, name)]:
            raise InputError(f"{listing(given)} does not apply to {taker}.")
