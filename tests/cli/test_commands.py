"""The commands as whole processes."""

import io
import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import cytodiag

COMMAND = [sys.executable, "-m", "cytodiag"]


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def imported(*arguments):
    log = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}


def test_help_loads_no_numerical_library_and_a_study_no_slow_one():
    assert imported("compare", "--help") & {"click", "numpy", "pandas", "numba"} == {"click"}
    study = imported("compare", "wdbc", "--models", "nb-gaussian")
    assert study & {"numpy", "sklearn", "matplotlib", "jinja2"} == {"numpy"}
    assert imported("inspect", "wpbc") & {"numpy", "numba"} == {"numpy"}


def test_compare_prints_a_leaderboard_and_writes_its_folder(tmp_path):
    done = run("compare", "wbc", "--models", "knn,svm", "--out", tmp_path)
    assert done.returncode == 0
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "malignant" in done.stdout
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["data"]["rows"], results["data"]["positives"]) == (699, 241)
    assert set(results["models"]) == {"knn", "svm", "baseline"}
    predictions = pd.read_csv(tmp_path / "predictions.csv")
    assert list(predictions)[:4] == ["row", "repeat", "fold", "truth"]


def test_train_predict_and_validate_agree_with_python(tmp_path):
    frame = load_breast_cancer(as_frame=True).frame.rename(columns={"target": "diagnosis"})
    frame["diagnosis"] = frame["diagnosis"].map({0: "M", 1: "B"})
    frame.insert(0, "id", ["=1+1", *(f"{n:05}" for n in range(568))])
    data, model = tmp_path / "cases.csv", tmp_path / "model.cytodiag"
    frame.to_csv(data, index=False)
    assert "odds ratio" in run("train", data, "--model", "logistic", "--out", model).stdout
    table = pd.read_csv(io.StringIO(run("predict", model, data).stdout), dtype={"id": str})
    assert table["id"].tolist()[:2] == ["'=1+1", "00000"]
    assert table["p_M"].tolist() == pytest.approx(cytodiag.predict(model, frame)["p_M"].tolist())
    assert json.loads(run("validate", model, data, "--json").stdout)["data"]["rows"] == 569

    refused = run("predict", model, data, "--out", data)
    assert (refused.returncode, "overwrite an input" in refused.stderr) == (2, True)
    assert len(pd.read_csv(data).columns) == 32


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "absent.csv"], "absent.csv"),
        (["compare", "wdbc", "--target", "diagnose"], "Did you mean 'diagnosis'"),
        (["compare", "wdbc", "--folds", "ten"], "not a valid integer"),
        (["train", "wdbc", "--out", "."], "not a file"),
        (["predict", "absent.cytodiag", "wdbc"], "Cannot open the model"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("Error:")) == (2, "", 1)
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_a_clean_ctrl_c(tmp_path):
    screen, terminal = os.openpty()
    arguments = ["compare", "wdbc", "--repeats", "200", "--out", str(tmp_path / "out")]
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"%" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    while b"Stopped." not in shown:
        shown += os.read(screen, 4096)
    assert process.wait() == 130
    os.close(screen)
    assert b"Traceback" not in shown
    assert not (tmp_path / "out").exists()
