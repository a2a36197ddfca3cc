import io
import json
import multiprocessing
import tempfile
import zipfile

import pytest

import cytodiag
from cytodiag.web.jobs import MOST_UNFINISHED
from cytodiag.web.storage import LruStore

LONG = {"repeats": 100}


def upload(client, frame, name="clinic.csv"):
    answer = client.post("/api/tables", files={"file": (name, frame.to_csv(index=False))})
    return f"/api/tables/{answer.json()['id']}"


def test_a_study_equals_the_python_apis_and_leaves_no_file(
    client, wait_for, cohort, tmp_path, monkeypatch
):
    cohort.to_csv(path := tmp_path / "clinic.csv", index=False)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    options = {"models": ["logistic"], "folds": 3, "ignore": ["smoker"], "seed": 4}
    job = wait_for(client.post(f"{upload(client, cohort)}/compare", json=options).json())
    assert (job["state"], job["done"]) == ("done", job["total"])
    expected = cytodiag.compare(path, **options)
    assert client.get(f"/api/jobs/{job['id']}/results.json").json() == expected.summary
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/api/jobs/{job['id']}/results.zip").content))
    assert archive.read("report.html") == client.get(f"/api/jobs/{job['id']}/report.html").content
    assert not any(str(scratch).encode() in archive.read(name) for name in archive.namelist())
    assert not list(scratch.iterdir())


def test_a_question_names_its_option_and_candidates(client, cohort):
    table = upload(client, cohort)
    problem = client.post(f"{table}/inspect", json={"target": "smoker"}).json()
    assert (problem["field"], problem["candidates"]) == ("positive", ["current", "former", "never"])


@pytest.mark.parametrize(
    ("name", "shown"),
    [("../up/scan.pdf", "scan.pdf"), ("C:\\x\\a<b.csv", "a_b.csv"), ("..", "upload")],
)
def test_messages_name_the_clients_file_and_no_folder(client, name, shown):
    table = client.post("/api/tables", files={"file": (name, b"%PDF-1.4")}).json()["id"]
    problem = client.post(f"/api/tables/{table}/columns", json={}).json()
    assert problem["detail"].startswith(f"{shown} is a PDF document")


def test_a_clients_text_is_never_a_path(client, cohort, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort.to_csv("private.csv")
    model.save("private.cyto")
    assert client.post("/api/tables/private.csv/inspect", json={}).status_code == 404
    assert client.get("/api/model?model=private.cyto").status_code == 404


@pytest.mark.parametrize(
    "option", [{"config": "grids.toml"}, {"scheduler": "x"}, {"data": "x"}, {"folds": 1}]
)
def test_other_options_are_refused(client, option):
    for job in "compare", "train":
        answer = client.post(f"/api/tables/wdbc/{job}", json=option)
        assert (answer.status_code, [answer.json()["field"]]) == (422, list(option))


@pytest.mark.parametrize("option", ["sheet", "header", "separator", "encoding", "group_pattern"])
@pytest.mark.parametrize("value", ["\0", "(", "\n", "\N{SUPERSCRIPT TWO}", "9" * 5000, "\ud800"])
def test_a_senseless_setting_is_no_server_error(client, cohort, option, value):
    answer = client.post(
        f"{upload(client, cohort)}/inspect",
        content=json.dumps({option: value}),
        headers={"Content-Type": "application/json"},
    )
    assert answer.status_code in (200, 422)


def test_the_queue_is_bounded_and_cancelling_frees_it(client, wait_for, case):
    jobs = [client.post("/api/tables/wdbc/compare", json=LONG) for _ in range(MOST_UNFINISHED + 1)]
    assert [job.status_code for job in jobs] == [202] * MOST_UNFINISHED + [429]
    first, *waiting = (job.json() for job in jobs[:-1])
    wait_for(first, lambda status: status["total"])
    (process,) = multiprocessing.active_children()
    assert client.post("/api/predict", json=case).status_code == 200
    assert client.get(f"/api/jobs/{first['id']}/report.html").status_code == 409
    queue = client.get("/api/queue").json()
    assert [job["state"] for job in queue] == ["running"] + ["waiting"] * len(waiting)
    assert first["id"] not in str(queue)  # which would give its results away
    assert client.get(f"/api/jobs/{queue[0]['ticket']}").status_code == 404
    assert len(client.post(f"/api/queue/{queue[-1]['ticket']}/cancel").json()) == len(waiting)
    for job in (*waiting, first):
        assert client.post(f"/api/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    failing = wait_for(client.post("/api/tables/wdbc/train", json={"target": "nothing"}).json())
    assert not process.is_alive()
    assert failing["error"].startswith("There is no column 'nothing'")


def test_a_process_that_dies_fails_its_job(client, wait_for):
    job = client.post("/api/tables/wdbc/compare", json=LONG).json()
    wait_for(job, lambda status: status["total"])
    (process,) = multiprocessing.active_children()
    process.kill()
    assert "ended unexpectedly" in wait_for(job)["error"]


def test_a_full_shelf_drops_what_was_used_longest_ago():
    shelf = LruStore("table", 2)
    first, second = shelf.put(1), shelf.put(2)
    shelf.get(first)
    shelf.put(3)
    assert shelf.get(first) == 1
    with pytest.raises(Exception, match="does not hold this table"):
        shelf.get(second)
