from rich.cells import cell_len

from cytodiag.report.text import bullets, paragraph, plain, table


def test_control_characters_are_written_out():
    assert plain("a\x1b[31m\n\u202e\x9b") == r"a\x1b[31m\n\u202e\x9b"
    assert plain("größe [bold] 年齢") == "größe [bold] 年齢"


def test_table_aligns_text_left_and_numbers_right():
    lines = table(["model", "AUC"], [["svm", "0.995"], ["knn", 1]]).split("\n")
    assert lines == ["model    AUC", "-----  -----", "svm    0.995", "knn        1"]


def test_long_and_wide_text_is_wrapped_without_loss():
    texts = [
        table(["name", "why", "n"], [["年" * 70, "some words " * 20, "12345"]], "<<>"),
        paragraph("年" * 70 + " and more", "  - "),
    ]
    for text in texts:
        assert max(map(cell_len, text.split("\n"))) <= 80
        assert text.count("年") == 70
    assert "12345" in texts[0]


def test_an_empty_list_has_no_title():
    assert bullets("Warnings", []) == ""
