"""Latency and throughput of `cytodiag serve`, over one kept-alive loopback connection.

Alone, it measures the default model for WDBC: python benchmarks/http_api.py
"""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

REQUESTS, BATCHES, BATCH_ROWS = 300, 5, 5000
MOST_BATCH_BYTES = 10_000_000
START_SECONDS = 120  # a first study compiles its kernels

Connection = http.client.HTTPConnection


def measure(model_path: str | os.PathLike[str], rows_as_dicts: list[dict[str, Any]]) -> dict:
    """Times include the client's JSON decoding, and not its encoding."""
    bodies = [json.dumps(row).encode() for row in rows_as_dicts[:REQUESTS]]
    rows = max(1, min(BATCH_ROWS, MOST_BATCH_BYTES // max(map(len, bodies))))
    batch = b"[" + b",".join(islice(cycle(bodies), rows)) + b"]"
    with _server(model_path) as server:
        seconds = [_seconds(server, "/api/predict/batch", batch) for _ in range(BATCHES)]
        return {
            "single_ms": _latency(server, "/api/predict", bodies),
            "explained_ms": _latency(server, "/api/predict?explain=true", bodies),
            "batch_rows": rows,
            "batch_rows_per_second": rows / statistics.median(seconds),
            "single_during_study_ms": _during_study(server, bodies),
        }


def measure_study(model_path: str | os.PathLike[str], table: Path) -> dict[str, float]:
    """Seconds for each step of the page's journey with an uploaded table."""
    seconds = {}
    with _server(model_path) as server:
        url = f"http://{server.host}:{server.port}/api"

        def post(step: str, path: str, **content: Any) -> httpx.Response:
            start = time.perf_counter()
            answer = httpx.post(url + path, timeout=600, trust_env=False, **content)
            if answer.raise_for_status().status_code == 202:
                _finish(server, answer.json()["id"])
            seconds[step] = time.perf_counter() - start
            return answer

        upload = {"file": (table.name, table.read_bytes())}
        held = "/tables/" + post("upload", "/tables", files=upload).json()["id"]
        post("inspect", f"{held}/inspect", json={})
        post("compare and report", f"{held}/compare", json={})
        post("train", f"{held}/train", json={})
        post("predict", "/predict/table", files=upload)
    return seconds


def _finish(server: Connection, job: str) -> None:
    for _ in range(12_000):
        if (status := _call(server, f"/api/jobs/{job}"))["state"] not in ("waiting", "running"):
            break
        time.sleep(0.05)
    if status["state"] != "done":
        raise RuntimeError(f"the job did not finish: {status}")


@contextmanager
def _server(model_path: str | os.PathLike[str]) -> Iterator[Connection]:
    command = [sys.executable, "-m", "cytodiag", "serve", os.fspath(model_path), "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "CYTODIAG_TOKEN"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            if not (words := process.stdout.readline().split()):
                raise RuntimeError("the server did not start")
            with closing(Connection(urlsplit(words[1]).netloc, timeout=60)) as connection:
                yield connection
        finally:
            process.terminate()


def _call(server: Connection, path: str, body: bytes | None = None) -> Any:
    server.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = server.getresponse()
    answer = json.load(response)
    if response.status >= 300:
        raise RuntimeError(f"{path}: {answer}")
    return answer


def _seconds(server: Connection, path: str, body: bytes) -> float:
    start = time.perf_counter()
    _call(server, path, body)
    return time.perf_counter() - start


def _latency(server: Connection, path: str, bodies: list[bytes]) -> dict[str, float]:
    times = [1000 * _seconds(server, path, body) for body in islice(cycle(bodies), REQUESTS)]
    return {"median": statistics.median(times), "p95": statistics.quantiles(times, n=20)[-1]}


def _during_study(server: Connection, bodies: list[bytes]) -> dict[str, float]:
    """The study is long enough to outlast the requests, and is then cancelled."""
    job = "/api/jobs/" + _call(server, "/api/tables/wdbc/compare", b'{"repeats": 100}')["id"]
    deadline = time.monotonic() + START_SECONDS
    while not _call(server, job)["done"] and time.monotonic() < deadline:
        time.sleep(0.1)
    latency = _latency(server, "/api/predict", bodies)
    status = _call(server, f"{job}/cancel", b"{}")
    if status["state"] != "cancelled" or not status["done"]:
        raise RuntimeError(f"no study was running meanwhile: {status}")
    return latency


if __name__ == "__main__":
    import cytodiag
    from cytodiag.data.builtin import builtin_frame

    with tempfile.TemporaryDirectory() as folder:
        cytodiag.train("wdbc").save(model := Path(folder, "wdbc.cyto"))
        cases = builtin_frame("wdbc").drop(columns="diagnosis").to_dict("records")
        print(json.dumps(measure(model, cases), indent=2))
