import csv
import io
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oppcore.io.reading.reader import read_table
from oppcore.problems.limits import MAX_BYTES, MAX_ROWS
from oppcore.problems.lines import lines_of

XY = {"x": [1.5, 2.0, -3.25], "y": [10.0, 20.5, 30.0]}
ROWS = "1.5,10\n2,20.5\n-3.25,30\n"
SPACED = ROWS.replace(",", "   ")
GERMAN = "1,5;10\n2;20,5\n-3,25;30\n"


def read(text, **options):
    return read_table(text.encode(), **options)


def notes(frame):
    return " ".join(frame.attrs["notes"])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y\n" + ROWS, ""),
        ("x, y\r\n" + ROWS.replace("\n", " \r\n").replace(",", ", "), ""),
        ("x\ty\r" + ROWS.replace("\n", "\r").replace(",", "\t"), ""),
        ("x y\n" + ROWS.replace(",", "\t"), ""),
        ("  x  y\n" + SPACED, ""),
        ("# x y\n" + SPACED, ""),
        ("x;y\n" + GERMAN, "decimal commas"),
        ("x y\n" + GERMAN.replace(";", " "), "decimal commas"),
        ('"x","y"\n"1,5","10"\n"2","20,5"\n"-3,25","30"', "decimal commas"),
        ("sep=;\nx;y\n" + GERMAN, "1 line above"),
        ("# one, 1\n#\nx,y\n" + ROWS, "2 lines above"),
        ("Run 7, by Ann, 2024\nRate,100\n,\nx,y\n" + ROWS, "3 lines above"),
        ("3,2\n\nx,y\n" + ROWS, "2 lines above"),
        ("Smith, 1979\n 3 Observations\n b1 = 0.1 0.15\n\nData:  x   y\n" + SPACED, "4 lines above"),
        ("x,y\n\n1.5,10\n,\n2,20.5\n  \n-3.25,30\n\n", "2 empty lines"),
        ("x,y\n1.5,10\n# 9,9\n2,20.5\n-3.25,30", "line 3: '# 9,9'"),
        ("x,y\n1.5,10\n\nx,y\n2,20.5\n-3.25,30", "line 4: 'x,y'"),
        ("x,y\n" + ROWS + "\nSource: Ann, 2024\nDraft\n", "2 lines below"),
        ("x,y\n" + ROWS + "Total,60.5\n", "'Total,60.5'"),
        ("x,y\n" + ROWS.replace("\n", ",\n"), "1 column with no name"),
        ("x,y\n-,-\n" + ROWS, "units"),
        ("# x,y\n# first run\n" + ROWS, ""),
        ('"Trial 7\nx,y\n1.5,10\n# a 5" pipe, "worn\n2,20.5\n-3.25,30', "1 line above"),
        ("x,y\n1.5,10\n#9,9\n2,20.5\n-3.25,30", "line 3: '#9,9'"),
        ("```\n| x | y |\n|---|---|\n| 1.5 | 10 |\n| 2 | 20.5 |\n| -3.25 | 30 |\n```", "above"),
        ("Run 1\nx,y\n1.5,10\n2,20.5\n\nRun 2\n\ufeffx,y\n-3.25,30", "2 lines among the rows, from line 6: 'Run 2'"),
        ("x,y\n1.5,10\nRestarting...\n2,20.5\n-3.25,30", "line 3: 'Restarting...'"),
        ("x,y\n" + ROWS + ",\nslope,10.4\nR2,0.99\n", "2 lines below"),
        ("".join(f"Setting {i},{i}\n" for i in range(9)) + "\nx,y\n" + ROWS, "10 lines above"),
        ("x\t\ty\n1.5\t\t10\n2.0000000\t20.5\n-3.25\t\t30\n", ""),
        ("  x    y\n ___  ___\n\n" + SPACED, ""),
    ],
)
def test_layouts_give_the_same_table_and_say_what_was_skipped(text, note):
    frame = read(text)
    assert frame.to_dict("list") == XY
    assert note in notes(frame) if note else not notes(frame)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (ROWS, ["column 1", "column 2"]),
        ("# made by Ann today\n" + SPACED, ["column 1", "column 2"]),
        ("Results,\n" + ROWS, ["column 1", "column 2"]),
        (",y\n" + ROWS, ["column 1", "y"]),
        ("#,y\n" + ROWS, ["#", "y"]),
        ("x,x\n" + ROWS, ["x", "x (2)"]),
        ("nm,400\n" + ROWS, ["nm", "400"]),
        ("t,v\ns,m/s\n" + ROWS, ["t [s]", "v [m/s]"]),
        ("Temp,R\n°C,Ohm\n" + ROWS, ["Temp [°C]", "R [Ohm]"]),
        ("t,a\nsec,m/s^2\n,sample A\n" + ROWS, ["t [sec]", "a [m/s^2]"]),
        ("Peak,Area\n7,9\n\nt,F\n(s),(N)\n" + ROWS, ["t [s]", "F [N]"]),
        ("Over,Na\n" + ROWS, ["Over", "Na"]),
        ("Operator,Ann\nT,V\n" + ROWS, ["T", "V"]),
        ("time (s) speed [m/s]\n" + SPACED, ["time (s)", "speed [m/s]"]),
        ("wind speed   power\n" + SPACED, ["wind speed", "power"]),
        ('"Power\n[kW]","a, ""b"""\n' + ROWS, ["Power [kW]", 'a, "b"']),
        ("<img src=x>,=1+1\n" + ROWS, ["<img src=x>", "=1+1"]),
    ],
)
def test_names(text, names):
    assert read(text).to_dict("list") == dict(zip(names, XY.values(), strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T (°C)", "µm", "Länge", "é", "€/m²"])
def test_encodings(encoding, name):
    assert list(read_table(f"{name};y\n1;2\n".encode(encoding))) == [name, "y"]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *[("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1'234.5", 1234.5)],
        *[
            ("−2", -2),
            ("(2.5)", -2.5),
            ("2.5-", -2.5),
            ("1.5D+02", 150),
            ("１２．５", 12.5),
            ("12%", 12),
            ("$3.50", 3.5),
        ],
    ],
)
def test_other_spellings_of_numbers_are_read_and_noted(cell, number):
    frame = read(f"x\ty\n1\t7\n2\t{cell}\n")
    assert frame["y"].tolist() == [7, number]
    assert repr(cell) in notes(frame)


@pytest.mark.parametrize(
    "marker", ["", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "-", "?", "nUll", "#WERT!", "<0.1", "OVER"]
)
def test_rows_with_missing_cells_are_kept(marker):
    frame = read(f"x,y\n{marker},1\n2,{marker}\n3,4\nNA,NA\n")
    np.testing.assert_array_equal(frame, [[math.nan, 1], [2, math.nan], [3, 4], [math.nan, math.nan]])
    assert "'x' has 2 missing values, starting on line 2" in notes(frame)


def test_text_stays_text_and_the_note_names_the_line():
    frame = read('day,land,ok,a,y\n2024-01-31,NA,True,1,5\n\n2024-02-01,"D\nE",False,2,6\n01.02.2024,FR,True,abc,7')
    assert frame.to_dict("list") == {
        "day": ["2024-01-31", "2024-02-01", "01.02.2024"],
        "land": ["NA", "D\nE", "FR"],
        "ok": ["True", "False", "True"],
        "a": ["1", "2", "abc"],
        "y": [5, 6, 7],
    }
    assert "Column 'a' is text because line 6 holds 'abc'" in notes(frame)


@pytest.mark.parametrize("rows", ["abc,1\n2,3\n4,5", "2,3\nabc,def\n4,5\n6,7\n8,9", "2,3\n4,5\nabc,1"])
def test_a_row_with_a_typo_is_not_taken_for_a_header_or_a_footer(rows):
    assert read("x,y\n" + rows)["x"].tolist() == [row.split(",")[0] for row in rows.split()]


@pytest.mark.parametrize("gap", [", ", " ,", " , ", ",\t", ";\t"])
def test_padding_is_not_the_delimiter(gap):
    assert read("x,y\n1,2\n3,4\n".replace(",", gap)).to_dict("list") == {"x": [1, 3], "y": [2, 4]}


def test_settings_that_look_like_rows_are_skipped():
    frame = read("Operator,Ann\nRate,100\n\nname,value\na,1\nb,2\nc,3\n")
    assert frame.to_dict("list") == {"name": ["a", "b", "c"], "value": [1, 2, 3]}


def test_suspicious_values_are_kept_and_noted():
    frame = read("id,a,b\n007,-999,inf\n008,1,2\n")
    assert frame.iloc[0].tolist() == [7, -999, math.inf]
    assert all(word in notes(frame) for word in ("'007'", "-999", "infinite"))


def test_the_rest_of_the_file_or_an_option_settles_a_separator():
    assert read('x,y\n"1,234",0.5\n')["x"][0] == 1234
    assert read("x;y\n1.234;0,5\n")["x"][0] == 1234
    assert read("x;y\n1;950\n2;1.200\n", decimal=",")["y"].tolist() == [950, 1200]
    assert read("x;y\n1,234;5\n")["x"][0] == 1.234
    assert read("x\ty\n1,234\t5\n", decimal=",")["x"][0] == 1.234
    assert read("x\ty\n1,234\t5\n", decimal=".")["x"][0] == 1234
    assert read("x\n1,5\n2,5\n", delimiter=";")["x"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize("ids", [["#1", "#2", "#3"], ["#ff0000", "#00ff00", "#0000ff"], ["A", "#2a", "C"]])
def test_labels_may_start_like_comments(ids):
    frame = read("Run 7\nid,x,y\n# ok\n" + "".join(f"{label},{x},{x * x}\n" for x, label in enumerate(ids, 1)))
    assert frame.to_dict("list") == {"id": ids, "x": [1, 2, 3], "y": [1, 4, 9]}


def test_a_row_that_is_switched_off_is_a_comment():
    assert read("id,y\nA,1\nB,2\n#C,3\n")["id"].tolist() == ["A", "B"]


def test_quotes_are_read_before_comments():
    frame = read('x,y,note\n1,2,"see run\n#4"\n2,4,c\n3,9,d\n4,16,"two\nlines"\n5,25,e\n')
    assert frame["note"].tolist() == ["see run\n#4", "c", "d", "two\nlines", "e"]
    assert lines_of(frame).tolist() == [2, 4, 5, 6, 8] and lines_of(frame[frame.x > 3]).tolist() == [6, 8]
    assert lines_of(frame[frame.x > 3].reset_index()) is None


@pytest.mark.parametrize(
    ("closing", "n_rows"),
    [("Sum,150,210", 5), ("合计,150,210", 5), (",150,210", 5), ("Mean,30,42\nSD,15.8,9.7", 5), ("mean,60,20", 6)],
)
def test_a_closing_summary_is_no_sample(closing, n_rows):
    frame = read(f"test,flow,head\nA,10,52\nB,20,49\nC,30,44\nD,40,37\nE,50,28\n{closing}\n")
    assert len(frame) == n_rows and ("below the table, from line 7" in notes(frame)) == (n_rows == 5)


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("A,1,10|B,2,20|C,3,33|Mean (n=3),2,21|SEM,0.58,6.7|n,3,3", "A B C"),
        ("A,1,10|B,2,20|C,3,33|Median,2,20", "A B C"),
        ("A,1,10|B,2,20|C,3,33|Total kWh,,63|Measured by AB,,", "A B C"),
        ("A,1,10|B,2,20|C,,||Draft", "A B C"),
        ("A,1,10|A,2,25|A Total,3,35|B,4,7|B,6,9|B Total,10,16|Grand Total,13,51", "A A B B"),
        ("A,1,5|B,3,5|Mean,2,5|C,5,7|D,7,9|Mean,6,8", "A B C D"),
        ("A,12,5|B,15,5|C,13,10|Std,10,20", "A B C Std"),
        ("min,1,4|mid,2,5|max,3,7|min,1,5|mid,2,6|max,3,9", "min mid max min mid max"),
        ("poor,1,4|good,3,8|average,2,6|poor,2,1|good,3,9|average,7,2", "poor good average poor good average"),
    ],
)
def test_a_label_makes_a_summary_only_if_the_figures_agree(rows, labels):
    assert read("s,x,y\n" + rows.replace("|", "\n"))["s"].tolist() == labels.split()


def test_sums_without_a_label_are_dropped_unless_one_chance_explains_them_all():
    assert len(read("x,y\n1,7\n2,9\n3,8\n4,1\n10,25\n")) == 4
    assert len(read("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n")) == 5


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("s,x,y|A,1,10|B,2,20||C,failed,failed|D,4,40|E,5,50|F,6,60", "s x y", 6),
        ("t,A|1,10|2,20|3,30||t,B|1,11|2,21|3,31|4,41", "t A", 8),
        ("well,sample,ct|A1,NTC,Undetermined|A2,s1,20.1|A3,s2,23.5", "well sample ct", 3),
        ("sample,260,280|S1,1.5,0.7|S2,2.5,1.2|S3,3.5,1.9", "sample 260 280", 3),
        ("S0,1,10|S1,1.5,0.7|S2,2.5,1.2|S3,3.5,1.9", "column 1 column 2 column 3", 4),
        ('"x" "y"|"1" 1.5 10|"2" 2.5 20|"3" 3.5 30', "column 1 x y", 3),
    ],
)
def test_no_row_is_taken_for_the_header_and_no_header_for_a_row(text, names, n_rows):
    frame = read(text.replace("|", "\n"))
    assert (" ".join(frame), len(frame)) == (names, n_rows)


def test_a_value_beyond_a_limit_is_missing_and_its_line_named():
    frame = read("dose,yield,age\n1,<0.1,<18\n2,0.4,>65\n")
    np.testing.assert_array_equal(frame["yield"], [math.nan, 0.4])
    assert "line 2 holds '<0.1', which is taken as missing" in notes(frame) and frame["age"].tolist() == ["<18", ">65"]


@pytest.mark.parametrize("first", ["2026-03-01,abc", "A,about 1.5"])
def test_a_typo_in_the_only_number_of_the_first_row_leaves_the_header(first):
    assert list(read(f"name,y\n{first}\nB,2\nC,3\n")) == ["name", "y"]


def test_an_index_without_a_name_may_stand_above_units():
    assert list(read(",heat,gain\n-,J,-\n0,3,9\n1,1,1\n")) == ["column 1", "heat [J]", "gain"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r\r\n"])
def test_a_long_file_reads_like_a_short_one(ending):
    rows = [[f"r{i}", "0.00000000000000000123" if i == 9000 else repr(i / 7), str(i)] for i in range(40_000)]
    rows[15_000][0], rows[20_000][2], rows[35_000][2] = "two\n# lines", "$20000", "<5"
    text, lines = ["name,x,y"], []
    for i, (name, x, y) in enumerate(rows):
        text += {5000: ["#r,1,2"], 10_000: ["", ""], 25_000: ["", '% "a, b, c, d'], 30_000: ["name,x,y"]}.get(i, [])
        lines.append(len(text) + 1 + (i > 15_000))
        text.append(f'"{name}",{x},{y}')
    frame = read(ending.join([*text, "Total,1,2", ""]))
    assert frame["name"].tolist() == [row[0] for row in rows] and frame["x"].tolist() == [float(row[1]) for row in rows]
    np.testing.assert_array_equal(frame["y"], np.where(np.arange(40_000) == 35_000, np.nan, np.arange(40_000)))
    assert lines_of(frame).tolist() == lines and f"line {lines[35_000]} holds '<5'" in notes(frame)
    assert "Skipped 3 empty lines." in notes(frame)


@given(st.lists(st.text('ab#%,;" \n', max_size=8).map("n{}n".format), min_size=3, max_size=6), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_comes_back(remarks, delimiter):
    rows = [[x, x / 2, remark] for x, remark in enumerate(remarks)]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([["x", "y", "remark"], *rows])
    assert read(text.getvalue()).to_numpy().tolist() == rows


def test_the_header_can_be_chosen():
    assert read("note\n2020,2021\n1,2\n", header=2).to_dict("list") == {"2020": [1], "2021": [2]}
    assert read("abc,1\n2,3\n", header=0)["column 2"].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"x;y\n1;950\n2;1.200\n3;12.500\n", {}, r"line 3 holds '1.200'.*ambiguous.*decimal="),
        (b"x;y\n1;950\n2;1,200\n3;12,500\n", {}, r"line 3 holds '1,200'.*ambiguous"),
        (b"x\ty\n1\t950\n2\t1.200\n", {}, r"line 3 holds '1.200'.*ambiguous"),
        (b"x\ty\n1\t50\n2\t1.200\n", {}, r"line 3 holds '1.200'.*ambiguous"),
        pytest.param(b"x;y\n" + b"1;2\n" * 9000 + b"1;1.200\n" + b"1;2\n" * 9000, {}, "line 9002", id="late mark"),
        (b"x\ty\n1\t5\n1,234\t5\n", {}, r"line 3 holds '1,234'.*decimal="),
        (b"x;y\n1.5;1\n2,5;2\n", {}, r"line 2 holds '1.5' and line 3 holds '2,5'"),
        (b"x\n1,5\n2,5\n", {}, r"line 2: '1,5'.*delimiter="),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", {}, "Line 1 has too few names"),
        (b"x,y\n1,2\n3,4\n5,6,7\n8,9\n", {}, "Line 4 has 3 cells.*'5,6,7'"),
        pytest.param(b"x,y\n" + b"1,2\n" * 2000 + b"5,6,7\n8,9\n", {}, "Line 2002 has 3 cells", id="late"),
        (b"x y z\n1 2 3\n4   6\n7 8 9\n", {}, "Line 3 has 2 cells"),
        (b'x,y\n1,2\n3,"4\n5,6\n', {}, "Line 3 has a quote"),
        (b"a,1\na,1\n", {"header": 1}, "no rows below"),
        (b"Notes\nWe made 3 runs today.\n", {}, "no rows of numbers"),
        (b"x,y\n", {}, "no rows of numbers"),
        (b" \n", {"name": "runs.csv"}, "'runs.csv'.*empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", {}, "binary"),
        (b"1,2\n", {"sheet": 1}, "no sheet"),
        (b"1,2\n", {"decimal": ";"}, "decimal is ';'"),
        (b"1,2\n", {"delimiter": "ab"}, "delimiter is 'ab'"),
        (b"1,2\n", {"header": 9}, "header is 9"),
        (io.StringIO("1,2\n"), {}, "'rb'"),
        (7, {}, "source is 7"),
    ],
)
def test_refusals_name_the_cause(data, options, message):
    with pytest.raises(ValueError, match=message):
        read_table(data, **options)


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "runs.csv"
    with pytest.raises(ValueError, match=r"runs\.csv.*No such file"):
        read_table(path)
    with pytest.raises(ValueError, match=r"directory|denied"):
        read_table(tmp_path)
    path.write_text("x,y\n" + ROWS)
    with path.open("rb") as file:
        assert [read_table(source).to_dict("list") for source in (path, str(path), file)] == [XY] * 3


def test_limits():
    full = b"x,y\n" + b"1,2\n" * MAX_ROWS
    assert len(read_table(full)) == MAX_ROWS
    for data, message in [
        (full + b"1,2\n", "1,000,000 rows"),
        (b"1" * (MAX_BYTES + 1), "50 MB"),
        (b"1," * 3000, "2,000 columns"),
        (b"1," * 1000 + b"\n" * 100_000 + b"1," * 1000, "cells"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_table(data)


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", ";.", "\t.", " .", "|."]),
    st.booleans(),
)
def test_what_pandas_writes_comes_back(rows, marks, header):
    text = pd.DataFrame(rows, columns=["a", "b"]).to_csv(sep=marks[0], decimal=marks[1], header=header, index=False)
    np.testing.assert_allclose(read(text), rows, rtol=1e-12, atol=1e-300)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'12x,;.\t "#-\r', "\n", "\n", "NA", "1,2\n", "3 4\n"]), max_size=25))
def test_any_text_gives_a_table_or_an_explanation(pieces):
    try:
        frame = read("".join(pieces))
    except ValueError as error:
        assert str(error).endswith(".")  # a library's own complaint would not
    else:
        assert frame.size and frame.columns.is_unique and all(isinstance(name, str) for name in frame)
