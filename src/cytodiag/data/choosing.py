"""Which of a table's columns become features, and why the others do not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.censoring import tied_to_follow_up
from cytodiag.data.dataset import Encoded
from cytodiag.data.endpoints import (
    BARE_TIME,
    MAYBE_TIME,
    TIME,
    find_endpoints,
    is_indicator,
    within_follow_up,
)
from cytodiag.data.features import FeatureReader, pool_rare, singles_out, stack
from cytodiag.data.leaks import filling_predicts, find_class_leaks, find_leaks
from cytodiag.data.notes import Finding, Notes
from cytodiag.data.survival import FollowUp
from cytodiag.data.target import Target
from cytodiag.errors import InputError
from cytodiag.phrases import listing
from cytodiag.tables.question import Answer, keep, leave_out
from cytodiag.tables.table import Table


@dataclass
class FeatureChooser:
    """It starts from every column that can be read, and each check may take some away."""

    reader: FeatureReader
    features: dict[str, Encoded] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    # Columns that the user left out. They still tell what those beside them are.
    declined: dict[str, Encoded] = field(default_factory=dict)

    def read(self, roles: Mapping[str, str], ignored: Mapping[str, str]) -> None:
        """Each has reasons: for the columns that serve another end, and for those left out."""
        aside = replace(self.reader, notes=Notes())
        for column in self.reader.table.columns:
            name = column.name
            if name in ignored:
                self.reasons[name] = ignored[name]
                if name not in roles and isinstance(read := aside.read(column), Encoded):
                    self.declined[name] = read
            elif isinstance(read := roles.get(name) or self.reader.read(column), Encoded):
                self.features[name] = read
            else:
                self.reasons[name] = read

    @property
    def values(self) -> dict[str, Floats]:
        return {name: encoded.values for name, encoded in self.features.items()}

    @property
    def ignored(self) -> dict[str, str]:
        """In the table's order."""
        return {n: self.reasons[n] for n in self.reader.table.names if n in self.reasons}

    def matrix(self) -> Floats:
        if not self.features:
            self.reader.notes.ask(self.reader.table.name)
            reasons = listing(f"{column!r} ({reason})" for column, reason in self.ignored.items())
            advice = f" Left out: {reasons}. Bring a column back with --keep." if reasons else ""
            raise InputError(
                f"{self.reader.table.name} has no column that can be a feature.{advice}"
            )
        return stack(list(self.values.values()))

    def drop(self, name: str, reason: str) -> None:
        if name in self.features and name not in self.reader.keep:
            del self.features[name]
            self.reasons[name] = reason
            self.reader.notes.forget(name)

    def drop_leaks(self, target: Target, whole: Table, patients: Ints) -> None:
        """`whole` is the table with its target in place."""
        y, untimed = target.y, not target.follow_up and target.classes is None
        known = self.features | self.declined
        columns = {name: known[name] for name in self.reader.table.names if name in known}
        endpoints = find_endpoints(columns, target.labels["target"], whole, y, target.times)
        if target.classes is not None:
            endpoints = {name: finding for name, finding in endpoints.items() if finding.plain}
            endpoints = self._times_of_classes(columns, target, whole) | endpoints
        if target.follow_up:
            endpoints = within_follow_up(self.features, target.follow_up.time) | endpoints
        rest = {n: c for n, c in columns.items() if n not in endpoints or not endpoints[n].plain}
        found = endpoints | (
            find_leaks(rest, y, patients)
            if target.classes is None
            else find_class_leaks(rest, target.classes, patients)
        )
        for name in filter(found.__contains__, columns):
            if (finding := found[name]).plain:
                self.drop(name, finding.reason)
            elif name in self.features and name not in self.reader.keep:
                use = keep(name, "use it, if it is known before the outcome")
                problem = f"{name!r} {finding.reason}."
                timed = [Answer("use it as the follow-up time", {"time": name})]
                answers = (
                    leave_out(name),
                    *timed * (finding in (MAYBE_TIME, BARE_TIME) and untimed),
                    use,
                )
                self.reader.notes.doubt(name, problem, *answers)

    def _times_of_classes(
        self, columns: Mapping[str, Encoded], target: Target, whole: Table
    ) -> dict[str, Finding]:
        """A diagnosis has no time. Classes such as alive, dead and transplanted may."""
        name = target.labels["target"]
        if target.classes is None or not any(map(is_indicator, [name, *target.labels["classes"]])):
            return {}
        found: dict[str, Finding] = {}
        for label in np.unique(target.classes):
            own = find_endpoints(columns, name, whole, target.classes == label)
            found |= {n: f for n, f in own.items() if f in (TIME, MAYBE_TIME, BARE_TIME)}
        if times := [name for name in found if found[name].plain]:
            self.reader.notes.warn(
                f"The classes seem to tell how follow-up ended, but {times[0]!r} is not allowed "
                "for, so a row counts in its class however briefly it was followed. For the risk "
                "of one event by a horizon, give --positive in place of --all-classes."
            )
        return found

    def drop_entry_years(self, follow_up: FollowUp) -> None:
        for name in tied_to_follow_up(self.values, follow_up):
            if name not in self.reader.keep:
                self.drop(name, "tells how long a patient could be followed")
            else:
                self.reader.notes.warn(
                    f"The length of follow-up depends strongly on {name!r}. The results assume "
                    "that it depends on no feature, and may flatter this one."
                )

    def pool(self, patients: Ints) -> None:
        for name, encoded in list(self.features.items()):
            self.features[name] = pooled = pool_rare(encoded, patients, self.reader.notes)
            emptied = pooled is not encoded and len(pooled.feature.categories) < 2
            if emptied or singles_out(pooled, patients):
                self.drop(name, "too few patients share its values")

    def say_where_filling_predicts(self, y: Bools) -> None:
        found = {name: s for name, own in self.values.items() if (s := filling_predicts(own, y))}
        if not found:
            return
        name, *rest = sorted(found, key=lambda name: -np.ptp(found[name]))
        ill, well = found[name]
        likewise = f", and likewise {listing(map(repr, rest), 6)}" if rest else ""
        self.reader.notes.warn(
            f"Being filled predicts the outcome: {name!r} is missing in {1 - ill:.0%} of the "
            f"positive rows and {1 - well:.0%} of the negative ones{likewise}. Some models learn "
            "that, which holds only where it is measured for the same reasons (--ignore)."
        )
