import os
import signal
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

import cytodiag
from cytodiag.cli import app
from cytodiag.web import guard, score_routes, server

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("[::1]", 200), ("other.test", 403), ("localhost.other.test:80", 403)],
)
def test_only_loopback_names_are_answered(client, host, status):
    assert client.get("/api/model", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_posts_from_other_sites_are_refused(client, case, headers):
    assert client.post("/api/predict", json=case, headers=headers).status_code == 403


def test_bodies_are_bounded_with_or_without_a_length(client, monkeypatch):
    monkeypatch.setattr(guard, "MOST_UPLOAD_BYTES", 1000)
    monkeypatch.setattr(guard, "MOST_JSON_BYTES", 100)
    assert client.post("/api/tables", files={"file": b"a" * 500}).status_code == 201
    assert client.post("/api/tables", files={"file": b"a" * 1001}).status_code == 413
    assert client.post("/api/predict", content=iter([b" " * 60] * 2)).status_code == 413


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", None), ("", None), ("127.0.0.1", "short")])
def test_another_address_needs_a_sound_token(monkeypatch, host, token):
    monkeypatch.setattr(server, "_listen", lambda *_: pytest.fail("it tried to listen"))
    with pytest.raises(cytodiag.InputError, match="token"):
        server.Server(None, host, 0, token)


def test_the_token_is_enforced(serving, model):
    with serving(model, TOKEN) as client:
        for path in "/", "/api/model", "/openapi.json", "/static/main.js", "/?token=wr\xf6ng":
            assert client.get(path).status_code == 401
        for token, status in (TOKEN, 200), (TOKEN + "x", 401):
            headers = {"Authorization": f"Bearer {token}"}
            assert client.get("/api/model", headers=headers).status_code == status
        assert client.get(f"/?token={TOKEN}").headers["location"] == "/"
        assert client.get("/api/model").status_code == 200  # by the cookie


def test_a_busy_port_gets_a_message(client):
    with pytest.raises(cytodiag.InputError, match="Choose another --port"):
        server.Server(None, "127.0.0.1", client.base_url.port)


def test_a_fault_is_logged_without_its_values(serving, model, case, capfd, monkeypatch):
    monkeypatch.setattr(score_routes, "read_records", lambda rows, _: float(rows[0]["smoker"]))
    with serving(model) as client:
        assert client.post("/api/predict", json=case).status_code == 500
    logged = "".join(capfd.readouterr())
    assert "ValueError" in logged
    assert case["smoker"] not in logged


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setattr("cytodiag.cli.commands.find_spec", lambda name: None)
    assert 'pip install ".[web]"' in str(CliRunner().invoke(app, ["serve"]).exception)


def test_the_command_serves_quietly_and_stops_during_a_study(cohort, case, tmp_path):
    cytodiag.train(cohort, model="knn", folds=3).save(saved := tmp_path / "m.cyto")
    command = [sys.executable, "-m", "cytodiag", "serve", saved, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, env=os.environ | {"CYTODIAG_TOKEN": ""}) as process:
        try:
            url = process.stdout.readline().split()[1]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.post("/api/predict", json=case).status_code == 200
                assert client.post("/api/tables/wdbc/compare", json={"repeats": 100}).is_success
            process.send_signal(signal.SIGINT)
            # The pipes close only once the study's process, which shares them, has ended too.
            printed, notes = process.communicate(timeout=60)
        finally:
            process.kill()
    assert url.startswith("http://127.0.0.1:")
    assert "stores patients' rows" in notes
    assert (printed, "Traceback" in notes) == ("", False)
