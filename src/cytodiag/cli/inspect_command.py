"""cytodiag inspect"""

from typing import Any

import click

from cytodiag.cli.options import data_options, json_option


@click.command("inspect")
@click.argument("data")
@data_options
@click.option("--fold-column", metavar="COLUMN", help="Your own outer folds; never a feature.")
@json_option
def command(data: str, as_json: bool, **options: Any) -> None:
    """Show how a file is read and what will be used."""
    from cytodiag.api.inspecting import inspect

    inspection = inspect(data, **options)
    click.echo(inspection.to_json() if as_json else str(inspection))
