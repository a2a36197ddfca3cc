import gzip

import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag.api.calling import command_line
from cytodiag.data.sources import open_table
from cytodiag.errors import InputError
from cytodiag.options import DataOptions

AGES = [40 + 7 * n % 31 for n in range(30)]
BODY = [f"P{n},{age},{'MF'[n % 2]},{['yes', 'no'][n % 3 > 0]}" for n, age in enumerate(AGES)]
NAMES = ["id", "age", "sex", "ill"]


@pytest.fixture
def read(tmp_path):
    def read(lines, expected=(), **options):
        (tmp_path / "a.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return open_table(tmp_path / "a.csv", DataOptions.of(**options), expected)

    return read


def cells(table, name):
    return table.column(name).written.to_pylist()


TOPS = {
    "comments": ["#Id,Age,Sex,Ill", "#STRING,NUMBER,STRING,STRING", "#1,1,1,1", "id,age,sex,ill"],
    "a full comment": ["# made by me, on a Monday, in ward 3, at last", "id,age,sex,ill"],
    "many comments": [*(f"# line {n}, of many" for n in range(150)), "id,age,sex,ill"],
    "codes": ["id,age,sex,ill", "id,years,sex,disease", "CDE:,CDE:31,CDE:45,CDE:7"],
    "labels": ["id,age,sex,ill", "Study ID,Age at entry,Sex at birth,Diagnosed?"],
}


@pytest.mark.parametrize(("rows", "expected"), [(30, ()), (30, NAMES[1:3]), (1, NAMES[1:3])])
@pytest.mark.parametrize("top", TOPS)
def test_comments_and_extra_headings_are_no_cases(read, top, rows, expected):
    table = read(TOPS[top] + BODY[:rows], expected)
    assert (table.names, cells(table, "age")) == (NAMES, list(map(str, AGES[:rows])))


@pytest.mark.parametrize("expected", [(), ("sex",)])
@pytest.mark.parametrize("top", TOPS)
def test_they_are_known_where_every_column_is_text(read, top, expected):
    body = [
        f"P{n},{['old', 'young'][n % 4 > 0]},{'MF'[n % 2]},{'YN'[n % 3 > 0]}" for n in range(30)
    ]
    table = read(TOPS[top] + body, expected)
    assert (table.names, len(table)) == (NAMES, 30)


@pytest.mark.parametrize("first", ["#", "#id", "# id"])
def test_the_names_may_begin_with_a_hash(read, first):
    table = read(["## about", f"{first},age,sex,ill", *BODY])
    assert (table.names, len(table)) == ([first, *NAMES[1:]], 30)


def test_ids_may_begin_with_a_hash(read):
    body = [f"#{line}" for line in BODY]
    assert len(read(body)) == len(read(["id,age,sex,ill", *body])) == 30
    assert len(read(["#,age,sex,ill", *body], ["age", "sex"])) == 30


def test_values_that_hold_their_columns_name_are_no_headings(read):
    lines = ["stage,grade", "stage I,grade 1", "stage II,grade 3", "stage IV,grade 2"]
    assert len(read(lines, ["stage", "grade"])) == 3


def test_new_cases_of_mere_words_are_kept(read):
    assert len(read(["id,age,crp", "A,pending,pending", "B,55,3", "C,61,4"], ["age", "crp"])) == 3


def test_line_breaks_in_quoted_cells(read):
    body = [f'{n};"a, b; c\n\n""d"", e\nf";{age}' for n, age in enumerate(AGES)]
    table = read(['id;"free\ntext";age', *body])
    assert (table.names, cells(table, "age")) == (["id", "free text", "age"], list(map(str, AGES)))


JOINED = ["id", "Before SBP", "Before DBP", "After SBP", "After DBP", "ill"]


@pytest.mark.parametrize("expected", [(), JOINED[1:5]])
@pytest.mark.parametrize(
    "top",
    [
        ["id,Before,,After,,ill", ",SBP,DBP,SBP,DBP,"],
        ["id,Before,,After,,ill", "id,SBP,DBP,SBP,DBP,ill"],
        ["A title,,,,,", ",Before,,After,,", "id,SBP,DBP,SBP,DBP,ill"],
        ["id,Before,Before,After,After,ill", ",SBP,DBP,SBP,DBP,"],
    ],
)
def test_two_rows_name_the_columns_together(read, top, expected):
    table = read(
        top + [f"{n},{a + 80},{a},{a + 70},{a},{n % 2}" for n, a in enumerate(AGES)], expected
    )
    assert (table.names, len(table)) == (JOINED, 30)


def test_figures_below_a_gap_are_no_cases_unless_they_are_like_cases(read):
    lines = ["a,b,c,d,e,f", *(f"{n},{age},1,2,3,{n % 2}" for n, age in enumerate(AGES)), ",,,,,"]
    assert len(read([*lines, ",40,,,,", ",70,,2,,"])) == 30
    assert cells(read([*lines, "31,70,,,,"]), "a")[-1] == "31"


@pytest.mark.parametrize(
    ("last", "rows"), [("Mary Ann Lee", 31), ("Source: The Clinic", 30), ("Ages in years", 30)]
)
def test_a_lone_name_in_the_last_row_is_a_case(read, last, rows):
    assert len(read(["name,age,sex,ill", *(f"Anna {line}" for line in BODY), f"{last},,,"])) == rows
    assert len(read(["name,age,sex,ill", *BODY, f"{last},,,"])) == 30


@pytest.mark.parametrize("above", ["Anna {}", "Lee{}", "Anna Maria Lee{}", "Patient {}x"])
@pytest.mark.parametrize("tail", [",,,", ""])
@pytest.mark.parametrize(
    ("last", "rows"),
    [("van der Berg", 31), ("Jos\xe9 Luis de la Cruz", 31), ("Values were rounded up", 30)],
)
def test_a_long_last_name_is_a_case_below_any_names(read, above, last, tail, rows):
    names = (above.format("ABCDE"[n % 5] + "uvwxyz"[n % 6]) for n in range(30))
    lines = ["name,age,sex,ill", *(f"{n},{age},f,0" for n, age in zip(names, AGES, strict=True))]
    if tail or rows == 30:
        assert len(read([*lines, last + tail])) == rows
    else:
        with pytest.raises(InputError, match="Row 32"):
            read([*lines, last])


GENES = pd.DataFrame(
    np.random.default_rng(0).normal(8, 1, (12, 30)).round(3),
    index=[f"G{n}" for n in range(12)],
    columns=[f"S{n}" for n in range(30)],
)
CLASSES = ["tumour", "normal", "normal"] * 10


@pytest.mark.parametrize("corner", ["gene,", ",", ""])
@pytest.mark.parametrize("above", [[], ["A title"], ["# a comment"]])
def test_patients_in_columns(read, corner, above):
    head, *lines = GENES.to_csv().splitlines()
    lines = [*above, corner + head[1:], ",".join(["class", *CLASSES]), *lines]
    table = read(lines, transpose=True)
    assert table.names[1:] == ["class", *GENES.index]
    assert (cells(table, table.names[0]), table.columns[0].row_names) == (list(GENES), True)
    assert cells(table, "class") == CLASSES
    assert table.column("G3").numbers.values.tolist() == GENES.loc["G3"].tolist()


def test_a_first_column_of_values_is_a_patient(read):
    for header in (True, False):
        assert (
            len(read(GENES.to_csv(index=False, header=header).splitlines(), transpose=True)) == 30
        )
    numbered = GENES.set_axis(range(7157, 7169)).to_csv().splitlines()
    assert read(numbered, transpose=True).names[1] == "7157"


@pytest.mark.parametrize("data", [GENES, GENES.reset_index(), GENES.to_numpy()])
def test_frames_and_arrays_are_transposed(data):
    table = open_table(data, DataOptions.of(transpose=True))
    assert table.columns[-1].numbers.values.tolist() == GENES.iloc[-1].tolist()
    assert table.names[-1] == ("G11" if table.named else "column 12")


def test_transposing_is_offered(read, tmp_path):
    table = read([*GENES.to_csv().splitlines(), ",".join(["class", *CLASSES])])
    for options in ({}, {"target": "class"}):
        with pytest.raises(InputError, match="--transpose"):
            cytodiag.inspect(table, **options)
    with pytest.raises(InputError, match="--transpose"):
        open_table(tmp_path / "a.csv", DataOptions(), ["G1", "G2"])
    with pytest.raises(InputError) as asked:
        cytodiag.inspect(read(["id,age,sex,smokes,weight", *(f"{b},70" for b in BODY)]))
    assert "--transpose" not in str(asked.value)


def test_transposing_is_recorded_as_a_bare_flag():
    for value, words in ((True, " --transpose"), (False, "")):
        line = command_line("compare", ["a"], {"transpose": value})
        assert line == f"cytodiag compare a{words}"


def test_a_geo_series_matrix(tmp_path):
    def line(name, values):
        return "\t".join([name, *(f'"{value}"' for value in values)])

    pairs = [(f"disease: {c}", f"age: {age}") for c, age in zip(CLASSES, AGES, strict=True)]
    pairs[4] = pairs[4][::-1]
    lines = [
        *(line("!Series_summary", ["Invented"]) for _ in range(40)),
        "",
        line("!Sample_geo_accession", GENES),
        *(line("!Sample_characteristics_ch1", values) for values in zip(*pairs, strict=True)),
        *(line("!Sample_data_processing", [step] * 30) for step in ("RMA", "log: 2")),
        "!series_matrix_table_begin",
        GENES.to_csv(sep="\t", index_label="ID_REF") + "!series_matrix_table_end",
    ]
    path = tmp_path / "matrix.txt.gz"
    path.write_bytes(gzip.compress("\n".join(lines).encode()))
    table = open_table(path, DataOptions(transpose=True))
    assert table.names[:5] == ["ID_REF", "disease", "age", "data_processing", "data_processing (2)"]
    assert (cells(table, "disease"), cells(table, "age")) == (CLASSES, list(map(str, AGES)))
    assert table.column("G11").numbers.values.tolist() == GENES.iloc[-1].tolist()
    with pytest.raises(InputError, match="--transpose"):
        cytodiag.inspect(path)
    data = cytodiag.inspect(path, transpose=True).summary["data"]
    assert (data["target"], data["positives"], len(data["features"])) == ("disease", 10, 13)
