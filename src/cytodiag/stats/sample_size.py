"""Riley and colleagues' minimum sample size for developing a model of a binary outcome."""

import math

LOWEST_SHARE = 0.15  # of the highest possible R squared; their advice when nothing is known


def anticipated_r2(prevalence: float, log_loss: float) -> float:
    """Cox and Snell's R squared from the held-out log loss, kept within the criteria's range."""
    highest = _highest_r2(prevalence)
    return max(1 - (1 - highest) * math.exp(2 * log_loss), LOWEST_SHARE * highest)


def required_patients(parameters: int, prevalence: float, r2: float) -> int:
    """Enough to shrink by at most 10%, to flatter R squared by at most 0.05 of its highest
    value, and to know the prevalence within 0.05."""
    shrinkages = 0.9, r2 / (r2 + 0.05 * _highest_r2(prevalence))
    sizes = [parameters / ((kept - 1) * math.log(1 - r2 / kept)) for kept in shrinkages]
    return math.ceil(max(*sizes, (1.96 / 0.05) ** 2 * prevalence * (1 - prevalence)))


def _highest_r2(prevalence: float) -> float:
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2
