"""Writing text so that all of it arrives, or an error says that it did not."""

import os
import re
import secrets
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

_DESCRIPTOR = re.compile(r"/dev/(?:std(?:out|err)|fd/\d+)|/proc/\w+/fd/\d+")  # these may lead to an ordinary file
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_HIGH_POWER = re.compile(f"[{_SUPERSCRIPTS}]{{2,}}|[⁰⁴-⁹]")
_PLAIN = str.maketrans(f"−{_SUPERSCRIPTS}", "-0123456789")


def write_atomically(path: str | os.PathLike[str], text: str | bytes) -> None:
    """A failure leaves the old file whole. A pipe or a device is written to, not replaced."""
    try:
        if _DESCRIPTOR.fullmatch(os.path.abspath(path)) or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as stream:
                write_all(stream, text)
        else:
            _replace(Path(path).resolve(), text)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None


def _replace(target: Path, text: str | bytes) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            write_all(file, text)
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_all(stream: BinaryIO, text: str | bytes) -> None:
    """As UTF-8. An unbuffered stream may take only a part, and raises its error at the next write."""
    rest = memoryview(text.encode() if isinstance(text, str) else text)
    while rest:
        rest = rest[stream.write(rest) or 0 :]
    stream.flush()


def abandon_output() -> None:
    """Drop what standard output cannot take. Python would try it once more on leaving, and change the exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def printable(text: str) -> str:
    """With signs that Windows' code page has too, and escapes for any letter that standard output lacks.

    >>> printable("−2·x⁴")
    '-2·x^4'
    """
    text = _HIGH_POWER.sub(lambda power: "^" + power[0].translate(_PLAIN), text).replace("−", "-")
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
