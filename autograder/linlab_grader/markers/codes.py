"""The code that stands for one answer in a marker's page and sheet.

It is all consonants, so that no spreadsheet takes it for a number, a date or a formula, and it
hides the student's name. Its first part names the student's cell, and its second the text in it.
An answer's second marker gets another code, and cannot tell that they are the second.
"""

import hashlib
import re

from linlab_grader.assignment.results import Mark
from linlab_grader.records.gradebook import CellKey

_LETTERS = "bcdfghjkmnpqrstv"
CODE = re.compile(rf"([{_LETTERS}]{{12}})-[{_LETTERS}]{{8}}")


def place_code(assignment: str, student: str, cell: CellKey, second: bool = False) -> str:
    letters = _letters(repr((assignment, student, *cell)))
    return letters[12:24] if second else letters[:12]


def answer_code(assignment: str, student: str, mark: Mark, second: bool = False) -> str:
    return f"{place_code(assignment, student, mark.key, second)}-{_letters(mark.answer)[:8]}"


def _letters(text: str) -> str:
    return "".join(_LETTERS[byte % 16] for byte in hashlib.sha256(text.encode()).digest())
