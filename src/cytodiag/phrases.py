"""How counts and lists are written, in messages and in reports."""

from collections.abc import Iterable


def count(value: float) -> str:
    """A count has a decimal only when it is a mean over repeats."""
    return f"{value:,.1f}".removesuffix(".0")


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def amount(value: float) -> str:
    """A time or the like, as its user would write it."""
    return f"{value:,.10g}" if value == round(value, 4) else f"{value:,.4g}"


def moment(time: float, unit: str, column: str) -> str:
    """Such as "24 months", or "futime = 24" where the unit is not known."""
    if not unit:
        return f"{column} = {amount(time)}"
    return f"{amount(time)} {unit.removesuffix('s') if time == 1 else unit}"


def listing(values: Iterable[object], most: int = 12) -> str:
    """Join values for a message, cutting a long list short."""
    texts = [str(value) for value in values]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
