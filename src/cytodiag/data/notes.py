"""What the user is told about the reading of a table."""

import re
from dataclasses import dataclass, field


@dataclass
class Notes:
    assumptions: list[str] = field(default_factory=list)  # each default applied, with its reason
    warnings: list[str] = field(default_factory=list)  # what needs a look


def without_cells(warning: str) -> str:
    """A warning may quote the cells at fault, which suits the terminal but not a shared file."""
    return re.sub(
        r""": ['"].* in row \d.*""", ". The command cytodiag inspect lists them.", warning
    )
