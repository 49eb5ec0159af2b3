"""`opposites-lab homework`: the course without its worked answers, and a separate key."""

import argparse
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from oppapp.cli.course import write_new
from oppapp.course.answers import QUESTIONS
from oppapp.course.copies import course_files
from oppapp.course.exercises import Exercise
from oppcore.files import printable
from oppcore.io.csv import for_excel, to_csv


def run(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    key = Path(options.key).expanduser().resolve() if options.key else folder.parent / f"{folder.name}-key"
    if key.is_relative_to(folder):
        raise ValueError(f"The key would be handed out with {folder}; give --key a folder outside it.")
    seed, *students = map(_as_typed, [options.seed, *options.students])
    files = {
        place / name: text
        for place, worked in ((folder, False), (key, True))
        for name, text in course_files(worked=worked, seed=seed).items()
    }
    write_new({**files, key / "answers.csv": for_excel(to_csv(_answers(students or [seed])))})
    print(printable(f"For the students: {folder}\nThe key, with answers.csv: {key}"))


def _as_typed(seed: str) -> int | str:
    """A student who types 42 in a notebook gives a number, and cannot type 007 as one."""
    return int(seed) if seed.isascii() and seed.isdecimal() and str(int(seed)) == seed else seed


def _answers(seeds: list[int | str]) -> pd.DataFrame:
    tasks = [(seed, Exercise(name, seed)) for seed in dict.fromkeys(seeds) for name in QUESTIONS]
    rows = [
        (seed, *task.name.split("."), task.numbers, float(f"{task.reveal():.5g}"))
        for seed, task in tqdm(tasks, desc="Answers", leave=False, disable=None)
    ]
    return pd.DataFrame(rows, columns=["seed", "notebook", "exercise", "numbers", "answer"])
