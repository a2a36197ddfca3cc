"""How counts are written, in messages and in reports."""


def count(value: float) -> str:
    """A count has a decimal only when it is a mean over repeats."""
    return f"{value:,.1f}".removesuffix(".0")


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"
