"""What each of four shortcuts would add to SVM-Kmeans's accuracy, and what selection saves."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from timeit import timeit

import numpy as np
from threadpoolctl import threadpool_limits

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.data.loading import load_dataset
from cytodiag.data.outcome import Outcome
from cytodiag.families import svm
from cytodiag.fitting.encoding import categorical_of, fit_encoder
from cytodiag.fitting.folds import Fold
from cytodiag.fitting.pipeline import score_candidates
from cytodiag.fitting.plan import make_plan
from cytodiag.fitting.search import Search, candidate_of
from cytodiag.numerics.chi_square import best_columns, rank_columns
from cytodiag.numerics.kmeans import kmeans, nearest_centre
from cytodiag.options import DataOptions
from cytodiag.papers.gad import KEPT, KS, PAPER_SVM, VARIANTS, CohortResults, Variant
from cytodiag.papers.published import BEST_K
from cytodiag.report.table import Row
from cytodiag.study.workers import workers
from cytodiag.sweeps.running import Recipe, Sweeper
from cytodiag.sweeps.splits import splits

PAPER_KS = (2, 4, 5, 6, 8)  # from which the paper picks the best
TIMINGS = 50


def shortcuts(results: CohortResults) -> Iterator[Row]:
    """A row for each shortcut and variant, with the accuracy without the shortcut and with it."""
    ways = {
        "k from test": _choosing_k,
        "Select first": _selecting_first,
        **({"Keep Time": _keeping_time} if results.dataset.name == "wpbc" else {}),
        "Score cluster": _scoring_clusters,
    }
    for shortcut, measure in ways.items():
        for variant in VARIANTS:
            honest, taken = measure(
                results, results.sweeper.with_protocol(tune=variant.tuned), variant
            )
            names = {"shortcut": shortcut, "data": results.dataset.name, "variant": variant.name}
            yield names | {"without": honest, "with": taken, "gain": taken - honest}


def _accuracy(sweeper: Sweeper, model: Recipe) -> float:
    (point,) = sweeper.measure({"model": model}).points
    return float(np.mean((point.scores > 0) == sweeper.dataset.y))


def _honest(results: CohortResults, variant: Variant) -> float:
    return float(results.at_best_k(variant)["accuracy"]["value"])


def _choosing_k(results: CohortResults, sweeper: Sweeper, variant: Variant) -> tuple[float, float]:
    """k from the inner folds, against the k that did best on the test folds."""
    points = [point for point in results.sweeps[variant].points if point.value in PAPER_KS]
    right = np.array([(point.scores[0] > 0) == sweeper.dataset.y for point in points])  # (ks, rows)
    searches = [variant.recipe.fixing(k=k).search(variant.tuned) for k in PAPER_KS]
    grid = replace(searches[0], candidates=tuple(c for s in searches for c in s.candidates))
    if variant.tuned:
        honest = _accuracy(sweeper, Recipe(grid))
    else:
        chosen = [right[_inner_best(sweeper, grid, fold), fold.test] for fold in points[0].folds]
        honest = float(np.concatenate(chosen).mean())
    return honest, float(right.mean(axis=1).max())


def _inner_best(sweeper: Sweeper, grid: Search, fold: Fold) -> int:
    """The most accurate candidate on inner folds. `tune` would calibrate, as the paper does not."""
    dataset, seed = sweeper.dataset, sweeper.protocol.seed
    plan = make_plan(dataset, fold.train, sweeper.protocol.inner_folds, seed)
    scores = [
        score_candidates(grid.family, grid.candidates, dataset, inner.train, inner.test, seed)
        for inner in plan.inner
    ]
    return int(((np.hstack(scores) > 0) == dataset.y[plan.held_out]).sum(axis=1).argmax())


def _selecting_first(
    results: CohortResults, sweeper: Sweeper, variant: Variant
) -> tuple[float, float]:
    """Both arms select before they cluster, so they differ only in the rows that selection sees."""
    dataset, model = sweeper.dataset, variant.recipe
    inside = replace(
        model, grid=replace(model.grid, family=replace(model.grid.family, selected=None))
    )
    kept = best_columns(rank_columns(_scaled(dataset), dataset.y.astype(float)), KEPT)
    schema = replace(dataset.schema, features=tuple(dataset.schema.features[at] for at in kept))
    return _accuracy(sweeper, inside), _accuracy(
        sweeper.with_data(x=dataset.x[:, kept], schema=schema), model
    )


def _keeping_time(
    results: CohortResults, sweeper: Sweeper, variant: Variant
) -> tuple[float, float]:
    timed = load_dataset("wpbc", options=DataOptions(keep=("time",)))
    return _honest(results, variant), _accuracy(replace(sweeper, dataset=timed), variant.recipe)


def _scoring_clusters(
    results: CohortResults, sweeper: Sweeper, variant: Variant
) -> tuple[float, float]:
    clusters = _clusters(_scaled(sweeper.dataset), BEST_K, sweeper.protocol.seed)
    return _honest(results, variant), _accuracy(
        sweeper.with_data(outcome=Outcome.of(clusters == 1)), variant.recipe
    )


def _scaled(dataset: Dataset) -> Floats:
    categorical = categorical_of(dataset.schema.features)
    return fit_encoder(dataset.x, dataset.y.astype(float), categorical, "minmax", "rate")[1]


def _clusters(x: Floats, k: int, seed: int) -> Ints:
    return nearest_centre(x, kmeans(x, k, seed))


def cluster_accuracies(results: CohortResults) -> list[float]:
    """For each of KS, how often the first variant names a row's cluster, one against the rest."""
    dataset, protocol = results.dataset, results.sweeper.protocol
    x, folds = _scaled(dataset), splits(dataset, protocol)
    tasks = [(_clusters(x, k, protocol.seed), k, f, protocol.seed) for k in KS for f in folds]
    with workers(dataset, results.sweeper.resources) as pool:
        right = np.reshape(list(pool.map(_clusters_named, tasks)), (len(KS), -1))
    return (right.sum(axis=1) / len(x)).tolist()


def _clusters_named(dataset: Dataset, truth: Ints, k: int, fold: Fold, seed: int) -> int:
    search, known = VARIANTS[0].recipe.fixing(k=k).search(False), np.unique(truth[fold.train])
    tasks = [replace(dataset, outcome=Outcome.of(truth == cluster)) for cluster in known]
    votes = [
        score_candidates(search.family, search.candidates, task, fold.train, fold.test, seed)[0]
        for task in tasks
    ]
    return int(np.count_nonzero(known[np.argmax(votes, axis=0)] == truth[fold.test]))


def timings(dataset: Dataset) -> Row:
    """Seconds to train the paper's SVM on all rows, without selection and with it."""
    x, y, batch = _scaled(dataset), dataset.y.astype(float), [candidate_of(svm.FAMILY, PAPER_SVM)]
    few = x.take(best_columns(rank_columns(x, y), KEPT), axis=1)
    steps: dict[str, Callable[[], object]] = {
        "all_features": lambda: svm.fit(x, y, batch, 0),
        "selected": lambda: svm.fit(few, y, batch, 0),
        "selection": lambda: rank_columns(x, y),
    }
    # The steps take turns, and each keeps its best time, so that a busy machine favours none.
    with threadpool_limits(1):
        rounds = [[timeit(step, number=1) for step in steps.values()] for _ in range(TIMINGS)]
    return {"data": dataset.name, **dict(zip(steps, np.min(rounds, axis=0).tolist(), strict=True))}
