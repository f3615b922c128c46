"""Each `marks --to` makes a folder, which remembers who was given which answer."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linlab_grader.base.files import Files, replacing, write_files
from linlab_grader.base.stored import Damaged, read_json, write_json
from linlab_grader.course.course import Course
from linlab_grader.pages.rendering import private_folder

_FOLDER, _LEDGER = "marking", "handed-out.json"


@dataclass(frozen=True)
class Holder:
    marker: str
    round: int


def holders(course: Course, assignment: str) -> dict[str, Holder]:
    """Who was last given each answer, by its code."""
    found: dict[str, Holder] = {}
    for number, folder in sorted(_rounds(course, assignment).items()):
        with suppress(Damaged):  # those answers will be handed out again, which loses nothing
            ledger = read_json(folder / _LEDGER, dict[str, str]) or {}
            found |= {code: Holder(marker, number) for code, marker in ledger.items()}
    return found


def next_round(course: Course, assignment: str) -> int:
    return max(_rounds(course, assignment), default=0) + 1


def write_round(
    course: Course, assignment: str, number: int, files: Files, markers: dict[str, str]
) -> Path:
    """Into a new folder, so that no sheet is ever overwritten. `markers` is by code."""
    folder = private_folder(course, _FOLDER) / assignment / f"round-{number}"
    with replacing(folder) as new:
        write_files(new, files)
        write_json(new / _LEDGER, markers)
    return folder


def _rounds(course: Course, assignment: str) -> dict[int, Path]:
    folders = (course.root / _FOLDER / assignment).glob("round-*")
    numbered = ((folder.name.removeprefix("round-"), folder) for folder in folders)
    return {int(number): folder for number, folder in numbered if number.isdecimal()}
