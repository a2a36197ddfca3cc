from typing import Any

import click

import cytodiag
from cytodiag.cli.options import json_option
from cytodiag.cli.progress import progress_bar
from cytodiag.cli.results import deliver
from cytodiag.cli.study_options import jobs_option, seed_option


@click.command("reproduce")
@click.argument("paper")
@click.option("--out", metavar="DIR", help="Write the tables as CSV and the figures as SVG here.")
@json_option
@seed_option
@jobs_option
def command(paper: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Rerun a paper beside its published figures.

    \b
    anvesh  Six classifiers on WBC (Anvesh, 2014)
    gad     SVM-Kmeans on WDBC and WPBC (Gad)
    """

    def run() -> Any:
        with progress_bar("Rerunning") as progress:
            return cytodiag.reproduce(paper, progress=progress, **options)

    deliver(f"reproduce {paper.lower()}", run, out, as_json)
