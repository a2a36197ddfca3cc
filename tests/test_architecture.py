import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_each_package_imports_only_from_those_before_it():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    order = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)))
    files = list((ROOT / "src" / "cytodiag").glob("*/**/*.py"))
    assert len(files) > 100
    for file in files:
        package = file.relative_to(ROOT / "src" / "cytodiag").parts[0]
        imported = re.findall(r"from cytodiag\.(\w+)", file.read_text("utf-8"))
        assert not set(imported) & set(order[order.index(package) + 1 :]), file
