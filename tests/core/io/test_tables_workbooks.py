import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from oppcore.io.reading import archives
from oppcore.io.reading.reader import read_table

ROWS = [["x", "y"], [1, 2], [3, 4]]


def workbook(stray=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


def test_a_cell_is_no_comment_unless_it_stands_alone():
    frame = read_table(workbook(data=[["% solids", "y"], [1.5, 10], ["# next day"], [2.5, 20]]))
    assert frame.to_dict("list") == {"% solids": [1.5, 2.5], "y": [10, 20]}


def test_a_sheet_as_people_lay_it_out():
    rows = [
        ["Trial 7"],
        [],
        [None, "day", "Power\n[kW]", "typed", "ok"],
        [None, datetime.date(2024, 1, 31), 1.234, "2,5", True],
        [],
        [None, datetime.date(2024, 2, 1), 2.125, "#DIV/0!", False],
    ]
    frame = read_table(workbook(data=rows))
    assert frame.fillna(-1).to_dict("list") == {
        "day": ["2024-01-31", "2024-02-01"],
        "Power [kW]": [1.234, 2.125],
        "typed": [2.5, -1],
        "ok": ["True", "False"],
    }
    assert "Column 'typed' has 1 missing value, starting on line 6." in frame.attrs["notes"]


def test_the_first_sheet_with_numbers_is_read_unless_one_is_chosen():
    data = workbook(about=[["Read me"]], runs=ROWS, more=[["a", "b"], [5, 6]])
    frame = read_table(data)
    assert frame["y"].tolist() == [2, 4]
    assert frame.attrs["notes"] == ["Read sheet 2 of 3, 'runs', not 'about', 'more'."]
    assert [read_table(data, sheet=sheet)["b"][0] for sheet in ("More", 3)] == [6, 6]
    with pytest.raises(ValueError, match="choose one of about, runs, more"):
        read_table(data, sheet="other")
    with pytest.raises(ValueError, match="from 1 to 3"):
        read_table(data, sheet=0)


@pytest.mark.parametrize("sheet", ["2024", 2024, 2, "2"])
def test_a_sheet_may_be_named_by_a_number(sheet):
    assert list(read_table(workbook(runs=ROWS, **{"2024": [["a", "b"], [5, 6]]}), sheet=sheet)) == ["a", "b"]


def test_labels_errors_and_a_sum_in_a_long_sheet():
    rows = [[f"#{i}", i, "#WERT!" if i == 2500 else i / 8] for i in range(4000)]
    frame = read_table(workbook(runs=[["id", "x", "y"], *rows, ["Sum", sum(range(4000)), 1]]))
    assert frame.astype(object).fillna("#WERT!").to_numpy().tolist() == rows
    assert "Column 'y' has 1 missing value, starting on line 2502." in frame.attrs["notes"]


@pytest.mark.parametrize("name", ["runs.xls", "runs.ods"])
def test_other_kinds_of_workbook(name):
    frame = read_table(Path(__file__).with_name(name))
    assert frame.to_dict("list") == {"day": ["2026-03-01", "2026-03-02"], "T (°C)": [1.234, 20]}


def test_one_long_text_shown_in_many_cells_is_refused():
    data = edited(workbook(runs=ROWS), b"</sheetData>", b'<c t="s"><v>0</v></c>' * 20_000 + b"</sheetData>")
    with zipfile.ZipFile(saved := io.BytesIO(data), "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
    with pytest.raises(ValueError, match="too much text"):
        read_table(saved.getvalue())


@pytest.mark.parametrize("declared", [b"A1:A1", b"A1:B1048576"])
def test_a_wrongly_declared_size_does_no_harm(declared):
    data = edited(workbook(runs=ROWS), b"A1:B3", declared)
    assert read_table(data).to_dict("list") == {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(("stray", "declared"), [("XFD1048576", True), ("XFD4", False), ("ZZ50000", False)])
def test_one_far_away_cell_is_refused(stray, declared):
    data = workbook(stray, runs=ROWS)
    if not declared:
        data = edited(data, f'ref="A1:{stray}"'.encode(), b'ref="A1:B3"')
    with pytest.raises(ValueError, match="stray cells"):
        read_table(data)


def test_a_far_away_cell_in_an_ods_file_is_refused():
    stray = b'<table:table-cell table:number-columns-repeated="80"/>'
    stray += b'<table:table-cell office:value-type="float" office:value="1"/>'
    data = edited(Path(__file__).with_name("runs.ods").read_bytes(), b"1048572", b"900000")
    with pytest.raises(ValueError, match="row 900,005 and column 81"):
        read_table(edited(data, b"</table:table>", b"<table:table-row>" + stray + b"</table:table-row></table:table>"))


def test_the_unpacked_size_is_capped(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(ValueError, match="unpacks to 2 MB"):
        read_table(edited(workbook(runs=ROWS), b"<sheetData>", b"<sheetData>" + b" " * 2**21))


def test_damaged_workbooks():
    data = workbook(runs=ROWS)
    for damaged in (data[:500], edited(data, b"</sheetData>", b"</shee")):
        with pytest.raises(ValueError, match="not a readable xlsx"):
            read_table(damaged)
