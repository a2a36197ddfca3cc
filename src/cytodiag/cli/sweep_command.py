from typing import Any

import click

import cytodiag
from cytodiag.cli.options import data_options, json_option
from cytodiag.cli.progress import progress_bar
from cytodiag.cli.results import deliver
from cytodiag.cli.study_options import jobs_option, seed_option


@click.command("sweep")
@click.argument("data")
@click.option("--models", "--model", metavar="A,B", help="The models to run.  [default: all]")
@click.option("--vary", metavar="SETTING", help="The setting to sweep, in place of training size.")
@click.option(
    "--values",
    metavar="LIST",
    help="Such as 1,3,5 or 1..30 or 5..50:5 or 0.01..100:x10.  [default: the model's grid]",
)
@click.option("--sizes", metavar="LIST", help="Training sizes, as rows or shares.")
@click.option("--fix", metavar="SETTING=VALUE", multiple=True, help="Hold another setting here.")
@click.option(
    "--tune/--no-tune",
    default=None,
    help="Tune the other settings inside the folds.  [default: only for training sizes]",
)
@click.option("--config", metavar="FILE.toml", help="Your own grids to tune on.")
@click.option(
    "--metric",
    default="auc",
    help="What is plotted: auc, accuracy, sensitivity, specificity or precision.",
)
@click.option(
    "--holdout",
    metavar="ROWS|SHARE|rest",
    help="Test on this many rows in place of cross-validation; rest is what each size leaves.",
)
@click.option("--file-order", is_flag=True, help="Do not shuffle; a holdout is the last rows.")
@click.option("--folds", type=int, help="Folds.  [default: 10, fewer for a small class]")
@click.option("--inner-folds", default=5, help="Folds for tuning, inside each training set.")
@click.option("--repeats", default=1, help="Times to repeat with new folds.")
@click.option("--fold-column", metavar="COLUMN", help="Your own folds, such as sites.")
@click.option("--out", metavar="DIR", help="Write the table as CSV and the plot as SVG here.")
@json_option
@seed_option
@jobs_option
@data_options
def command(data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Performance against one setting, or against training size.

    \b
    cytodiag sweep wbc --models knn --vary k --values 1..30
    cytodiag sweep wdbc --models logistic,svm --sizes 50,100,200,400
    """

    def run() -> Any:
        with progress_bar("Sweeping") as progress:
            return cytodiag.sweep(data, progress=progress, **options)

    deliver("sweep", run, out, as_json)
