"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

import cytodiag
from cytodiag.options import Resources
from cytodiag.study.workers import workers as pool_of

# Dask leaves sockets for the garbage collector to close.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")
STUDY = {"models": "logistic,knn,c45", "folds": 4, "repeats": 2, "permutations": 3}


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with LocalCluster(n_workers=0, **options) as scheduler, Client(scheduler) as client:
        client.amm.stop()  # or Dask drops an idle worker's copy of the data, and fetches it again
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_local_results_with_data_sent_once_and_outlives_a_worker(
    cluster, cohort
):
    client, workers = cluster
    address, local = client.scheduler.address, cytodiag.compare(cohort, **STUDY).to_json()
    assert cytodiag.compare(cohort, scheduler=address, **STUDY).to_json() == local

    def received(dask_worker):
        return [key for entry in dask_worker.transfer_incoming_log for key in entry["keys"]]

    assert all(len(keys) <= 1 for keys in client.run(received).values())

    rng, long = np.random.default_rng(0), cohort.sample(2800, replace=True, random_state=0)
    for table, options in [
        (cohort.assign(days=rng.exponential(50, 120)), {"time": "days", "horizon": 30}),
        (cohort.assign(diagnosis=np.resize(list("xyz"), 120)), {"all_classes": True}),
        (cohort, {"features": [1, 2], "models": "points,svm"}),
        (long.assign(a=rng.normal(size=2800)), {"models": "svm", "group": "none"}),  # landmarks
    ]:
        study = {"target": "diagnosis", "models": "auto", "folds": 4, "inner_folds": 2} | options
        here = cytodiag.compare(table, **study).to_json()
        assert cytodiag.compare(table, scheduler=address, **study).to_json() == here

    card = {"model": "points", "folds": 2, "inner_folds": 2}
    rule = cytodiag.train(cohort, scheduler=address, **card).summary["rule"]
    assert rule == cytodiag.train(cohort, **card).summary["rule"]

    def lose_a_worker(done, total):
        if done == total // 2:
            workers[0].kill()

    survived = cytodiag.compare(cohort, scheduler=address, progress=lose_a_worker, **STUDY)
    assert survived.to_json() == local
    assert workers[0].poll() is not None


@pytest.fixture
def small(monkeypatch):
    """One worker in this process, and little patience."""
    monkeypatch.setattr("cytodiag.study.cluster.PATIENCE", 0.3)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        yield cluster


def test_a_cluster_without_workers_is_not_awaited_for_ever(small):
    with pool_of(2, Resources(scheduler=small.scheduler_address)) as pool:
        assert list(pool.map(pow, [(3,)])) == [8]
        small.scale(0)
        small.sync(small._correct_state)
        with pytest.raises(cytodiag.InputError, match="no worker ready"):
            list(pool.map(pow, [(3,)]))


def test_a_lost_scheduler_is_named_and_a_units_own_error_is_not_taken_for_it(small, monkeypatch):
    with pool_of(2, Resources(scheduler=small.scheduler_address)) as pool:
        with pytest.raises(ZeroDivisionError):
            list(pool.map(divmod, [(0,)]))
        monkeypatch.setattr("cytodiag.study.cluster.ANSWER", 0.3)
        small.close()
        with pytest.raises(cytodiag.InputError, match="Lost the Dask scheduler"):
            list(pool.map(pow, [(3,)]))
