"""`opposites-lab course`: the notebooks, from an installed package."""

import argparse
from pathlib import Path

from oppapp.course.copies import course_files
from oppcore.files import printable, write_atomically


def run(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser()
    write_new({folder / name: text for name, text in course_files(worked=True).items()})
    print(printable(f'The course is in {folder}. Open it with: jupyter lab "{folder}"'))


def write_new(files: dict[Path, str]) -> None:
    """Nothing is written if a file is there with other contents, since those may be somebody's work."""
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise ValueError(f"{path} exists and differs, so nothing was written; name another folder.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
