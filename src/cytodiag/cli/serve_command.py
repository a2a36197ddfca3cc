import click

import cytodiag
from cytodiag.cli.progress import compile_notice
from cytodiag.errors import InputError

EXTRA = ("fastapi", "starlette", "pydantic", "uvicorn", "python_multipart")


@click.command("serve")
@click.argument("model", required=False)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Any other address needs a token.")
@click.option("--token", envvar="CYTODIAG_TOKEN", show_envvar=True, help="Ask clients for this.")
@click.option("--open", "launch", is_flag=True, help="Open the page in your browser.")
def command(model: str | None, port: int, host: str, token: str | None, launch: bool) -> None:
    """Run studies and score cases in a browser, or over a JSON API."""
    _require_extra()
    from cytodiag.web.guard import LOOPBACK
    from cytodiag.web.server import Server

    with compile_notice():
        trained = None if model is None else cytodiag.load(model)
        server = Server(trained, host, port, token)
    if trained and trained.summary["holds_patient_rows"]:
        click.echo("This model stores patients' rows, and clients can download it.", err=True)
    if host not in LOOPBACK:
        click.echo("The traffic is not encrypted. Use a trusted network or a TLS proxy.", err=True)
    page = f"{server.url}/?token=" if token else server.url
    click.echo(f"Open {page}{'YOUR_TOKEN' if token else ''} in a browser. Ctrl-C stops the server.")
    if launch:
        click.launch(page + (token or ""))
    server.run()


def _require_extra() -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, EXTRA)):
        raise InputError(
            'serve needs the web extra. In cytodiag\'s folder, run: pip install ".[web]"'
        )
