"""Which models a study compares, and with which grids."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from cytodiag.data.outcome import Outcome
from cytodiag.errors import InputError, unknown
from cytodiag.families import FAMILIES
from cytodiag.families.family import Family
from cytodiag.fitting.panel import Panel
from cytodiag.fitting.search import Search, blocks_of, search_of
from cytodiag.options import ModelOptions

MODELS = ("auto", *FAMILIES)
AUTO_MEMBERS = ("logistic", "mlp", "forest", "boosting", "nb-discrete", "cox")  # cox needs times
ROW_HOLDING_MEMBERS = ("svm", "knn")  # join auto only when the user allows it
REFERENCE_FAMILY = "logistic"


class Role(StrEnum):
    """A yardstick is listed under its role's name, below the models, and is never the best."""

    MODEL = "model"
    REFERENCE = "reference"  # a few columns alone
    COLOUR = "colour"  # the images' colour alone
    BASELINE = "baseline"  # no skill

    @classmethod
    def of(cls, name: str) -> "Role":
        return cls(name) if name in (cls.REFERENCE, cls.COLOUR, cls.BASELINE) else cls.MODEL


BASELINE, REFERENCE, COLOUR = Role.BASELINE.value, Role.REFERENCE.value, Role.COLOUR.value
RESERVED = (*MODELS, REFERENCE, COLOUR, "row", "repeat", "fold", "truth")

Models = str | Iterable[Any] | Mapping[str, Any] | None
Config = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Entry:
    """One line of the leaderboard."""

    role: Role
    members: tuple[str, ...]  # its searches
    columns: tuple[str, ...] | None = None  # what it may see; None is every feature


@dataclass(frozen=True)
class Lineup:
    searches: dict[str, Search]  # everything that is tuned; entries share them
    entries: dict[str, Entry]
    named: bool = True  # by the user, so that none may be passed over
    panel: Panel | None = None

    def suited_to(self, outcome: Outcome) -> "Lineup":
        """Without the families that need a follow-up time, where there is none."""
        if outcome.follow_up:
            return self
        timed = {name for name, search in self.searches.items() if search.family.timed}
        for name in timed & self.entries.keys() if self.named else ():
            several = len(outcome.asked) > 1
            how = "--all-classes takes none" if several else "Name its column with --time"
            raise InputError(f"{name} needs a follow-up time. {how}.")
        entries = {
            name: replace(entry, members=tuple(m for m in entry.members if m not in timed))
            for name, entry in self.entries.items()
            if name not in timed
        }
        return replace(self, entries=entries).only(entries)

    def only(self, names: Iterable[str]) -> "Lineup":
        entries = {name: self.entries[name] for name in names}
        used = {member for entry in entries.values() for member in entry.members}
        searches = {name: search for name, search in self.searches.items() if name in used}
        return replace(self, searches=searches, entries=entries)

    def seeing(self, columns: Iterable[str]) -> "Lineup":
        """The same models, on just these columns."""
        names = tuple(columns)
        return replace(
            self, entries={n: replace(e, columns=names) for n, e in self.entries.items()}
        )

    def against(self, columns: Sequence[str], role: Role = Role.REFERENCE) -> "Lineup":
        """With a yardstick on these columns, if there are any."""
        if not columns:
            return self
        searches = self.searches | {role.value: search_of(FAMILIES[REFERENCE_FAMILY])}
        entries = self.entries | {role.value: Entry(role, (role.value,), tuple(columns))}
        entries = dict(sorted(entries.items(), key=lambda e: e[1].role is Role.BASELINE))
        return replace(self, searches=searches, entries=entries)

    def entry_with(self, search: str) -> str:
        return next(name for name, entry in self.entries.items() if search in entry.members)

    def panel_of(self, name: str) -> Panel | None:
        """A yardstick keeps its own columns."""
        return self.panel if self.entries[name].role is Role.MODEL else None

    def models(self, among: Iterable[str] | None = None) -> list[str]:
        """The entries that are no yardsticks."""
        names = self.entries if among is None else among
        return [name for name in names if self.entries[name].role is Role.MODEL]

    def contenders(self, among: Iterable[str] | None = None) -> list[str]:
        """The entries that could be recommended."""
        names = self.models(among)
        return ["auto"] if "auto" in names else names or [BASELINE]


def full_name(name: str) -> str:
    """What a reader calls a model, inside a sentence. A user's own keeps the name it was given."""
    titles = {family.name: family.title for family in FAMILIES.values()}
    return (
        titles | {"auto": "stacked ensemble", REFERENCE: "reference model", COLOUR: "colour alone"}
    ).get(name) or name


def title_of(name: str) -> str:
    """The full name as a label or a heading."""
    full = full_name(name)
    return full if full == name else full[0].upper() + full[1:]


def make_lineup(options: ModelOptions) -> Lineup:
    names, families = _requested(options.models)
    grids = _grids(options.config, families)
    if options.features is None:
        options.refuse("a study without --features", "selection")
    panel = None if options.features is None else Panel.of(options.features, options.selection)
    searches = {name: _search(family, grids.get(name), panel) for name, family in families.items()}
    auto = AUTO_MEMBERS + ROW_HOLDING_MEMBERS * options.allow_patient_rows
    entries = {n: Entry(Role.of(n), auto if n == "auto" else (n,)) for n in (*names, BASELINE)}
    return Lineup(searches, entries, options.models is not None, panel).only(entries)


def one_model(options: ModelOptions) -> tuple[str, Lineup]:
    """The name of a model that can be saved, and its lineup."""
    model = options.model
    if not isinstance(model, str):
        raise InputError("Only a built-in model can be trained, since a model file holds no code.")
    if model.strip().lower() not in MODELS:
        raise unknown("model", model, MODELS)
    name = model.strip().lower()
    return name, make_lineup(replace(options, models=name))


def _requested(models: Models) -> tuple[list[str], dict[str, Family]]:
    """The names to show, and the built-in families with the user's own."""
    several = isinstance(models, Iterable) and not isinstance(models, str | Mapping)
    if _is_own(models) or not several:
        entries = list(MODELS) if models is None else [models]
    else:
        entries = list(models)  # type: ignore[arg-type]
    names, families = [], dict(FAMILIES)
    for entry in entries:
        if isinstance(entry, str):
            names += [name.strip().lower() for name in entry.split(",") if name.strip()]
            continue
        for name, own in (entry if isinstance(entry, Mapping) else {None: entry}).items():
            family = _own_family(name, own, taken=families)
            families[family.name] = family
            names.append(family.name)
    for name in [name for name in names if name != "auto" and name not in families]:
        raise unknown("model", name, MODELS)
    if not names:
        raise InputError(f"--models names no model. Choose from: {', '.join(MODELS)}.")
    return names, families


def _is_own(entry: Any) -> bool:
    """An estimator, which may itself be iterable, or an (estimator, grid) pair."""
    pair = isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], dict | list)
    return hasattr(entry[0] if pair else entry, "fit")


def _own_family(name: str | None, own: Any, taken: Mapping[str, Family]) -> Family:
    from cytodiag.families.external import adapt  # scikit-learn is slow to load

    estimator, grid = own if isinstance(own, tuple) and len(own) == 2 else (own, {})
    name = str(name or type(estimator).__name__)
    if name in RESERVED or name in taken:
        raise InputError(f"The name {name!r} is taken. Use {{'another name': classifier}}.")
    return adapt(name, estimator, grid if isinstance(grid, list) else [grid])


def _grids(config: Config, families: Mapping[str, Family]) -> Mapping[str, Any]:
    grids = config if isinstance(config, Mapping) else {} if config is None else _read(Path(config))
    for name in grids.keys() - families.keys():
        raise unknown("model with a grid named", name, families)
    return grids


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a valid TOML file in UTF-8: {error}.") from error


def _search(family: Family, grid: Any, panel: Panel | None) -> Search:
    """A family that would select features itself takes the whole of a panel."""
    selection = {"features": "all"} if panel and family.selected else {}
    return search_of(family, [{**block, **selection} for block in blocks_of(family, grid)])
