import datetime

import numpy as np
import pytest

from map_agreement.algorithms import MapAgreementError, class_table_from_rows, read_class_table
from map_agreement.algorithms.classes.values import ClassStyle, Gap, Text, Unlisted, as_value
from support.files import text_file


def table(*rows):
    return class_table_from_rows([("value", "class"), *rows])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, 30),
        (2, 10),
        (5, 10),
        (-2, 20),
        (5.5, 40),
        (100, 50),
        ("pfo1a", "bog"),
        ("pfo4", "forest"),
        ("pem", "marsh"),
        ("pub", Gap.UNKNOWN),
        ("r2", 99),
        (0, 99),
        (0.25, 99),
    ],
)
def test_the_most_specific_row_wins(value, expected):
    rows = [
        ("*", 99),
        ("1-5", 10),
        ("3", 30),
        ("-3..-1", 20),
        (">5 <100", 40),
        (">=100", 50),
        ("P*", "Marsh"),
        ("PFO*", "Forest"),
        (" Pfo1A ", "Bog"),
        ("PUB*", ""),
    ]
    assert table(*rows).classify(as_value(value), (), "map") == (
        as_value(expected) if isinstance(expected, str) else expected
    )


def test_a_value_without_a_row_keeps_its_class_unless_that_is_taken_or_it_is_not_whole():
    classes = table((1, 2))
    assert classes.classify(7, (), "map") == Unlisted(7)
    with pytest.raises(MapAgreementError, match="would merge"):
        classes.classify(2, (), "map")
    with pytest.raises(MapAgreementError, match="not a whole number"):
        classes.classify(0.5, (), "map")


def test_a_row_finds_a_value_by_its_name_and_text_that_looks_like_a_range():
    assert table(("forest", 1)).classify(41, [Text("forest")], "map") == 1
    assert table(("0-1", 1), ("1-2", 2)).classify(Text("1-2"), (), "map") == 2


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 1), ("1.0", 2)],
        [("1-5", 1), ("5-9", 2)],
        [(">0", 1), ("<0.5", 2)],
        [("1.1", 1), ("1.10", 2)],
        [("P*", 1), ("p*", 2)],
        [("1*", 1), ("5-20", 2)],
    ],
)
def test_conflicting_rows_are_refused(rows):
    with pytest.raises(MapAgreementError, match="overlap"):
        classes = table(*rows)
        classes.check((), has_numbers=True)
        classes.classify(12, (), "map")


def test_an_exact_row_settles_the_end_that_two_ranges_share():
    classes = table(("0-0.5", 1), ("0.5-1", 2), ("0.5", 1))
    classes.check((), has_numbers=True)
    categorical = classes.threshold(np.array([[0.2, 0.5, 0.7]]))
    assert [categorical.palette[code] for code in categorical.codes[0]] == [1, 1, 2]


def test_a_float32_threshold_is_not_above_itself():
    categorical = table((">0.1", 1), ("*", 0)).threshold(np.array([[0.1, 0.11]], "float32"))
    assert [categorical.palette[code] for code in categorical.codes[0]] == [0, 1]


@pytest.mark.parametrize(
    "content",
    [
        "value,class,label,color\n1..2,7,Forêt,#00AA00\n>2.5,8.0E+00,,\n",
        "\ufeffVALUE;Class;Label;Colour\r\n1-2;7,0;Forêt;#0a0\r\n>2,5;8;;\r\n",
        "Legend, second draft\n\n"
        "label\tclass\tnote\tvalue\tcolor\nForêt\t7\tx\t1\u20132\t0,170,0\n\t\t\t\t\n\t8\t\t> "
        "2.5\n",
        'sep=,\n"value", "class", "label", "color",\n"1 - 2", 7.0, " Forêt ", 00aa00,\n\n>2.5,8\n',
    ],
)
def test_files_as_people_save_them(content):
    classes = read_class_table(text_file("classes.csv", content))
    assert [classes.classify(value, (), "map") for value in (1, 2, 3)] == [7, 7, 8]
    assert classes.class_styles[7] == ClassStyle("Forêt", "#00aa00")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("from", "to"), (1, 2)], "no header"),
        ([("value", "class")], "no rows"),
        ([("value", "class"), ("", 2)], "Row 2.*no value"),
        ([("value", "class"), (datetime.date(2026, 1, 5), 2)], "date"),
        ([("value", "class"), ("05-Jan", 2)], "date"),
        ([("value", "class"), ("1,2", 2)], "list, a decimal or thousands"),
        ([("value", "class"), (">1,500", 2)], "list, a decimal or thousands"),
        ([("value", "class"), (0, 5, 1)], "more cells"),
        ([("value", "class"), (0, "#N/A")], "leave it blank"),
        ([("value", "class", "Class"), (0, 5, 1)], "twice"),
    ],
)
def test_ambiguous_tables_name_the_cause(rows, cause):
    with pytest.raises(MapAgreementError, match=cause):
        class_table_from_rows(rows).check((), has_numbers=True)


def test_a_file_that_is_no_text_names_the_remedy(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"value,class\n1,\x81\x8d\n")
    with pytest.raises(MapAgreementError, match="UTF-8"):
        read_class_table("t.csv")


def test_rows_that_match_no_text_are_idle():
    classes = table(*((row, 1) for row in ("bog", "Fenn", "PF*", "PX*", "2*", "7", "1..3", "*")))
    assert classes.idle_rows({Text("Bog"), Text("Fen"), Text("pfo1")}) == ["Fenn", "PX*"]


def test_a_number_in_a_text_field_falls_in_a_range():
    assert table((">0.1", 1), ("*", 0)).classify("0.25", (), "map") == 1


@pytest.mark.parametrize(("row", "label"), [("1-2", "1-2"), ("2*", "20 to 30 m"), ("0.5", "0.5")])
def test_numeric_rows_mean_values_and_never_labels(row, label):
    assert table((row, 1), ("*", 0)).classify(7, [label], "map") == 0


def test_a_quote_that_is_never_closed_is_refused_and_a_closed_one_may_span_lines():
    with pytest.raises(MapAgreementError, match="close every quote"):
        read_class_table(text_file("t.csv", 'value;class;label\n1;1;"Bog\n2;1;Fen\n'))
    closed = read_class_table(text_file("t.csv", 'value;class;label\n1;1;"Wet\nbog"\n2;1;Fen\n'))
    assert (len(closed.rules), closed.class_styles[1].label) == (2, "Wet bog")


def test_a_map_with_texts_that_look_like_lists_may_lack_one_of_them():
    classes = table(("1,2", 1), ("5,6", 2))
    classes.check({Text("1,2")}, has_numbers=False)
    assert classes.classify(Text("1,2"), (), "map") == 1
