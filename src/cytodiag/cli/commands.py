"""The commands. Each imports the API inside its body, so that --help is instant."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

import cytodiag
from cytodiag.cli.compiling import first_run
from cytodiag.cli.progress import progress_bar
from cytodiag.declaring import Option
from cytodiag.errors import InputError
from cytodiag.files import check_file, write_file
from cytodiag.memory import MB
from cytodiag.options import COMMANDS
from cytodiag.phrases import counted

WEB_EXTRA = ("fastapi", "starlette", "pydantic", "uvicorn", "python_multipart")

data_argument, model_argument = click.argument("data"), click.argument("model")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of tables.")
folder_option = click.option("--out", metavar="DIR", help="Write the results' files here.")


def command(function: Callable[..., None]) -> click.Command:
    """The function as a command, with the options that are declared for its name."""
    made = click.command(function.__name__)(function)
    made.params += map(_click_option, COMMANDS[function.__name__].values())
    return made


def _click_option(option: Option) -> click.Option:
    """Click passes None for what was not given, and the API knows the default."""
    flags = [option.flag]
    if option.kind is bool and option.default is None:
        flags = [f"{option.flag}/--no-{option.name}"]
    if option.name == "models":
        flags.append("--model")
    several = isinstance(option.default, tuple)
    usual = option.usual or (",".join(map(str, option.default)) if several else option.default)
    shown = usual not in (None, "") and usual is not False
    return click.Option(
        [*flags, option.name],
        type=option.kind if option.kind in (int, float) else None,
        is_flag=option.kind is bool or None,
        multiple=option.repeats,
        default=None,
        metavar=option.metavar or None,
        help=option.help + f"  [default: {usual}]" * shown,
    )


@command
@data_argument
@folder_option
@json_option
def compare(data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Tune and compare classifiers by nested cross-validation.

    \b
    Models: auto, nb-gaussian, nb-kde, nb-discrete, knn, mlp, rbfn, svm,
    svm-kmeans, c45, logistic, points, forest, boosting, and always baseline.
    With a follow-up time, also cox.
    """
    _check_folder(out, "compare")
    with progress_bar("Comparing", options["models"], options["jobs"]) as progress:
        result = cytodiag.compare(data, progress=progress, **options)
    _deliver(result, as_json, out)


@command
@data_argument
@json_option
def inspect(data: str, as_json: bool, **options: Any) -> None:
    """Show how a file is read and what will be used."""
    _deliver(cytodiag.inspect(data, **options), as_json)


@command
@click.argument("folder")
@click.option("--out", metavar="FILE", help="Write the CSV here in place of stdout.")
def measure(folder: str, out: str | None, **options: Any) -> None:
    """Measure the nuclei in a folder of microscope images, as CSV."""
    from cytodiag.report.text import bullets

    if out is not None:
        check_file(out, inputs=[folder, options["labels"]])
        if not out.lower().endswith(".csv"):  # which also keeps it off an image or a mask
            raise InputError(f"The table is CSV, so its name must end in .csv, unlike {out}.")
    with progress_bar("Measuring") as progress:
        table = cytodiag.measure(folder, progress=progress, **options)
    _deliver_csv([table], out)
    flagged = table[table["image_flags"] != ""]
    lines = (flagged["image"] + ": " + flagged["image_flags"]).tolist()
    if len(lines) > 10:
        lines[9:] = [f"and {len(lines) - 9:,} more; see image_flags."]
    if lines:
        click.echo(bullets("Flagged", lines), err=True)
    images = counted(table["nuclei"].count(), "image")
    click.echo(f"Measured {images}. Nuclei: {table['nuclei'].sum():,}.", err=True)
    if options["outlines"]:
        click.echo(f"Check them in {Path(options['outlines'], 'outlines.html')}", err=True)


@command
@data_argument
@folder_option
@json_option
def sweep(data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Performance against one setting, or against training size.

    \b
    cytodiag sweep wbc --models knn --vary k --values 1..30
    cytodiag sweep wdbc --models logistic,svm --sizes 50,100,200,400
    """
    _check_folder(out, "sweep")
    with progress_bar("Sweeping") as progress:
        result = cytodiag.sweep(data, progress=progress, **options)
    _deliver(result, as_json, out)


@command
@click.argument("paper")
@folder_option
@json_option
def reproduce(paper: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Rerun a paper beside its published figures.

    \b
    anvesh  Six classifiers on WBC (Anvesh, 2014)
    gad     SVM-Kmeans on WDBC and WPBC (Gad)
    """
    _check_folder(out, f"reproduce {paper.lower()}")
    with progress_bar("Rerunning") as progress:
        result = cytodiag.reproduce(paper, progress=progress, **options)
    _deliver(result, as_json, out)


@command
@data_argument
@click.option("--out", metavar="FILE", required=True, help="The model file to write.")
@json_option
def train(data: str, out: str, as_json: bool, **options: Any) -> None:
    """Measure a model, fit it on all rows and save it."""
    check_file(out, inputs=[data, options["config"]])
    with progress_bar("Training", options["model"] or "auto", options["jobs"]) as progress:
        model = cytodiag.train(data, progress=progress, **options)
    model.save(out)
    _deliver(model, as_json)
    holds = " It stores patients' rows." * model.summary["holds_patient_rows"]
    click.echo(f"Saved the model to {out}.{holds}", err=True)
    if options["report"] is not None:
        click.echo(f"Wrote the report to {options['report']}", err=True)


@command
@model_argument
@data_argument
@click.option("--out", metavar="FILE", help="Write the CSV here in place of stdout.")
def predict(model: str, data: str, out: str | None, **options: Any) -> None:
    """Score new cases, or a folder of images, with a saved model, as CSV."""
    if out is not None:
        check_file(out, inputs=[model, data, options["labels"]])
    counts: Counter[bool] = Counter()

    def tables() -> Iterator[Any]:
        with _measuring(data) as progress:
            for table in cytodiag.load(model).stream(data, progress=progress, **options):
                counts.update(table["decision"].isna().value_counts().to_dict())
                yield table

    _deliver_csv(tables(), out)
    if refused := counts[True]:
        click.echo(f"No decision for {refused:,} of {counts.total():,} rows; see flags.", err=True)


@command
@model_argument
@data_argument
@folder_option
@json_option
def validate(model: str, data: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Measure a saved model on another labelled cohort."""
    _check_folder(out, "validate")
    with _measuring(data) as progress:
        result = cytodiag.validate(model, data, progress=progress, **options)
    _deliver(result, as_json, out)
    if options["update"]:
        click.echo(f"Saved the updated model to {options['update']}.", err=True)


@click.command("serve")
@click.argument("model", required=False)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Any other address needs a token.")
@click.option("--token", envvar="CYTODIAG_TOKEN", show_envvar=True, help="Ask clients for this.")
@click.option("--open", "launch", is_flag=True, help="Open the page in your browser.")
def serve(model: str | None, port: int, host: str, token: str | None, launch: bool) -> None:
    """Run studies and score cases in a browser, or over a JSON API."""
    if not all(map(find_spec, WEB_EXTRA)):
        raise InputError(
            'serve needs the web extra. In cytodiag\'s folder, run: pip install ".[web]"'
        )
    from cytodiag.web.guard import LOOPBACK
    from cytodiag.web.server import Server

    with first_run():
        trained = None if model is None else cytodiag.load(model)
        server = Server(trained, host, port, token, model)
    if trained and trained.summary["holds_patient_rows"]:
        click.echo("This model stores patients' rows, and clients can download it.", err=True)
    if host not in LOOPBACK:
        click.echo("The traffic is not encrypted. Use a trusted network or a TLS proxy.", err=True)
    page = f"{server.url}/?token=" if token else server.url
    click.echo(f"Open {page}{'YOUR_TOKEN' if token else ''} in a browser. Ctrl-C stops the server.")
    if launch:
        click.launch(page + (token or ""))
    server.run()


def _measuring(data: str) -> AbstractContextManager[Any]:
    """Only a folder of images takes long enough for a bar."""
    return progress_bar("Measuring") if Path(data).is_dir() else first_run()


def _check_folder(out: str | None, command: str) -> None:
    """Now, and not after a long study."""
    from cytodiag.report.folder import check_folder

    if out is not None:
        check_folder(out, command)


def _deliver(result: Any, as_json: bool, out: str | None = None) -> None:
    click.echo(result.to_json() if as_json else str(result))
    if out is not None:
        result.save(out)
        click.echo(f"Wrote the results to {out}", err=True)


def _deliver_csv(tables: Iterable[Any], out: str | None) -> None:
    """The tables as one. They wait in an unnamed file, so that a late error leaves no part."""
    from tempfile import SpooledTemporaryFile

    from cytodiag.report.spreadsheet import csv_bytes
    from cytodiag.report.text import bullets

    with SpooledTemporaryFile(32 * MB) as text:
        for number, table in enumerate(tables):
            try:
                text.write(csv_bytes(table, names=not number))
                text.flush()
            except OSError as error:
                raise InputError(
                    f"Cannot write to the temporary folder: {error.strerror}."
                ) from error
        if assumed := bullets("Assumed", table.attrs["assumptions"]):
            click.echo(assumed, err=True)
        text.seek(0)
        if out is None:
            while part := text.read(MB):
                click.echo(part, nl=False)
        else:
            write_file(out, text)
