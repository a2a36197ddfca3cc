"""How counts and lists are written, in messages and in reports."""

from collections.abc import Iterable


def count(value: float) -> str:
    """A count has a decimal only when it is a mean over repeats."""
    return f"{value:,.1f}".removesuffix(".0")


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def listing(values: Iterable[object], most: int = 12) -> str:
    """Join values for a message, cutting a long list short."""
    texts = [str(value) for value in values]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
