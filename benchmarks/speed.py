"""Time every feature through every interface, and the scikit-learn baseline beside them.

    python3 run.py benchmark speed [PART ...]

The parts are baseline, overview, batch, compile, cores, scaling, features and http. On two cores
the first four take about ten minutes, and all about 40. Nothing else should be running.
"""

import json
import sys
import tempfile
from pathlib import Path

import batch_prediction
import http_api
import pandas as pd
from cohorts import FOLDS, cohort, followed, in_classes, with_folds
from timing import BASELINE, CYTODIAG, median_run, run, run_python, show

import cytodiag
from cytodiag.data.builtin import builtin_frame
from cytodiag.study.lineup import MODELS

FOUR = "nb-gaussian,knn,svm,mlp"
SEVEN = f"{FOUR},logistic,forest,boosting"
TIMED, CLASSES = (
    ("--target", "outcome", "--time", "months"),
    ("--target", "outcome", "--all-classes"),
)
SHAPES = {"400 x 20": (400, 20), "50,000 x 15": (50_000, 15), "150 x 2,000": (150, 2000)}


def saved(frame, folder, kind=""):
    path = folder / f"{len(frame)}x{frame.shape[1]}{kind}.csv"
    frame.to_csv(path, index=False)
    return path


def baseline(folder):
    wdbc = builtin_frame("wdbc")
    tables = {
        "WDBC": wdbc.assign(outcome=(wdbc.pop("diagnosis") == "malignant").astype(int)),
        "200 x 25": cohort(200, 25),
        "500 x 12": cohort(500, 12),
        "1,000 x 6": cohort(1000, 6),
    }

    def rows():
        for name, frame in tables.items():
            path = saved(with_folds(frame), folder)
            yield from _side_by_side(name, (path, *FOLDS, "--jobs", 2))

    header = ["Cohort", "Models", "scikit-learn", "cytodiag", "Ratio", "Mean AUC, both"]
    show("Against the baseline, with two jobs", header, rows())


def _side_by_side(name, arguments):
    for label, models in ("four", FOUR), ("seven", SEVEN):
        theirs = run(*BASELINE, *arguments, "--models", models)
        ours = median_run(*CYTODIAG, "compare", *arguments, "--models", models, "--json", times=5)
        names = models.split(",")
        aucs = (
            sum(json.loads(theirs.output)[model]["auc"] for model in names),
            sum(json.loads(ours.output)["models"][model]["auc"]["value"] for model in names),
        )
        means = ", ".join(f"{total / len(names):.3f}" for total in aucs)
        yield name, label, theirs, ours, _ratio(theirs, ours), means


def overview(folder):
    small, wide, million = cohort(400, 20), cohort(150, 2000), cohort(1_000_000, 20, seed=1)
    table, broad, long = (saved(frame, folder) for frame in (small, wide, million))
    model, risks = folder / "model", ("--out", folder / "risks.csv")
    commands = {
        "All models, WDBC": ("compare", "wdbc"),
        "The same with the report and manuscript": ("compare", "wdbc", "--out", folder / "report"),
        "All models, 400 x 20, by a horizon": ("compare", saved(followed(small), folder), *TIMED),
        "All models, 400 x 20, four classes": (
            "compare",
            saved(in_classes(small), folder, "c"),
            *CLASSES,
        ),
        "All models, 7,000 x 15": ("compare", saved(cohort(7000, 15), folder)),
        "All models, 70,000 x 15": ("compare", saved(cohort(70_000, 15), folder)),
        "All models, 150 x 2,000": ("compare", broad),
        "Panels of 3, 5 and 10, auto, 150 x 2,000": (
            "compare",
            broad,
            "--models",
            "auto",
            "--features",
            "3,5,10",
        ),
        "A learning curve, mlp, 150 x 2,000": ("sweep", broad, "--models", "mlp"),
        "train, 150 x 2,000": ("train", broad, "--out", model),
        "Explaining 20 of those cases": ("predict", model, saved(wide[:20], folder), "--explain"),
        "inspect, 1,000,000 x 20": ("inspect", long),
        "train, 400 x 20": ("train", table, "--out", model),
        "predict, 300,000 x 20": ("predict", model, saved(million[:300_000], folder), *risks),
        "predict, 1,000,000 x 20": ("predict", model, long, *risks),
    }
    rows = ((name, run(*CYTODIAG, *command)) for name, command in commands.items())
    show("Time and memory", ["Work", "Result"], rows)


def _ratio(slow, fast):
    return f"{slow.seconds / fast.seconds:.1f}x"


def cores(folder):
    def rows():
        for name, study in {
            "WDBC, 5 repeats": ("wdbc", "--repeats", 5),
            "WPBC, auto, 20 permutations": ("wpbc", "--models", "auto", "--permutations", 20),
            "5,000 x 15": (saved(cohort(5000, 15), folder),),
        }.items():
            one, two = (run(*CYTODIAG, "compare", *study, "--jobs", jobs) for jobs in (1, 2))
            yield name, one, two, _ratio(one, two)

    show("One core and two", ["Study", "One", "Two", "Ratio"], rows())


def scaling(folder):
    def rows():
        for chain in (200, 2000, 20_000, 200_000), (500, 5000, 50_000):
            before = None
            for size in chain:
                now = run(*CYTODIAG, "compare", saved(cohort(size, 15), folder))
                yield f"{size:,}", now, _ratio(now, before) if before else ""
                before = now

    show("The default study, 15 features", ["Rows", "Time", "Against a tenth of the rows"], rows())


def features(folder):
    tables = [saved(cohort(*shape), folder) for shape in SHAPES.values()]
    jobs = [_jobs(table, folder) for table in tables]

    def rows():
        for name in jobs[0]:
            yield name, "command", *(run(*CYTODIAG, *own[name][0]) for own in jobs)
            yield name, "Python", *(run_python(*own[name][1:]) for own in jobs)

    def papers():
        for paper in "anvesh", "gad":
            command = run(*CYTODIAG, "reproduce", paper, "--out", folder / paper)
            yield paper, command, run_python("pass", f"cytodiag.reproduce({paper!r}).files()")

    show("Each feature", ["Feature", "Through", *SHAPES], rows())
    show("The papers, with their figures", ["Paper", "Command", "Python"], papers())


def _jobs(path, folder):
    """Each feature's command, and its Python as (set-up, call)."""
    table, model, out = str(path), str(path.with_suffix(".model")), folder / path.stem
    few = str(path.with_suffix(".few.csv"))
    Path(few).write_text("".join(path.read_text().splitlines(keepends=True)[:21]))
    frame = pd.read_csv(path)
    timed, classes = (
        str(saved(kind(frame), folder, kind.__name__)) for kind in (followed, in_classes)
    )
    sweep = ("sweep", table, "--models", "knn", "--vary", "k", "--values", "1..30")

    def job(command, call, setup="pass"):
        return command, f"table, model, few = {table, model, few}; {setup}", f"cytodiag.{call}"

    return {
        "inspect": job(("inspect", table), "inspect(table)"),
        **{
            name: job(("compare", table, "--models", name), f"compare(table, models={name!r})")
            for name in MODELS[:-1]
            if name != "cox"
        },
        "compare, all": job(("compare", table), "compare(table)"),
        "logistic and the report": job(
            ("compare", table, "--models", "logistic", "--out", out),
            "compare(table, models='logistic').files()",
        ),
        "a horizon": job(
            ("compare", timed, *TIMED), f"compare({timed!r}, target='outcome', time='months')"
        ),
        "four classes, auto": job(
            ("compare", classes, *CLASSES, "--models", "auto"),
            f"compare({classes!r}, target='outcome', all_classes=True, models='auto')",
        ),
        "a panel of 5, auto": job(
            ("compare", table, "--models", "auto", "--features", 5),
            "compare(table, models='auto', features=5)",
        ),
        "sweep of k": job(sweep, "sweep(table, models='knn', vary='k', values=range(1, 31))"),
        "learning curve": job(("sweep", table, "--models", "mlp"), "sweep(table, models='mlp')"),
        "train": job(("train", table, "--out", model), "train(table)"),
        "predict": job(("predict", model, table), "predict(model, table)"),
        "explain 20 cases": job(
            ("predict", model, few, "--explain"), "predict(model, few, explain=True)"
        ),
        "validate": job(("validate", model, table), "validate(model, table)"),
    }


def http(folder):
    columns = []
    for shape in SHAPES.values():
        frame, model = cohort(*shape), folder / "served.model"
        cytodiag.train(frame).save(model)
        scoring = http_api.measure(
            model, frame.drop(columns="outcome").head(300).to_dict("records")
        )
        study = http_api.measure_study(model, saved(frame, folder))
        columns.append(
            {
                "one case": f"{scoring['single_ms']['median']:.1f} ms",
                "one case, during a study": f"{scoring['single_during_study_ms']['median']:.1f} ms",
                "one case, explained": f"{scoring['explained_ms']['median']:.1f} ms",
                "cases a second, in batches": f"{scoring['batch_rows_per_second']:,.0f}",
                **{step: f"{seconds:.2f} s" for step, seconds in study.items()},
            }
        )
    rows = ((name, *(column[name] for column in columns)) for name in columns[0])
    show("The HTTP API", ["Request", *SHAPES], rows)


def batch(folder):
    header = ["Model", "scikit-learn", "cytodiag", "Ratio", "Memory beyond the input"]
    show("Predicting a million rows of 20 features", header, batch_prediction.rows())


def first_run(folder):
    def rows():
        for name, models in ("four", ("--models", FOUR)), ("all", ()):
            cache = tempfile.mkdtemp(dir=folder)
            study = (*CYTODIAG, "compare", "wdbc", *models)
            cold, warm = (run(*study, NUMBA_CACHE_DIR=cache) for _ in range(2))
            yield name, cold, warm, f"{cold.seconds - warm.seconds:.1f} s"

    show("The first run, on WDBC", ["Models", "First", "Second", "Compiling"], rows())


PARTS = {
    "baseline": baseline,
    "overview": overview,
    "cores": cores,
    "scaling": scaling,
    "features": features,
    "http": http,
    "batch": batch,
    "compile": first_run,
}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        table = saved(cohort(4200, 6), Path(scratch))
        run(*CYTODIAG, "compare", table, "--folds", 2, "--out", Path(scratch, "warm"))  # compiles
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
