"""docs/classifiers.md says what the registry holds."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from cytodiag.families import FAMILIES
from cytodiag.families.settings import PREPARATION
from cytodiag.options import ModelOptions
from cytodiag.study.lineup import make_lineup

PAGE = (Path(__file__).parents[2] / "docs" / "classifiers.md").read_text("utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## "))


def listed_defaults(heading):
    lines = re.findall(r"^\| `(\w+)` \| `(.+?)` \|", SECTIONS[heading], re.MULTILINE)
    return {name: json.loads(default) for name, default in lines}


def listed_grids(heading):
    return tomllib.loads(re.search(r"```toml\n(.*?)```", SECTIONS[heading], re.DOTALL)[1])


def test_the_common_settings_are_listed():
    defaults = {name: setting.default for name, setting in PREPARATION.items()}
    assert listed_defaults("Settings of every family") == defaults


def test_the_example_config_is_valid():
    searches = make_lineup(
        ModelOptions(models="svm,mlp", config=listed_grids("Your own grids"))
    ).searches
    assert len(searches["svm"].candidates) == 5
    assert {candidate["hidden"] for candidate in searches["mlp"].candidates} == {10, (16, 8)}


@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "baseline"])
def test_a_family_is_described_as_it_is(name):
    family, grid = FAMILIES[name], listed_grids(name)[name]
    assert listed_defaults(name) == {key: value.default for key, value in family.settings.items()}
    assert (grid if isinstance(grid, list) else [grid]) == list(family.grid)
    most_rows = f"{family.most_rows:,}" if family.most_rows else "all"
    overview = rf"\| `{name}` \| .+ \| {'yes' if family.holds_rows else 'no'} \| {most_rows} \|"
    assert re.search(overview, PAGE)
