import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables import limits
from cytodiag.tables.frames import from_python
from cytodiag.tables.question import Question
from cytodiag.tables.reading import read_table

FRAME = pd.DataFrame(
    {"id": ["007", "008", "010"], "size": [1.234, np.nan, 1 / 3], "smoker": ["None", "yes", "yes"]}
)
ROWS = [["id", "size"], *([n, n / 4] for n in range(1, 21))]


def read(path, **options):
    return read_table(path, FileOptions(**options))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def write_ods(frame, path):
    def cell(value):
        if isinstance(value, str):
            inner = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{inner}</table:table-cell>'
        number = "" if np.isnan(value) else f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {number}/>"

    rows = [frame.columns, *frame.itertuples(index=False)]
    body = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
    "ods": write_ods,
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "feather": pd.DataFrame.to_feather,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_is_known_by_its_content(tmp_path, kind):
    WRITERS[kind](FRAME, tmp_path / f"table.{kind}")
    table = read((tmp_path / f"table.{kind}").rename(tmp_path / "misnamed.csv"))
    assert table.names == ["id", "size", "smoker"]
    assert table.column("id").text.to_pylist() == ["007", "008", "010"]
    np.testing.assert_allclose(table.column("size").numbers.values, FRAME["size"], rtol=1e-15)
    assert table.column("smoker").levels.labels == ("None", "yes")


def test_the_fullest_sheet_is_read_unless_another_is_named(tmp_path):
    workbook(tmp_path / "a.xlsx", Notes=[["about"], ["this"]], Data=[["Title"], [], *ROWS])
    table = read(tmp_path / "a.xlsx")
    assert (table.names, table.row_numbers[0]) == (["id", "size"], 4)
    assert [len(read(tmp_path / "a.xlsx", sheet=s)) for s in ("notes", "1", "2")] == [1, 1, 20]
    with pytest.raises(InputError, match="no sheet 'Date'"):
        read(tmp_path / "a.xlsx", sheet="Date")


def test_two_tables_in_a_workbook_are_a_question(tmp_path):
    workbook(tmp_path / "a.xlsx", Train=ROWS, Test=ROWS[:3])
    with pytest.raises(Question) as asked:
        read(tmp_path / "a.xlsx")
    assert (asked.value.option, asked.value.candidates) == ("sheet", ("Train", "Test"))


def test_a_merged_cell_fills_its_rows(tmp_path):
    book = workbook(tmp_path / "a.xlsx", Data=ROWS[:5])
    book["Data"].merge_cells("A2:A4")
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx").column("id").text.to_pylist() == ["1", "1", "1", "4"]


def test_real_numbers_stay_themselves_beside_typed_decimal_commas(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[["a", "b"], [1.234, "1,5"], [2, "2,5"], [3, "3,125"]])
    table = read(tmp_path / "a.xlsx")
    assert [c.numbers.values.tolist() for c in table.columns] == [[1.234, 2, 3], [1.5, 2.5, 3.125]]


def test_workbooks_that_unpack_to_too_much_are_refused(tmp_path, monkeypatch):
    book = workbook(tmp_path / "a.xlsx", Data=ROWS)
    book["Data"]["XFD4000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path / "a.xlsx")
    monkeypatch.setitem(limits.MOST, "bytes when unpacked", 1000)
    with pytest.raises(InputError, match="when unpacked"):
        read(tmp_path / "a.xlsx")


def test_arff(tmp_path):
    text = (
        "% about\n@RELATION r\n@attribute 'cell size' integer [1,10]\n@attribute grade{'1','2'}\n"
        "@attribute note string\n@DATA\n3, '2', 'a, b'\n%\n?,1,'it\\'s' % why\n"
    )
    (tmp_path / "a.arff").write_text(text)
    size, grade, note = read(tmp_path / "a.arff").columns
    assert (size.name, size.nominal, grade.nominal) == ("cell size", False, True)
    np.testing.assert_array_equal(size.numbers.values, [3, np.nan])
    assert (grade.levels.labels, note.text.to_pylist()) == (("1", "2"), ["a, b", "it's"])
    (tmp_path / "a.arff").write_text(text + "1,2\n")
    with pytest.raises(InputError, match=r"Row 10 .* 2 values for 3"):
        read(tmp_path / "a.arff")


def test_spss_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"race": [1.0, 2, 9, 1], "pain": [0.0, 4, 10, 97]}),
        tmp_path / "a.sav",
        variable_value_labels={"race": {1: "White", 2: "Black"}, "pain": {0: "none", 10: "worst"}},
        missing_ranges={"race": [9], "pain": [{"lo": 90, "hi": 99}]},
    )
    race, pain = read(tmp_path / "a.sav").columns
    assert (race.nominal, race.levels.labels, race.levels.codes) == (
        True,
        ("Black", "White"),
        ("2", "1"),
    )
    assert race.levels.places.tolist() == [1, 0, -1, 1]
    assert not pain.nominal
    np.testing.assert_array_equal(pain.numbers.values, [0, 4, 10, np.nan])


def test_every_pandas_type_becomes_numbers_or_text():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None], "Int64"),
            "half": np.array([1, np.nan], "float16"),
            "mixed": [1, None],
            "text": ["1", "n/a"],
            "sparse": pd.arrays.SparseArray([1, np.nan]),
            "category": pd.Categorical([1, None]),
            "day": [datetime.datetime(2024, 1, 2), pd.NaT],
            "long": [2**62 + 1, 2**62 + 2],
        }
    ).astype({"mixed": object})
    *numeric, day, long = from_python(frame).columns
    for column in numeric:
        np.testing.assert_array_equal(column.numbers.values, [1, np.nan])
    assert day.text.to_pylist() == ["2024-01-02 00:00:00", None]
    assert long.text.to_pylist() == [str(2**62 + 1), str(2**62 + 2)]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Yes", " yes", "YES.", "Yes", "no"], ("no", "Yes")),
        (["1", 1.0, "1.0", 10, 2], ("1", "2", "10")),
        (["10-14", "5-9", "0-4"], ("0-4", "5-9", "10-14")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["caf\xe9", "cafe\u0301", "None", "-", "NA"], ("-", "caf\xe9", "None")),
    ],
)
def test_categories_whatever_the_spelling_and_order(cells, labels):
    for ordered in (cells, cells[::-1]):
        assert from_python({"a": ordered}).columns[0].levels.labels == labels
