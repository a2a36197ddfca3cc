"""Headers of two rows, where a name in the upper one spans several columns."""

from collections import Counter

from cytodiag.tables.cells import numeral


def are_halves(upper: list[str], lower: list[str], below: list[list[str]]) -> bool:
    """Whether neither row names each column of values by itself, and the two together do."""
    used = [place for place, cells in enumerate(zip(*below, strict=True)) if any(cells)]

    def suffices(names: list[str]) -> bool:
        """The first column may go without: R and pandas give none to their row names."""
        given = [names[place] for place in used if names[place] or place != used[0]]
        return all(given) and len(set(given)) == len(given)

    merged = any(above and above == name for above, name in zip(upper, lower, strict=True))
    if sum(map(bool, upper)) < 2 or suffices(upper) or (suffices(lower) and not merged):
        return False
    return suffices(join_names(upper, lower))


def join_names(upper: list[str], lower: list[str]) -> list[str]:
    """Before, over SBP and DBP, gives the names Before SBP and Before DBP."""
    counts = Counter(lower)
    names, span, repeated = [], "", False
    for above, name in zip(upper, lower, strict=True):
        if not name or name == above:  # it fills both rows, and ends any span
            names.append(above)
            span = ""
            continue
        if above:
            span, repeated = above, counts[name] > 1
        # A span over names that repeat ends with them, and a number over others is a mere count.
        outside = counts[name] == 1 and (numeral(span) or (repeated and not above))
        names.append(name if outside else f"{span} {name}".strip())
    return names
