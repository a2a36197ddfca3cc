"""How numbers are written for people."""

from collections.abc import Callable

from cytodiag.stats.intervals import Estimate

UNDEFINED = "n/a"
DASH = "\N{EN DASH}"

Format = Callable[[float], str]


def score(value: float) -> str:
    return f"{value:z.3f}"


def signed(value: float) -> str:
    return f"{value:+z.3f}"


def rough(value: float) -> str:
    return f"{value:z.2f}"


def fine(value: float) -> str:
    return f"{value:z.4f}"


def percent(value: float) -> str:
    """One decimal, or two where one would pass for none or all."""
    return f"{value:z.2%}" if 5e-5 < min(value, 1 - value) < 0.001 else f"{value:z.1%}"


def whole_percent(value: float) -> str:
    """For a share that someone chose, such as 95% or 97.5%."""
    return f"{100 * value:.4g}%"


def risk(value: float) -> str:
    """A threshold, which can lie very near 0."""
    return f"{100 * value:.3g}%" if value >= 1e-6 else "almost 0"


def measurement(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:z.3g}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"= {value:.3f}"


def shown(value: float | None, style: Format) -> str:
    return UNDEFINED if value is None else style(value)


def span(low: float, high: float, style: Format) -> str:
    start = style(low).removesuffix("%")
    return f"{start}{' to ' if start[0] in '+-' else DASH}{style(high)}"


def interval(estimate: Estimate, style: Format) -> str:
    """Empty for a value that has no interval, or that is exact."""
    low, high = estimate["low"], estimate["high"]
    return "" if low is None or high is None or low == high else span(low, high, style)


def with_interval(estimate: Estimate, style: Format) -> str:
    value, limits = shown(estimate["value"], style), interval(estimate, style)
    return f"{value} ({limits})" if limits else value
