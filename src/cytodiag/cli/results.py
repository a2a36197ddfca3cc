"""Printing a result and writing its folder, the same for each command."""

from collections.abc import Callable
from typing import Any

import click


def deliver(command: str, run: Callable[[], Any], out: str | None, as_json: bool) -> None:
    from cytodiag.report.folder import check_folder

    if out is not None:
        check_folder(out, command)  # now, not after a long study
    result = run()
    click.echo(result.to_json() if as_json else str(result))
    if out is not None:
        result.save(out)
        click.echo(f"Wrote the results to {out}", err=True)
