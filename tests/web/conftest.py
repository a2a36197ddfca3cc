import threading
import time
from contextlib import contextmanager

import httpx
import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag.web.server import Server


@pytest.fixture(scope="session")
def cohort():
    rng = np.random.default_rng(0)
    ill = np.arange(150) % 3 == 0
    return pd.DataFrame(
        {
            "patient_id": [f"P{n:04}" for n in rng.permutation(150)],
            "size": (20 + 5 * ill + 3 * rng.normal(size=150)).round(2),
            "<b>age</b>": rng.integers(30, 80, 150),
            "smoker": rng.choice(["never", "former", "current"], 150),
            "diagnosis": np.where(ill, "malignant", "benign"),
        }
    )


@pytest.fixture(scope="session")
def model(cohort):
    return cytodiag.train(cohort, model="logistic", folds=3)


@pytest.fixture(scope="session")
def other(cohort):
    return cytodiag.train(cohort, model="knn", folds=3)


@pytest.fixture
def case():
    return {"size": 24.5, "<b>age</b>": 61, "smoker": "former"}


@pytest.fixture(scope="session")
def serving():
    """Gives a client of a real server on a free loopback port."""

    @contextmanager
    def serve(model=None, token=None, port=0, name=None):
        server = Server(model, "127.0.0.1", port, token, name)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.stop()
            thread.join()

    return serve


@pytest.fixture(scope="module")
def client(serving, model):
    with serving(model, name="clinic.cyto") as client:
        yield client


@pytest.fixture
def wait_for(client):
    def wait(job, reached=lambda status: status["state"] not in ("waiting", "running")):
        for _ in range(2400):
            if reached(status := client.get(f"/api/jobs/{job['id']}").json()):
                return status
            time.sleep(0.05)
        pytest.fail(f"the job stayed at {status}")

    return wait
