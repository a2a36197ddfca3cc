from typing import Any

import click

import cytodiag
from cytodiag.cli.options import data_options, json_option
from cytodiag.cli.results import deliver
from cytodiag.cli.study_options import by_option, out_option


@click.command("validate")
@click.argument("model")
@click.argument("data")
@out_option
@json_option
@by_option
@data_options
def command(model: str, data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Measure a saved model on another labelled cohort."""
    deliver("validate", lambda: cytodiag.validate(model, data, **options), out, as_json)
