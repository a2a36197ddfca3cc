import json

import numpy as np
from click.testing import CliRunner
from rich.cells import cell_len

import cytodiag
from cytodiag.api.inspecting import list_columns
from cytodiag.cli.commands import inspect as command


def test_every_column_has_a_role_a_type_and_a_missing_share(frame):
    frame = frame.assign(id=np.arange(120) // 2, copy=frame["diagnosis"])
    frame.loc[:11, "size"] = np.nan
    frame.loc[20] = frame.loc[21]
    inspection = cytodiag.inspect(frame)
    assert inspection.columns[["role", "type", "missing"]].to_numpy().tolist() == [
        ["feature", "numeric", 0],
        ["feature", "numeric", 0.1],
        ["feature", "categorical", 0],
        ["target", "categorical", 0],
        ["patient", "numeric", 0],
        ["left out", "categorical", 0],
    ]
    repeats = frame[["age", "size", "smoker"]].duplicated().sum()
    assert inspection.summary["duplicate_rows"] == repeats > 0
    assert "120 rows from 60 patients, 3 features" in str(inspection)


def test_json_on_the_command_line():
    data = json.loads(CliRunner().invoke(command, ["wbc", "--json", "--ignore", "mitoses"]).stdout)[
        "data"
    ]
    assert (data["rows"], data["positive"], data["positives"]) == (699, "malignant", 241)
    assert (data["group"], len(data["features"]), data["categorical"]) == ("id", 8, [])
    assert data["ignored"] == {"id": "identifier", "mitoses": "left out by --ignore"}


def test_names_stay_text_and_wide_tables_fit(frame, rng):
    extra = {f"<b>\x1b[31m{'名' * 50}{n}": rng.normal(size=120) for n in range(70)}
    inspection = cytodiag.inspect(frame.assign(**extra, id=np.arange(120)))
    text = str(inspection)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text and "<b>" not in inspection._repr_html_()
    assert "identifier" in text and "15 more columns" in text


def test_columns_can_be_listed_before_the_target_is_known(frame):
    columns = list_columns(frame.assign(diagnosis=np.arange(120) % 2 + 1))
    assert (columns["diagnosis"], columns["size"]) == (["1", "2"], [])
