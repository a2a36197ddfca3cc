"""A file that is scored a piece at a time gives what it gives whole."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import cytodiag
from cytodiag.cli import app
from cytodiag.tables import pieces

ROWS = 1500


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age, size = rng.normal(60, 10, ROWS).round(), rng.lognormal(3, 1, ROWS).round(2)
    ill = np.where(rng.logistic(size=ROWS) < (age - 60) / 10, "yes", "no")
    ids, ward = [f"P{n:05}" for n in range(ROWS)], rng.choice(["east", "west"], ROWS)
    return pd.DataFrame({"id": ids, "age": age, "size": size, "ward": ward, "ill": ill})


@pytest.fixture(scope="module")
def model(table):
    return cytodiag.train(table[:300], target="ill", model="logistic", folds=2)


def in_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 6000)
    monkeypatch.setattr(pieces, "EDGE", 1000)


def csv(table, **options):
    return table.to_csv(index=False, **options).encode()


def every(table, step, column, value):
    return table.assign(
        **{column: table[column].astype(object).mask(table.index % step == 7, value)}
    )


FILES = {
    "plain": csv,
    "no last line end": lambda t: csv(t).rstrip(),
    "Windows": lambda t: b"\xef\xbb\xbf" + csv(t, lineterminator="\r\n"),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "a title and footnotes": lambda t: b"Cases\n\n" + csv(t) + b"\nSource: the ward's own list\n",
    "a sheet's padding": lambda t: csv(t) + b",,,,\n" * 5000,
    "empty lines and rows": lambda t: csv(t).replace(b"\nP007", b"\n\n,,,,\nP007"),
    "rows like footnotes": lambda t: csv(t).replace(b"\nP006", b"\nlost: no form,,,,\nP006"),
    "cells of several lines": lambda t: csv(t.assign(note='seen\n"twice",\r\nwell')),
    "a stray quote": lambda t: csv(t.assign(note="x")).replace(b"x\nP00700", b'5"\nP00700'),
    "rows in a cycle": lambda t: csv(
        t.assign(
            age=t["age"].clip(10, 99),
            size=20,
            ward=np.resize(["nord", "east", "west"], ROWS),
            ill="no",
        )
    ),
    "sorted": lambda t: csv(t.sort_values("size")),
    "no header": lambda t: csv(t[["age", "size", "ward"]], header=False),
    "blanks and words": lambda t: csv(every(every(t, 90, "age", "n.d."), 400, "ward", "north")),
    "a code page": lambda t: csv(t.assign(note="x")).replace(b"x\nP009", b"caf\xe9 cr\xe8me\nP009"),
}


@pytest.mark.parametrize("saved", FILES.values(), ids=FILES)
def test_pieces_give_the_whole_files_predictions(model, table, saved, tmp_path, monkeypatch):
    path = tmp_path / "cases.csv"
    path.write_bytes(saved(table))
    whole = model.predict(path)
    in_pieces(monkeypatch)
    assert len(list(model.stream(path))) > 2
    assert_frame_equal(model.predict(path), whole)
    assert model.predict(path).attrs == whole.attrs


@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        (lambda t: csv(t).replace(b"P01200,", b"P01200,1,"), "Row 1202 "),
        (lambda t: csv(t).replace(b"P01200,", b'"P01200,'), "Row 1202 .* opens a quote"),
        (lambda t: csv(t.assign(age=t["age"] * 12)), "another scale"),
    ],
)
def test_a_fault_is_named_and_leaves_no_output(
    model, table, spoilt, message, tmp_path, monkeypatch
):
    path = tmp_path / "cases.csv"
    path.write_bytes(spoilt(table))
    model.save(tmp_path / "model")
    in_pieces(monkeypatch)
    with pytest.raises(cytodiag.InputError, match=message):
        model.predict(path)
    done = CliRunner().invoke(app, ["predict", str(tmp_path / "model"), str(path)])
    assert isinstance(done.exception, cytodiag.InputError)
    assert not done.stdout


def test_the_command_writes_the_same_file(model, table, tmp_path, monkeypatch):
    path, out = tmp_path / "cases.csv", tmp_path / "risks.csv"
    path.write_bytes(csv(every(table, 100, "age", -5)))
    model.save(tmp_path / "model")
    command = ["predict", str(tmp_path / "model"), str(path)]
    whole = CliRunner().invoke(app, command)
    in_pieces(monkeypatch)
    assert CliRunner().invoke(app, [*command, "--out", str(out)]).stderr == whole.stderr
    assert f"of {ROWS:,} rows" in whole.stderr
    assert_frame_equal(pd.read_csv(out), pd.read_csv(BytesIO(whole.stdout_bytes)))
