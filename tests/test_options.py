"""The command line, the Python functions and the web API have the same options."""

import inspect
import re
from pathlib import Path

import pydantic
import pytest
from click.testing import CliRunner

import cytodiag
from cytodiag import InputError, estimators
from cytodiag.cli import app
from cytodiag.options import COMMANDS, OPTIONS
from cytodiag.web import bodies

BODIES = {
    "compare": bodies.CompareSettings,
    "train": bodies.TrainSettings,
    "inspect": bodies.DataSettings,
}


def documented(thing):
    section = inspect.getdoc(thing).partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    return re.findall(r"^(\w+) : .*\n    \S", section, re.MULTILINE)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_interface_has_the_declared_options(command):
    declared, function = COMMANDS[command], getattr(cytodiag, command)
    flags = {p.name for p in app.commands[command].params if p.param_type_name == "option"}
    assert flags - {"out", "as_json"} == set(declared)
    parameters = inspect.signature(function).parameters
    keywords = {name: p.default for name, p in parameters.items() if p.kind == p.KEYWORD_ONLY}
    assert keywords | {"progress": None} == {"progress": None} | {
        name: option.default for name, option in declared.items()
    }
    assert documented(function) == list(parameters)
    if command in BODIES:
        offered = {name for name, option in declared.items() if not option.local}
        assert (set(BODIES[command].model_fields), BODIES[command]().given()) == (offered, {})


def test_no_client_can_name_a_path_or_a_machine():
    assert not {"config", "scheduler", "jobs"} & set(bodies.CompareSettings.model_fields)


@pytest.mark.parametrize(
    ("name", "value"), [("inner_folds", 1001), ("repeats", 0), ("seed", -1), ("sensitivity", 1.0)]
)
def test_each_interface_has_the_same_bounds(name, value):
    with pytest.raises(InputError, match=f"{OPTIONS[name].flag} must be") as refused:
        cytodiag.compare("wdbc", **{name: value})
    typed = CliRunner().invoke(app, ["compare", "wdbc", OPTIONS[name].flag, str(value)])
    assert str(typed.exception) == str(refused.value)
    with pytest.raises(pydantic.ValidationError, match=name):
        bodies.CompareSettings(**{name: value})


def test_another_commands_option_or_a_slip_is_named():
    with pytest.raises(InputError, match="--permutations does not apply to train"):
        cytodiag.train("wdbc", permutations=3)
    with pytest.raises(InputError, match=r"no option 'taget'. Did you mean 'target'"):
        cytodiag.inspect("wdbc", taget="x")


def test_the_manual_names_every_option():
    pages = (Path(__file__).parents[1] / "docs").glob("*.md")
    manual = "".join(page.read_text("utf-8") for page in pages)
    assert [option.flag for option in OPTIONS.values() if option.flag not in manual] == []


@pytest.mark.parametrize("name", estimators.__all__)
def test_an_estimators_help_lists_its_parameters(name):
    estimator = getattr(estimators, name)
    assert sorted(documented(estimator)) == sorted(estimator().get_params())
