import csv
import io

import numpy as np
import pytest

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables import limits
from cytodiag.tables.reading import read_table

NAN = np.nan
ROWS = "1,2.5,yes\n2,3.5,no\n3,4.5,yes\n4,0.5,no\n"


@pytest.fixture
def read(tmp_path):
    def read(content, expected=(), **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, FileOptions(**options), expected)

    return read


def values(table, name):
    return table.column(name).numbers.values.tolist()


def written_somehow(rng, names, rows):
    """One of the many ways in which people save a table."""
    separator, comma = rng.choice([",", ";", "\t", "|"]), rng.random() < 0.4
    blank = rng.choice(["", "?", "NA", "n/a", "#N/A", " "])

    def cell(value):
        text = blank if value is None else str(value)
        return text.replace(".", ",") if comma and isinstance(value, float) else text

    lines = [[f"{name} " if rng.random() < 0.2 else name for name in names]]
    lines += [[cell(value) for value in row] for row in rows]
    if rng.random() < 0.3:
        lines = [[*line, ""] for line in lines]
    if rng.random() < 0.3:
        lines = [["", *line] for line in lines]
    padding = [""] * (len(lines[0]) - 1) * int(rng.integers(2))
    if rng.random() < 0.3:
        lines.insert(int(rng.integers(2, len(lines))), [])
    if rng.random() < 0.4:
        lines = [["Export, ward 3", *padding], [], *lines]
    if rng.random() < 0.3:
        lines += [[""] * len(lines[-1])] * 3
    if rng.random() < 0.2:
        lines += [["Source: the clinic", *padding]]
    out = io.StringIO()
    quoting, ending = (
        rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        rng.choice(["\n", "\r\n", "\r"]),
    )
    csv.writer(out, delimiter=separator, quoting=int(quoting), lineterminator=ending).writerows(
        lines
    )
    return out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(150))
def test_every_way_of_saving_gives_the_same_table(read, seed):
    rng = np.random.default_rng(seed)
    names, count = ["id", "größe", "dose, µg", "smoker"], int(rng.integers(8, 40))
    sizes = [None if rng.random() < 0.1 else round(rng.normal(0, 30), 3) for _ in range(count)]
    doses = [round(rng.uniform(0, 2000), 2) for _ in range(count)]
    ids = [f"{n:04}" for n in range(count)]
    smokers = [["None", "légère", "a; b, c"][n % 3] for n in range(count)]
    table = read(written_somehow(rng, names, list(zip(ids, sizes, doses, smokers, strict=True))))
    assert table.names == names
    assert table.column("id").text.to_pylist() == ids
    np.testing.assert_array_equal(values(table, "größe"), np.array(sizes, float))
    assert values(table, "dose, µg") == doses
    assert table.column("smoker").text.to_pylist() == smokers


@pytest.mark.parametrize(
    "text",
    [
        "sep=,\na,b,c\n" + ROWS,
        "Exported,2024\nRows,4\n\na,b,c\n" + ROWS,
        "# one, two, three, four, five\na,b,c\n" + ROWS,
        "Lab,Lab,\na,b,c\n" + ROWS,
        "a,b,c\nyears,mg/dl,\n" + ROWS,
        "a,b,c,\n" + ROWS,
        "a,b,c\n" + ROWS.replace("\n", ",\n"),
        "a,b,c\n" + ROWS.replace("no\n", "no,\n", 1),
        "a,b,c\n" + ROWS.replace("\n", "\r\r\n"),
        "a,b,c\n   \n" + ROWS + "\x1a",
        "a,b,c\n" + ROWS + "Total,11,\n",
        "```csv\na,b,c\n" + ROWS + "```\n",
        '"a", "b", "c"\n' + ROWS.replace(",", ", "),
        "  a   b c\n" + ROWS.replace(",", "  "),
        "a,b,c\n" + ROWS.rstrip(),
    ],
)
def test_what_surrounds_the_table_is_skipped(read, text):
    table = read(text)
    assert table.names == ["a", "b", "c"]
    assert values(table, "b") == [2.5, 3.5, 4.5, 0.5]


def test_r_row_names_without_a_heading_do_not_shift_the_names(read):
    table = read('"b" "c"\n"1" 2.5 "a b"\n"2" 3.5 "no"\n"3" 1 "no"\n')
    assert table.names == ["column 1", "b", "c"]
    assert table.column("c").text.to_pylist() == ["a b", "no", "no"]


@pytest.mark.parametrize(
    "text",
    [ROWS, "?,?,yes\n" + ROWS, "5,,\n" + ROWS, "5,ND,no\n" + ROWS, "1,2,3\n4,1,0\n2,2,1\n7,7,0\n",
     "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"],
)  # fmt: skip
def test_a_file_without_a_header_loses_no_row(read, text):
    table = read(text)
    assert (table.named, len(table)) == (False, text.count("\n"))
    assert table.column("2").name == "column 2"


@pytest.mark.parametrize("names", ["0,1,target", "400,402,404,class", "0,1,2,3,4", "Na,K,Cl"])
def test_unusual_names_are_still_a_header(read, names):
    width = names.count(",") + 1
    rows = "".join(",".join(["0.3"] * (width - 1)) + f",{n % 2}\n" for n in range(8))
    assert read(f"{names}\n{rows}").names == names.split(",")


def test_header_option_settles_it(read):
    assert read("title\n\n7,3,9\n1,2,3\n4,5,6\n", header="3").names == ["7", "3", "9"]
    assert len(read("a,b,c\n" + ROWS, header="none")) == 5


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,5", "1,234", "2"], {}, [1.5, 1.234, 2]),
        (["1.5", "1,234", "1,234,567.5"], {}, [1.5, 1234, 1234567.5]),
        (["1,5", "1.234", "1.234,5"], {}, [1.5, 1234, 1234.5]),
        (["1 234,5", "\u22122,5", "12,5 %"], {}, [1234.5, -2.5, 12.5]),
        (["+5", "1e-3", "-"], {}, [5, 0.001, NAN]),
        (["1,234", "2,345", "7"], {"decimal": "."}, [1234, 2345, 7]),
        (["1,234", "2,345", "7"], {"decimal": ","}, [1.234, 2.345, 7]),
    ],
)
def test_numbers(read, cells, options, expected):
    column = read("a\tb\n" + "".join(f"{c}\tx\n" for c in cells), **options).column("a")
    np.testing.assert_array_equal(column.numbers.values, expected)
    assert not column.numbers.stray.any()


@pytest.mark.parametrize("cell", ["<0.1", "467.408.667", "inf", "1e999", "10²", "1,2,3", "5 mg"])
def test_what_is_no_number_is_stray(read, cell):
    values, stray = read(f"a\tb\n1.5\tx\n{cell}\tx\n2.5\tx\n").column("a").numbers
    np.testing.assert_array_equal(values, [1.5, NAN, 2.5])
    assert stray.tolist() == [False, True, False]


def test_a_number_with_two_readings_is_not_guessed(read):
    assert read("a;b\n1.234;x\n850;x\n").column("a").numbers.stray.tolist() == [True, False]
    assert read("a\tb\n1,234\tx\n850\tx\n").column("a").numbers.stray.tolist() == [True, False]
    mixed = read("a;b\n0,5;1.025\n1,5;0.998\n2,5;1\n").column("b")
    assert mixed.numbers.stray.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n" + ROWS + "\n5,1,5,no\n" + ROWS, "Row 7 .* 4 cells"),
        ("a,b,c\n" + ROWS + "5,no\n" + ROWS, "Row 6 .* 2 cells"),
        ("a,b,c\n" + ROWS + "5,1", "Row 6 .* 2 cells"),
        ("a,b,c\n" + ROWS + "5,1,\n6,1,5,\n", "Row 7 .* 4 cells"),
        ("a,b,c\n" + ROWS + '5,1,"no\n' + ROWS, "Row 6 .* quote"),
        ("a,b,c\n", "no rows"),
        ("", "empty"),
        (",,\n,,\n", "empty"),
        ('[{"a": 1}]', "JSON"),
        ("a,b".encode("utf-16-le"), "--encoding"),
        (b"\x1f\x8b\x08", "cut short"),
        (b"PK\x03\x04broken", "damaged"),
        (b"$FL2broken", "SPSS"),
        (b"PAR1\x15broken", "Parquet"),
    ],
)
def test_a_broken_file_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_rows_keep_their_line_numbers(read):
    table = read('Title\n\na,b,c\n1,2,"two\nlines"\n\n3,4,x\n5,6,x\n')
    assert table.row_numbers.tolist() == [4, 7, 8]


@pytest.mark.parametrize("names", ["âge,décès", "año,tamaño", "Ålder,död", "età,kg/m²", "é,€ µ°"])
def test_small_western_files(read, names):
    assert read(f"{names}\n1,2\n3,4\n".encode("cp1252")).names == names.split(",")


def test_other_code_pages_take_an_option(read):
    raw = "Возраст,Диагноз\n1,2\n3,4\n".encode("cp1251")
    assert "--encoding" in read(raw).notes[0]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"--encoding '{wrong}'"):
            read(raw, encoding=wrong)
    assert read(raw, encoding="cp1251").names == ["Возраст", "Диагноз"]


@pytest.mark.parametrize("unit", ["rows", "columns", "cells", "bytes"])
def test_size_limits(read, monkeypatch, unit):
    monkeypatch.setitem(limits.MOST, unit, 2)
    with pytest.raises(InputError, match=f"limit is 2 {unit}"):
        read("a,b,c\n" + ROWS)


def test_a_category_is_not_taken_for_a_row_of_totals(read):
    assert len(read("surgery,a,b\ntotal,1,2\npartial,3,4\npartial,1,1\ntotal,5,6\n")) == 4
