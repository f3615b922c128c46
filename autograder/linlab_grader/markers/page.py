"""A marker's page, and the file that it saves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import digest
from linlab_grader.base.stored import read_json
from linlab_grader.course.course import Course
from linlab_grader.markers.questions import AnswerView, Waiting, WrittenQuestion
from linlab_grader.markers.sheets import PageMark, SheetRow
from linlab_grader.notebooks.rubric import Criterion
from linlab_grader.pages.rendering import render_with_script

MAX_SAVED_MB = 50
_SIGNATURE = "linlab_marks"  # the first key in a saved file


@dataclass(frozen=True)
class Stop:
    """One screen of a marker's page: an answer, and all who gave it."""

    question: WrittenQuestion
    view: AnswerView
    answers: list[Waiting]


@dataclass(frozen=True)
class _SavedAnswer:
    number: int
    question: str
    codes: list[str]
    earned: list[Annotated[int, Meta(ge=0)]] | None  # None where the rubric was not used
    mark: str  # as typed, in place of the items' sum
    comment: str
    time: int


@dataclass(frozen=True)
class _SavedPage:
    linlab_marks: Literal[1]
    marker: str
    round: int
    rubrics: dict[str, list[Criterion]]  # by question
    answers: list[_SavedAnswer]


def marker_page(
    course: Course, assignment: str, round: int, marker: str, sheet: str, share: list[Stop]
) -> bytes:
    numbered = list(enumerate(share, 1))
    groups = [list(group) for _, group in groupby(numbered, lambda pair: pair[1].question.key)]
    questions = [(group[0][1].question, group) for group in groups]
    data = {
        "marker": marker,
        "round": round,
        "file": f"{assignment}-round-{round}-{marker}.json",
        "rubrics": {q.label: msgspec.to_builtins(q.rubric.criteria) for q, _ in questions},
        "answers": [
            {
                "question": stop.question.label,
                "most": stop.question.points,
                "codes": [answer.code for answer in stop.answers],
            }
            for stop in share
        ],
    }
    # Most students draw the same figure, so each one that differs is in the page once.
    evidence = {html: n for n, html in enumerate(dict.fromkeys(s.view.evidence for s in share))}
    return render_with_script(
        "marker.html",
        "marker.js",
        course=course.settings.title,
        assignment=assignment,
        sheet=sheet,
        questions=questions,
        evidence=evidence,
        data=data | {"page": digest({}, repr(data))[:16]},
    )


def is_saved_page(path: Path) -> bool:
    """Whatever a mail program has renamed it to, or an editor has reordered in it."""
    with path.open("rb") as file:
        start = file.read(MAX_SAVED_MB * 2**20 if path.suffix.lower() == ".json" else 100)
    return _SIGNATURE.encode() in start.replace(b"\0", b"")  # UTF-16 has NULs


def read_saved_page(path: Path) -> Iterator[SheetRow]:
    if path.stat().st_size > MAX_SAVED_MB * 2**20:
        raise CourseError(f"{path} is over {MAX_SAVED_MB} MB, which no marker's page saves.")
    if not (
        saved := read_json(path, _SavedPage, "Ask the marker to save it again from their page.")
    ):
        raise CourseError(f"{path} has gone.")
    for answer in saved.answers:
        where, seen = f"{path}, answer {answer.number}", saved.rubrics.get(answer.question, [])
        earned = None if answer.earned is None else sorted(set(answer.earned))
        sound = {place for place, item in enumerate(seen) if math.isfinite(item.points)}
        is_sound = earned is None or (sound and sound.issuperset(earned))
        problem = "" if is_sound else "it ticks an item that the rubric lacks"
        page = PageMark(saved.marker, saved.round, answer.time, seen, earned)
        mark, comment = (
            answer.mark.strip(),
            answer.comment.strip().encode(errors="replace").decode(),
        )
        yield from (SheetRow(where, code, mark, comment, problem, page) for code in answer.codes)
