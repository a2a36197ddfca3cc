"""What the user is told about the reading of a table."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    assumptions: list[str] = field(default_factory=list)  # each default applied, with its reason
    warnings: list[str] = field(default_factory=list)  # what needs a look


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
