"""Options that several commands share. Each reaches the Python API under the same name."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


file_options = together(
    click.option(
        "--missing", metavar="[COLUMN=]CODE", multiple=True, help="A value that means missing."
    ),
    click.option("--sheet", metavar="NAME", help="The workbook sheet, by name or number."),
    click.option("--header", metavar="ROW", help="The row of column names, or 'none'."),
    click.option("--separator", metavar="CHAR", help="What parts the cells; or 'tab', 'space'."),
    click.option("--decimal", metavar=".|,", help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1251."),
    click.option("--transpose", is_flag=True, default=None, help="Each patient is a column."),
)

data_options = together(
    click.option("--target", metavar="COLUMN", help="The outcome column."),
    click.option("--positive", metavar="A,B", help="The outcome values that count as positive."),
    click.option("--group", metavar="COLUMN", help="The patient column, or 'none'."),
    click.option("--group-pattern", metavar="REGEX", help="The part of an ID that is the patient."),
    click.option("--ignore", metavar="A,B", multiple=True, help="Columns to leave out."),
    click.option("--keep", metavar="A,B", multiple=True, help="Columns to use despite a default."),
    click.option("--categorical", metavar="A,B", multiple=True, help="Columns of category codes."),
    click.option(
        "--numeric", metavar="A,B", multiple=True, help="Count unreadable cells here as missing."
    ),
    file_options,
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of tables.")
