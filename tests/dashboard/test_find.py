"""What `opposites-lab find` answers, and where it writes."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from oppapp.cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="named pipes, /dev/stdout and file size limits are POSIX's")
SQUARES = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(50))
COMMAND = [sys.executable, "-c", "import sys, oppapp.cli; sys.exit(oppapp.cli.main())"]


@pytest.fixture
def find(tmp_path):
    def arguments(text=SQUARES):
        (tmp_path / "in.csv").write_text(text, "utf-8")
        return ["find", str(tmp_path / "in.csv"), "--output", "y"]

    return arguments


def test_the_row_number_is_no_input(find, capsys):
    assert main(find(pd.DataFrame({"heat": (heat := np.array([3, 1, 6, 2, 5, 4, 8, 7])), "y": heat**2}).to_csv())) == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))["opposite heat"][0] == pytest.approx(56**0.5) and "numbers the rows" in err


def test_dates_are_answered_with_dates(find, capsys):
    assert main(find("day,y\n" + "".join(f"2026-03-0{day},{2 * day}\n" for day in range(1, 10)))) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table["opposite day"].tolist() == table["day"].tolist()[::-1]


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_table_keeps_its_rows_and_shows_progress_on_a_terminal(find, terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    y = np.where(np.arange(6001) % 3, np.arange(6001), np.nan)
    assert main(find(pd.DataFrame({"x": np.arange(6001), "y": y}).to_csv(index=False))) == 0
    out, err = capsys.readouterr()
    np.testing.assert_allclose(pd.read_csv(io.StringIO(out))["opposite x"], 6000 - y, atol=1e-3)
    assert ("Finding opposites" in err) == terminal


@pytest.mark.parametrize(("name", "start"), [("T °C", b"\xef\xbb\xbfT \xc2\xb0C,"), ("T", b"T,")])
def test_a_file_tells_excel_its_encoding_where_that_matters(find, name, start, tmp_path):
    assert main([*find(f"{name},y\n1,1\n2,4\n3,9\n"), "--to", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(start)


@pytest.mark.parametrize(("stream", "mode"), [("stdin", "r"), ("stdout", "a")])
def test_a_redirected_input_is_not_overwritten(find, stream, mode, tmp_path, monkeypatch, capsys):
    arguments, path = find(), tmp_path / "in.csv"
    before = path.read_bytes()
    with path.open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        assert main(["find", "-", "--output", "y", "--to", str(path)] if stream == "stdin" else arguments) == 1
    assert path.read_bytes() == before and "is the input file" in capsys.readouterr().err


@posix
def test_a_named_pipe_is_written_to(find, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert main([*find(), "--to", str(pipe)]) == 0
        assert len(reader.readlines()) == 51 and pipe.is_fifo()


@posix
def test_dev_stdout_is_written_to(find, capfd):
    print("before", flush=True)
    assert main([*find(), "--to", "/dev/stdout"]) == 0
    assert capfd.readouterr().out.startswith("before\nx,y,opposite y")


@posix
def test_a_short_write_is_an_error(find, tmp_path):
    with (tmp_path / "out.csv").open("w") as out:
        limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *COMMAND, *find()]
        done = subprocess.run(limited, stdout=out, stderr=subprocess.PIPE, env={**os.environ, "PYTHONUNBUFFERED": "1"})
    assert done.returncode == 1 and b"too large" in done.stderr
