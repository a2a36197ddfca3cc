from typing import Any

import click

import cytodiag
from cytodiag.cli.options import file_options
from cytodiag.cli.progress import compile_notice
from cytodiag.files import check_file, write_file


@click.command("predict")
@click.argument("model")
@click.argument("data")
@click.option("--out", metavar="FILE", help="Write the CSV here in place of stdout.")
@click.option("--prevalence", type=float, help="Adjust the probabilities to your own setting.")
@click.option("--explain", is_flag=True, help="Name each case's main contributing features.")
@click.option("--keep", metavar="A,B", multiple=True, help="Score these even in another unit.")
@file_options
def command(model: str, data: str, out: str | None, **options: Any) -> None:
    """Score new cases with a saved model, as CSV."""
    from cytodiag.report.spreadsheet import csv_bytes
    from cytodiag.report.text import bullets

    if out is not None:
        check_file(out, inputs=[model, data])
    with compile_notice():
        table = cytodiag.predict(model, data, **options)
    if assumed := bullets("Assumed", table.attrs["assumptions"]):
        click.echo(assumed, err=True)
    if out is None:
        click.echo(csv_bytes(table), nl=False)
    else:
        write_file(out, csv_bytes(table))
    if refused := int(table["decision"].isna().sum()):
        click.echo(f"No decision for {refused:,} of {len(table):,} rows; see flags.", err=True)
