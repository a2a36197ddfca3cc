"""The options of the commands that run a study."""

from typing import Any

import click

from cytodiag.cli.options import together


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    """Values between commas, as numbers where they are. The API checks what they mean."""

    def value(word: str) -> Any:
        try:
            return int(word) if word.isdigit() else float(word)
        except ValueError:
            return word

    return text and tuple(value(word.strip()) for word in text.split(","))


jobs_option = click.option("--jobs", type=int, help="Cores to use.  [default: all]")
seed_option = click.option("--seed", default=0, help="The same seed gives the same results.")
out_option = click.option(
    "--out", metavar="DIR", help="Write the report, figures, tables and predictions here."
)
by_option = click.option("--by", metavar="COLUMN", help="Also report each subgroup of this column.")

study_options = together(
    click.option("--folds", type=int, help="Outer folds.  [default: 10, fewer for a small class]"),
    click.option("--inner-folds", default=5, help="Folds for tuning, inside each outer fold."),
    click.option("--repeats", default=1, help="Times to repeat with new outer folds."),
    click.option("--fold-column", metavar="COLUMN", help="Your own outer folds, such as sites."),
    click.option("--config", metavar="FILE.toml", help="Your own grids."),
    click.option(
        "--features",
        metavar="N,N",
        callback=_numbers,
        help="Keep this many features by chi-square; several are tuned.",
    ),
    click.option("--sensitivity", default=0.95, help="What the threshold must reach."),
    click.option(
        "--uncertain",
        metavar="LOW,HIGH",
        default="0.1,0.9",
        callback=_numbers,
        help="Risks between these are uncertain.",
    ),
    click.option(
        "--allow-patient-rows",
        is_flag=True,
        help="Let auto use families that store patients' rows.",
    ),
    seed_option,
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Send the data to this Dask cluster."),
)
