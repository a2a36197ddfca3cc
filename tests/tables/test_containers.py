"""Archives, and the formats of other programs.

R wrote files/cohort.rds and files/two.rda, and xlwt files/percent.xls, from invented values.
"""

import bz2
import gzip
import io
import lzma
import pickle
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables import limits
from cytodiag.tables.question import Question
from cytodiag.tables.reading import read_table

FILES = Path(__file__).with_name("files")
CSV = b"a,b\n1,2\n3,4\n"


@pytest.fixture
def read(tmp_path):
    def read(raw, **options):
        (tmp_path / "table").write_bytes(raw)
        return read_table(tmp_path / "table", FileOptions(**options))

    return read


def cells(table):
    return {column.name: column.written.to_pylist() for column in table.columns}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in parts.items():
            archive.writestr(name, raw)
    return out.getvalue()


def zip_of_a_mac(raw):
    return zipped({"d/": "", "d/a.csv": raw, "__MACOSX/d/._a.csv": "x", "d/.DS_Store": "x"})


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zip_of_a_mac])
def test_packed_files(read, monkeypatch, pack):
    assert cells(read(pack(CSV))) == {"a": ["1", "3"], "b": ["2", "4"]}
    assert len(read(pack((FILES / "percent.xls").read_bytes()))) == 4
    with pytest.raises(InputError, match="cut short"):
        read(pack(CSV)[:-9])
    monkeypatch.setitem(limits.MOST, "bytes when unpacked", 1000)
    with pytest.raises(InputError, match="when unpacked"):
        read(pack(CSV * 100))


def test_an_archive_of_several_files_is_a_question(read):
    raw = zipped({"train.csv": CSV + b"5,6\n", "test.csv": CSV})
    with pytest.raises(Question) as asked:
        read(raw)
    assert [len(read(raw, sheet=name)) for name in asked.value.candidates] == [3, 2]


def test_r_files(read):
    raw = (FILES / "two.rda").read_bytes()
    for table in (read((FILES / "cohort.rds").read_bytes()), read(raw, sheet="cohort")):
        assert {column.name: column.text.to_pylist() for column in table.columns} == {
            "row names": ["P1", "P2", "P3"],
            "age": ["61", None, "47"],
            "size": ["1.5", "2.25", None],
            "grade": ["low", "high", None],
            "site": ["Zürich", "Bern", "Bern"],
            "seen": ["2024-01-02 00:00:00", None, "2024-03-04 00:00:00"],
            "ill": ["True", "False", None],
        }
        assert table.column("grade").nominal
    assert cells(read(raw, sheet="genes", transpose=True))["MYC"] == ["2.5", "4.5", "6.5"]
    with pytest.raises(Question, match="'cohort', 'genes'"):
        read(raw)
    with pytest.raises(InputError, match="as an R file"):
        read(lzma.decompress(raw)[:200])


def test_a_transport_file_gains_and_loses_no_rows(read, tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"a": [1.0, 2]}), tmp_path / "a.xpt")
    raw = (tmp_path / "a.xpt").read_bytes()
    with pytest.raises(InputError, match="several SAS data sets"):
        read(raw + raw[240:])
    with pytest.raises(InputError, match="cut short"):
        read(raw[:-70])


@pytest.mark.parametrize(
    ("raw", "name"),
    [
        (b"+1 1:0.5 3:-1e-3\n-1 2:0.1\n", "LIBSVM"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"MATLAB 5.0 MAT-file", "MATLAB"),
        (b"SQLite format 3\0", "SQLite"),
        (pickle.dumps([1]), "pickle"),
        (b"\x93NUMPY\x01", "npy"),
        (zipped({"x.npy": ""}), "npz"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word"),
        (gzip.compress(bytes(257) + b"ustar\0"), "tar"),
        (bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(read, raw, name):
    with pytest.raises(InputError, match=name):
        read(raw)


@pytest.mark.parametrize(
    ("page", "word"),
    [("cp1250", "hmotnosť"), ("cp1251", "Возраст"), ("cp932", "年齢"), ("cp437", "Größe"),
     ("mac-roman", "décès"), ("koi8-r", "Возраст"), ("cp1252", "año"), ("utf-16-le", "é")],
)  # fmt: skip
def test_numbers_are_right_under_any_code_page(read, capfd, caplog, page, word):
    gap = " " if page == "cp932" else "\xa0"
    text = f"a;{word}\n" + "".join(f"{n}{gap}234,5;{n},25\n" for n in range(1, 40))
    first, second = read(text.encode(page)).columns
    assert first.numbers.values.tolist() == [1000 * n + 234.5 for n in range(1, 40)]
    assert second.numbers.values.tolist() == [n + 0.25 for n in range(1, 40)]
    assert not capfd.readouterr().err + caplog.text


@pytest.mark.parametrize("page", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file(read, page):
    table = read(("a,b\n" + "1,x\n" * 100_000 + "2,é\n").encode(page))
    assert table.columns[1].cells[-1].as_py() == "é"


def test_plain_text_imports_no_other_reader(tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    code = (
        "import sys; from cytodiag.data.sources import *; open_table(sys.argv[1], DataOptions());"
        "sys.exit(len({'chardet', 'rdata', 'pyreadstat', 'xlrd'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"], check=True)


def xlsx(change, edit=lambda xml: xml):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.create_sheet("Notes", 0)
    sheet = book["Sheet"]
    for row in [["share", "plain", "labelled"], *([v, 0.5, 35] for v in (0.35, 0.07, 0.123456, 1))]:
        sheet.append(row)
    change(sheet)
    book.save(out)
    with zipfile.ZipFile(out) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({n: edit(xml) if "worksheets" in n else xml for n, xml in parts.items()})


def percent_formats(sheet):
    for row, code in enumerate(["0%", "0%", "0.00%", "0.0%;[Red]-0.0%", "0 %"], 1):
        sheet.cell(row, 1).number_format, sheet.cell(row, 3).number_format = code, '0"%"'


def ods(*rows):
    content = f'<table:table table:name="a">{"".join(rows)}</table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def cell(value=None, kind="float", times=1):
    key = "string-value" if kind == "string" else "value"
    held = "" if value is None else f'office:value-type="{kind}" office:{key}="{value}"'
    return f'<table:table-cell table:number-columns-repeated="{times}" {held}></table:table-cell>'


ODS_ROWS = [
    row(cell(times=9), times=2),
    row(cell(times=2), *(cell(name, "string") for name in ("share", "plain", "labelled"))),
    *(
        row(cell(times=2), cell(share, "percentage"), cell(0.5), cell(35), cell(times=16000))
        for share in (0.35, 0.07, 0.123456, 1)
    ),
    row(cell(times=1024), times=1_000_000),
]
PERCENTAGES = {
    "xlsx": lambda: xlsx(percent_formats),
    "no addresses": lambda: xlsx(percent_formats, lambda xml: re.sub(rb' r="\w+"', b"", xml)),
    "xls": (FILES / "percent.xls").read_bytes,
    "ods": lambda: ods(*ODS_ROWS),
}


@pytest.mark.parametrize("kind", PERCENTAGES)
def test_a_percentage_is_the_text_that_a_csv_holds(read, kind):
    assert cells(read(PERCENTAGES[kind]())) == {
        "share": ["35%", "7%", "12.3456%", "100%"],
        "plain": ["0.5"] * 4,
        "labelled": ["35"] * 4,
    }


def test_a_far_cell_that_is_only_formatted_does_not_count(read):
    table = read(xlsx(lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0%")))
    np.testing.assert_array_equal(table.column("share").numbers.values, [0.35, 0.07, 0.123456, 1])


@pytest.mark.parametrize("dimension", [b"", b'<dimension ref="A1:C5"/>'])
def test_a_far_value_is_refused_whatever_the_sheet_declares(read, dimension):
    raw = xlsx(
        lambda s: s.cell(900_000, 90, "x"), lambda x: re.sub(b"<dimension.*?>", dimension, x)
    )
    with pytest.raises(InputError, match="row 900,000 and column 90"):
        read(raw)


def test_a_far_value_in_an_ods_file_is_refused(read):
    with pytest.raises(InputError, match="row 1,000,008 and column 91"):
        read(ods(*ODS_ROWS, row(cell(times=90), cell(1))))
