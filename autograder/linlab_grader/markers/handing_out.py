"""Share the unmarked answers among markers, and remember who has which."""

import itertools
import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import Files, replacing, write_files
from linlab_grader.base.stored import Damaged, read_json, write_json
from linlab_grader.course.course import Course
from linlab_grader.markers.codes import answer_code
from linlab_grader.markers.questions import MarkingMaterial, Waiting
from linlab_grader.markers.sheets import blank_sheet
from linlab_grader.markers.teams import Team
from linlab_grader.pages.rendering import private_folder, render

_FOLDER, _LEDGER = "marking", "handed-out.json"
_NAME = re.compile(r"\w[\w .'’-]{0,49}")


def marker_names(words: list[str]) -> list[str]:
    names = [name.strip() for word in words for name in word.split(",") if name.strip()]
    if not names or not all(map(_NAME.fullmatch, names)):
        raise CourseError("Markers' names become file names: use letters, digits, - and spaces.")
    if max(Counter(name.casefold() for name in names).values()) > 1:
        raise CourseError("Two markers have the same name. Add an initial to one.")
    return names


def waiting_answers(plan: Plan, teams: list[Team], out: Container[str]) -> list[Waiting]:
    """By question, with identical answers side by side. A team's answer is there once."""
    order = [(master.name, cell) for master in plan.masters for cell in master.cells]
    waiting: list[Waiting] = []
    for team in teams:
        copies = [
            Waiting(member.student, item, answer_code(plan.assignment, member.student, item.mark))
            for member in team
            for item in member.unmarked
        ]
        # The copy that stands for the others is the one that a marker has, if any has.
        copies.sort(key=lambda copy: copy.code in out)
        waiting += {copy.item.mark.key: copy for copy in copies}.values()
    return sorted(waiting, key=lambda w: (order.index(w.item.mark.key), w.item.mark.answer, w.code))


def holders(course: Course, assignment: str) -> dict[str, str]:
    """The marker who was last given each answer, by its code."""
    found: dict[str, str] = {}
    for _, folder in sorted(_rounds(course, assignment).items()):
        with suppress(Damaged):  # those answers will be handed out again, which loses nothing
            found |= read_json(folder / _LEDGER, dict[str, str]) or {}
    return found


def hand_out(
    course: Course, plan: Plan, waiting: list[Waiting], markers: list[str], suffix: str
) -> Path:
    """Write each marker's files into a new folder, so that no sheet is ever overwritten."""
    material, files, ledger = MarkingMaterial(course, plan), Files(), dict[str, str]()
    number = max(_rounds(course, plan.assignment), default=0) + 1
    for index, marker in enumerate(markers):
        # Unbroken shares give each marker few questions, which they then mark more evenly.
        start, end = (-(-len(waiting) * part // len(markers)) for part in (index, index + 1))
        if share := waiting[start:end]:
            sheet = f"{marker}{suffix}"
            about = {"course": course.settings.title, "assignment": plan.assignment}
            files[f"{marker}.html"] = _page(
                material, share, about | {"marker": marker, "sheet": sheet}
            )
            files[sheet] = blank_sheet(share, suffix)
            ledger |= {answer.code: marker for answer in share}
    folder = private_folder(course, _FOLDER) / plan.assignment / f"round-{number}"
    with replacing(folder) as new:
        write_files(new, files)
        write_json(new / _LEDGER, ledger)
    return folder


def _page(material: MarkingMaterial, share: list[Waiting], about: dict[str, str]) -> bytes:
    answers = [material.answer(number, waiting) for number, waiting in enumerate(share, 1)]
    groups = [list(group) for _, group in itertools.groupby(answers, lambda a: a.item.mark.key)]
    questions = [(material.question(group[0].item), group) for group in groups]
    return render("marker.html", questions=questions, count=len(answers), **about)


def _rounds(course: Course, assignment: str) -> dict[int, Path]:
    folders = (course.root / _FOLDER / assignment).glob("round-*")
    numbered = ((folder.name.removeprefix("round-"), folder) for folder in folders)
    return {int(number): folder for number, folder in numbered if number.isdecimal()}
