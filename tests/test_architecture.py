import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import cytodiag

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "cytodiag"
FILES = sorted(SOURCE.rglob("*.py"))


def packages_used(code):
    """By any form of import, or through the top level, whose functions live in `api`."""
    names = set()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import(aliases):
                names |= {alias.name for alias in aliases}
            case ast.ImportFrom(module, aliases, level):
                assert not level, "a relative import"
                names |= {f"{module}.{alias.name}" for alias in aliases}
            case ast.Attribute(ast.Name("cytodiag"), attribute):
                names.add(f"cytodiag.{attribute}")
    used = {name.split(".")[1] for name in names if name.startswith("cytodiag.")}
    return {"api" if name in cytodiag.__all__[1:] else name for name in used}


@pytest.mark.parametrize(
    ("code", "package"),
    [
        ("import cytodiag.web.app", "web"),
        ("from cytodiag import web", "web"),
        ("def late():\n    from cytodiag.web.app import create_app", "web"),
        ("from cytodiag import compare", "api"),
        ("import cytodiag\ncytodiag.train('wdbc')", "api"),
    ],
)
def test_every_form_of_import_is_seen(code, package):
    assert packages_used(code) == {package}


def test_each_package_imports_only_from_those_before_it():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    order = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`\w+`.*?) \|", page, re.MULTILINE)))
    assert len(FILES) > 100
    for file in FILES:
        top = file.relative_to(SOURCE).parts[0]
        # The modules beside the packages come before all of them.
        later = order if top.endswith(".py") else order[order.index(top) + 1 :]
        assert top == "__main__.py" or not packages_used(file.read_text("utf-8")) & {*later}, file


def test_no_two_classes_share_a_name():
    trees = (ast.parse(file.read_text("utf-8")) for file in FILES)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
