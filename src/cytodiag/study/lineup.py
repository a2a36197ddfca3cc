"""Which models a study compares, and with which grids."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cytodiag.errors import InputError, unknown
from cytodiag.families import FAMILIES
from cytodiag.families.family import Family
from cytodiag.fitting.search import Search, blocks_of, search_of
from cytodiag.options import ModelOptions

MODELS = ("auto", *FAMILIES)
AUTO_MEMBERS = ("logistic", "mlp", "forest", "boosting", "nb-discrete")
ROW_HOLDING_MEMBERS = ("svm", "knn")  # join auto only when the user allows it
REFERENCE_FAMILY = "logistic"
YARDSTICKS = ("reference", "baseline")  # shown below the models, and never the best
RESERVED = (*MODELS, "reference", "row", "repeat", "fold", "truth")

Models = str | Iterable[Any] | Mapping[str, Any] | None
Config = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Lineup:
    searches: dict[str, Search]  # everything that is tuned
    members: dict[str, tuple[str, ...]]  # each model that is shown -> its searches

    def only(self, names: Iterable[str]) -> "Lineup":
        members = {name: self.members[name] for name in names}
        used = {member for group in members.values() for member in group}
        return Lineup({k: v for k, v in self.searches.items() if k in used}, members)


def make_lineup(options: ModelOptions, reference: bool = False) -> Lineup:
    config, features = options.config, options.features
    names, families = _requested(options.models)
    grids = _grids(config, families)
    searches = {
        name: _search(family, grids.get(name), None if name == "baseline" else features)
        for name, family in families.items()
    }
    auto = AUTO_MEMBERS + ROW_HOLDING_MEMBERS * options.allow_patient_rows
    if reference:
        searches["reference"] = search_of(FAMILIES[REFERENCE_FAMILY])
    shown = [*names, *["reference"] * reference, "baseline"]
    members = {name: auto if name == "auto" else (name,) for name in shown}
    return Lineup(searches, members).only(members)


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
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a valid TOML file in UTF-8: {error}.") from error


def _search(family: Family, grid: Any, features: Any) -> Search:
    selection = {} if features is None else {"features": features}
    return search_of(family, [{**block, **selection} for block in blocks_of(family, grid)])
