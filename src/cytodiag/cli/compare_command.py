from typing import Any

import click

import cytodiag
from cytodiag.cli.options import data_options, json_option
from cytodiag.cli.progress import progress_bar
from cytodiag.cli.results import deliver
from cytodiag.cli.study_options import by_option, out_option, study_options


@click.command("compare")
@click.argument("data")
@click.option("--models", metavar="A,B", help="The models to run.  [default: all]")
@out_option
@json_option
@data_options
@study_options
@click.option("--reference", metavar="A,B", multiple=True, help="An existing score to beat.")
@by_option
@click.option("--permutations", default=0, help="Reruns on shuffled labels, for a p-value.")
def command(data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Tune and compare classifiers by nested cross-validation.

    \b
    Models: auto, nb-gaussian, nb-kde, nb-discrete, knn, mlp, rbfn, svm,
    svm-kmeans, c45, logistic, forest, boosting, and always baseline.
    """

    def run() -> Any:
        with progress_bar("Comparing") as progress:
            return cytodiag.compare(data, progress=progress, **options)

    deliver("compare", run, out, as_json)
