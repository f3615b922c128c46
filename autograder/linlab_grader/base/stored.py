"""linlab's own JSON files. Each is checked against its type when read, and written atomically."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import write_atomically

T = TypeVar("T")


class Damaged(CourseError):
    """A stored file does not hold what linlab wrote there."""


def read_json(path: Path, kind: type[T], way_back: str = "Restore it from a backup.") -> T | None:
    """None if there is no such file. `way_back` tells the user how to recover from damage."""
    try:
        return msgspec.convert(json.loads(path.read_bytes()), kind)
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise Damaged(f"{path} is damaged ({error}). {way_back}") from error


def write_json(path: Path, value: object) -> None:
    # Unlike msgspec's encoder, `json` can write the name of a file that is not valid Unicode.
    write_atomically(path, json.dumps(msgspec.to_builtins(value)).encode())
