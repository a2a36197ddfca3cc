from typing import Any

import click

import cytodiag
from cytodiag.cli.options import data_options, json_option
from cytodiag.cli.progress import progress_bar
from cytodiag.cli.study_options import study_options
from cytodiag.files import check_file


@click.command("train")
@click.argument("data")
@click.option("--out", metavar="FILE", required=True, help="The model file to write.")
@click.option("--model", default="auto", help="Any model that compare offers.")
@json_option
@data_options
@study_options
def command(data: str, out: str, as_json: bool, **options: Any) -> None:
    """Measure a model, fit it on all rows and save it."""
    check_file(out, inputs=[data, options["config"]])
    with progress_bar("Training") as progress:
        model = cytodiag.train(data, progress=progress, **options)
    model.save(out)
    click.echo(model.to_json() if as_json else str(model))
    holds = " It stores patients' rows." * model.summary["holds_patient_rows"]
    click.echo(f"Saved the model to {out}.{holds}", err=True)
