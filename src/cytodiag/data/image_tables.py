"""What a table from `measure` means for a study, and for a model that meets it."""

import re

import numpy as np
import pyarrow.compute as pc

from cytodiag.arrays import Bools
from cytodiag.data.dataset import Encoded, Feature, Schema
from cytodiag.data.measured import COLOUR, COUNTS, FLAGS, NUCLEAR, RECORD, Measuring
from cytodiag.data.notes import Notes
from cytodiag.errors import InputError
from cytodiag.phrases import counted, listing
from cytodiag.tables.table import Column, Table

NO_TRANSFER = (
    "This model was not trained on images that `cytodiag measure` measured. Features do not "
    "transfer between ways of measuring, not even from the Wisconsin data, so train a model on "
    "your own laboratory's images."
)


def is_measured(table: Table) -> bool:
    return bool(_found(table, RECORD, *NUCLEAR))


def _found(table: Table, *names: str) -> list[Column]:
    return [column for name in names if (column := table.find(name))]


def set_aside(table: Table) -> dict[str, str]:
    """The columns that describe the image and not its cells, with the reason for each."""
    reasons = dict.fromkeys(COLOUR, "colour, which tells of the stain") | dict.fromkeys(
        (*COUNTS, FLAGS, RECORD), "a record of the measuring"
    )
    found = reasons if is_measured(table) else {}
    return {column.name: found[name] for name in found for column in _found(table, name)}


def image_features(table: Table) -> list[str]:
    """A program computed these from the image, so they hold no codes and no leak."""
    if not is_measured(table):
        return []
    embedding = [c for c in table.columns if re.fullmatch(r"embedding_\d+", c.name)]
    return [c.name for c in (*_found(table, *NUCLEAR), *embedding) if _varies(c)]


def colour_columns(table: Table) -> tuple[Encoded, ...]:
    columns = _found(table, *COLOUR) if is_measured(table) else []
    return tuple(Encoded(Feature(c.name), c.numbers.values) for c in columns if _varies(c))


def _varies(column: Column) -> bool:
    values = column.numbers.values
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def without_nuclei(table: Table) -> Bools:
    """The rows of images that were unreadable or empty."""
    blank = [np.isnan(column.numbers.values) for column in _found(table, *NUCLEAR)]
    return np.all(blank, axis=0) if blank else np.zeros(len(table), bool)


def leaving_out_empty(table: Table, target: str, notes: Notes) -> Table:
    """They lose their outcome, or a model would learn from features that were all filled in."""
    if not (empty := without_nuclei(table)).any():
        return table
    if empty.all():
        raise InputError(f"No image in {table.name} has a measured nucleus; see {FLAGS!r}.")
    notes.warn(
        f"Left out with the rows that have no outcome: {counted(empty.sum(), 'image')} without a "
        f"measured nucleus; see {FLAGS!r}."
    )
    return table.only(c.blanking(empty) if c.name == target else c for c in table.columns)


def measurings(table: Table, notes: Notes) -> tuple[str, ...]:
    """How a training table's images were measured."""
    found = _records(table)
    if others := [own for own in found if not own.same_tools(found[0])]:
        raise InputError(
            f"{table.name} mixes images that were measured in different ways: '{found[0]}' and "
            f"'{others[0]}'. Measure them all with the same options."
        )
    if not all(own.same_scale(found[0]) for own in found):
        notes.warn(
            "The images have different scales, which alters texture and shape a little. Check "
            f"that the scale does not go with the outcome (--by {RECORD})."
        )
    return tuple(map(str, found))


def check_measuring(table: Table, schema: Schema) -> None:
    """Refuse new rows that were measured otherwise than the model's."""
    if not schema.measured:
        nuclear = any(map(table.find, NUCLEAR)) and not all(map(table.find, schema.columns))
        if table.find(RECORD) or nuclear:
            raise InputError(NO_TRANSFER)
        return
    known = [Measuring.parse(text) for text in schema.measured]
    again = "Give the folder of images in its place, and they are measured as the model's were."
    column = table.find(RECORD)
    unsaid = np.asarray(pc.is_null(column.text)) if column else np.ones(len(table), bool)
    if len(table) > 1 and (unsaid & ~without_nuclei(table)).any():  # one case may be typed in
        raise InputError(
            f"The model was trained on measured images, and {table.name} does not say in "
            f"{RECORD!r} how each row was measured. {again}"
        )
    for own in _records(table):
        tools = own.same_tools(known[0])
        if not (tools and any(map(own.same_scale, known))):
            how = "at another scale" if tools else "with another segmenter, embedding or scale"
            raise InputError(
                f"{table.name} was measured {how} than the model's images: '{own}' against "
                f"{listing((f'{text!r}' for text in schema.measured), 3)}. Features do not "
                "transfer. Take and measure the images as the model's were, or train a new model."
            )


def _records(table: Table) -> list[Measuring]:
    texts = [text for c in _found(table, RECORD) for text in pc.unique(c.text).to_pylist() if text]
    return [Measuring.parse(text) for text in sorted(texts)]
