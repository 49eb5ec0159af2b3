import io

import numpy as np
import pandas as pd
import pytest

from oppapp.cli import main


@pytest.fixture
def data(tmp_path):
    rows = "".join(f"=r{x};{x},0;{'' if x == 4 else x * x}\n" for x in range(1, 11))
    (tmp_path / "data.csv").write_text(f"A title\n\nname;wind;Power\n{rows}")
    return str(tmp_path / "data.csv")


def test_find_keeps_every_row_and_column(data, capsys):
    assert main(["find", data, "--output", "power"]) == 0
    out, err = capsys.readouterr()
    table = pd.read_csv(io.StringIO(out))
    assert list(table)[:5] == ["name", "wind", "Power", "opposite Power", "opposite wind"] and table.name[0] == "'=r1"
    assert np.allclose(table["opposite wind"], np.sqrt(101 - table.Power), equal_nan=True) and len(table) == 10
    assert ", 1 left out" in err and table["why no answer"].dropna().to_dict() == {3: "no number for Power"}


def test_find_writes_a_file_but_not_over_its_input(data, tmp_path, capsys):
    assert main(["find", data, "--output", "Power", "--method", "FCM", "--to", str(tmp_path / "out.csv")]) == 0
    assert main(["find", data, "--output", "Power", "--to", data]) == 1
    assert len(pd.read_csv(tmp_path / "out.csv")) == 10 and "is the input file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "watts"], "'watts'"),
        (["--output", "name"], "numbers"),
        (["--output", "wind", "--scheme", "T9"], "'T9'"),
    ],
)
def test_bad_input_exits_with_1(data, options, message, capsys):
    assert main(["find", data, *options]) == 1
    out, err = capsys.readouterr()
    assert message in err and not out


@pytest.mark.parametrize(
    ("arguments", "code"), [([], 2), (["find", "a.csv"], 2), (["reproduce", "--port", "1"], 2), (["find", "--help"], 0)]
)
def test_usage(arguments, code):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == code


def test_reproduce_writes_every_series(tmp_path, capsys):
    assert main(["reproduce", "--methods", "genfis3", "--runs", "1", "--jobs", "1", "--to", str(tmp_path)]) == 0
    assert "published_type-II" in capsys.readouterr().out
    assert {path.stem for path in tmp_path.iterdir()} == {
        "table1_1000",
        "table1_100",
        "evolving",
        "guesses",
        "guesses_published",
    }


def test_reproduce_writes_its_files_though_nobody_reads_what_it_prints(tmp_path, monkeypatch):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    monkeypatch.setattr("sys.stdout", ClosedPipe())
    options = ["--methods", "genfis3", "--samples", "20", "30", "--runs", "1", "--jobs", "1", "--to", str(tmp_path)]
    assert main(["reproduce", "table1", *options]) == 0
    assert {path.stem for path in tmp_path.iterdir()} == {"table1_20", "table1_30"}
