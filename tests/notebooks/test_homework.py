import math
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import oppapp as lab
from oppapp.cli import main
from oppapp.course.answers import QUESTIONS

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def sources(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells]


def test_students_get_the_questions_and_the_key_has_the_rest(tmp_path):
    assert main(["homework", str(tmp_path / "week"), "--seed", 'Zoë "Z" \\1']) == 0
    assert sorted(path.name for path in (tmp_path / "week").iterdir()) == [path.name for path in NOTEBOOKS]
    for path in NOTEBOOKS:
        whole, key, student = (
            sources(folder / path.name) for folder in (path.parent, *sorted(tmp_path.iterdir())[::-1])
        )
        assert [new for old, new in zip(whole, key, strict=True) if old != new] == ["SEED = 'Zoë \"Z\" \\\\1'"]
        assert student[:-1] == key[: len(student) - 1] and key[len(student) - 1].startswith("## Worked answers")
        assert student[-1].startswith(("**Next:**", "That is the end")) and "\n\n" not in student[-1]
        assert sum(source.endswith(".check(...)") for source in student) == 3
    answers = pd.read_csv(tmp_path / "week-key" / "answers.csv")
    assert len(answers) == len(QUESTIONS) == 3 * len(NOTEBOOKS)
    assert all(
        lab.Exercise(f"{row.notebook}.{row.exercise}", row.seed).check(row.answer) for row in answers.itertuples()
    )


def test_nobodys_work_is_overwritten_and_no_key_is_handed_out(tmp_path, capsys):
    assert main(["course", str(tmp_path)]) == main(["course", str(tmp_path)]) == 0
    first, *_, last = (tmp_path / path.name for path in NOTEBOOKS)
    assert sources(first) == sources(NOTEBOOKS[0])
    first.unlink()
    last.write_text("my work")
    assert main(["course", str(tmp_path)]) == 1 and last.name in capsys.readouterr().err
    assert last.read_text() == "my work" and not first.exists()
    assert main(["homework", str(tmp_path / "a"), "--key", str(tmp_path / "a" / "key")]) == 1
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_class_gets_different_numbers(name):
    assert len({lab.Exercise(name, seed).numbers for seed in range(1000, 1030)}) >= 27
    assert lab.Exercise(name, " Ada").givens == lab.Exercise(name, "ada").givens
    assert lab.Exercise(name, 42).givens == lab.Exercise(name, "42").givens


def test_a_check_tells_right_from_wrong_and_keeps_the_answer():
    task = lab.Exercise("1.1", 7)
    truth = math.hypot(task.low, task.high) / math.sqrt(2)
    verdicts = [task.check(answer) for answer in (float(f"{truth:.3g}"), [[truth]], 1.02 * truth, math.nan, ...)]
    assert list(map(bool, verdicts)) == [True, True, False, False, False]
    assert not any(letter.isdigit() for verdict in verdicts for letter in verdict)
    count = lab.Exercise("5.3", 7)
    assert not count.check(count.reveal() + 1)
    with pytest.raises(ValueError, match="one number"):
        task.check([1, 2])
    with pytest.raises(ValueError, match="whole number"):
        lab.Exercise("1.1", None)
