"""`linlab check` in the terminal: one notebook in full, or the progress through a folder."""

import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from linlab_grader.assignment.results import Mark
from linlab_grader.base.errors import CourseError, Unreadable
from linlab_grader.base.terminal import console, printable
from linlab_grader.course.course import Course
from linlab_grader.grade.grading import usable_cores
from linlab_grader.learner import marking
from linlab_grader.learner.copies import course_folders
from linlab_grader.learner.marking import Checked, Original, is_right
from linlab_grader.sandbox.sandbox import Sandbox
from linlab_kit.marking.verdict import NOT_YET
from linlab_kit.messages import group_line

MAX_NOTEBOOKS = 200
_ENDINGS = (".ipynb", ".ipynb.txt", ".ipynb.json")  # a browser may add its own
_BAR = 20
_STYLES = {"✓": "green", "✗": "red"}


def check_file(course: Course, sandbox: Sandbox, path: Path) -> bool:
    try:
        original = marking.recognise(path, marking.originals(course))
    except Unreadable as cause:
        raise CourseError(f"{path} {cause}.") from cause
    if original is None:
        lessons = ", ".join(course.assignments())
        raise CourseError(
            f"{path} is none of the lessons of the course in {course.root}: {lessons}"
        )
    if not original.is_marked:
        _say(f"{original.title} has nothing to mark.")
        return True
    plan = marking.plan_of(course, original)
    sandbox.preload(plan.imports(), plan.outline.packages)
    checked = marking.check_notebook(plan, sandbox, path)
    if not checked.result.has_marks:
        raise CourseError(printable(f"{path} was not marked: {'; '.join(checked.result.notes)}"))
    _say(original.title)
    for mark in checked.result.marks:
        for line in _lines(mark, checked):
            _say(line)
    for note in checked.result.notes:
        _say(f"Note: {note}.")
    for name in marking.unknown_answers(path, original):
        _say(f"Note: {name} is not marked, since the course in {course.root} does not have it.")
    _say(f"{_total([checked])} for code.")
    return checked.passed


def _lines(mark: Mark, checked: Checked) -> Iterator[str]:
    points = f"{mark.score or 0:g} of {mark.max_score:g}" if mark.max_score else "optional"
    if mark.cell in checked.by_hand:
        state = "written" if mark.score is None else "not written yet"
        yield f"- {mark.name}: {state}. A person marks it."
    elif mark.pending:
        yield f"- {mark.name}: not marked here. {mark.message}"
    elif NOT_YET in mark.message:
        yield f"… {mark.name}: not written yet" + ("" if mark.max_score else " (optional)")
    else:
        yield f"{'✓' if is_right(mark) else '✗'} {mark.name}: {points}"
        if mark.message:
            yield f"    {mark.message}"
        if not is_right(mark) and any(group.passed for group in mark.groups):
            yield from (f"    {group_line(g.name, g.passed, g.points)}" for g in mark.groups)


def check_folder(course: Course, sandbox: Sandbox, folder: Path) -> bool:
    """Of several copies of a lesson, the best counts."""
    known = marking.originals(course)
    copies, damage = _sort(_notebooks_in(folder.resolve(), course), known)
    if not copies and not damage:
        raise CourseError(f"{folder} holds none of the lessons. `linlab study` makes your copy.")
    lessons = {lesson: copies.get(lesson, []) for lesson in known if lesson.is_marked}
    best: dict[Path, Checked] = {}
    width = max((len(lesson.title) for lesson in lessons), default=0)
    for lesson, done in _check_copies(course, sandbox, lessons):
        if not done:
            _say(f"  {lesson.title:{width}}  not in this folder")
            continue
        path = max(done, key=lambda p: (done[p].result.has_marks, done[p].result.auto_score))
        best[path] = done[path]
        _say(_progress(f"{lesson.title:{width}}", path, best[path], len(done)))
    for line in damage:
        _say(f"✗ {line}")
    unfinished = [path for path, checked in best.items() if not checked.passed]
    finished = f"{len(best) - len(unfinished)} of {len(lessons)} lessons finished"
    _say(f"{finished}, and {_total(list(best.values()))} for the code in this folder.")
    if unfinished:
        _say(f"Next: {unfinished[0]}. Check that one file to see its hints.")
    return not unfinished and not damage


def _check_copies(
    course: Course, sandbox: Sandbox, lessons: dict[Original, list[Path]]
) -> Iterator[tuple[Original, dict[Path, Checked]]]:
    """Side by side, but reported in the course's order."""
    pool, jobs = ThreadPoolExecutor(usable_cores()), {}
    try:
        for lesson in filter(lessons.get, lessons):
            plan = marking.plan_of(course, lesson)
            sandbox.preload(plan.imports(), plan.outline.packages)
            for path in lessons[lesson]:
                jobs[path] = pool.submit(marking.check_notebook, plan, sandbox, path)
        for lesson, paths in lessons.items():
            yield lesson, {path: jobs[path].result() for path in paths}
    finally:
        pool.shutdown(cancel_futures=True)


def _notebooks_in(folder: Path, course: Course) -> list[Path]:
    """Not the solutions or the class's work, if the folder happens to contain the course."""
    skipped, paths = course_folders(course), list[Path]()
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            f for f in folders if f[0] != "." and Path(parent, f).resolve() not in skipped
        )
        found = (name for name in sorted(names) if name.lower().endswith(_ENDINGS))
        paths += [Path(parent, name) for name in found if name[0] != "."]
        if len(paths) > MAX_NOTEBOOKS:
            raise CourseError(f"{folder} holds over {MAX_NOTEBOOKS} notebooks. Name a smaller one.")
    return paths


def _sort(paths: list[Path], known: list[Original]) -> tuple[dict[Original, list[Path]], list[str]]:
    copies, damage = defaultdict(list), []
    for path in paths:
        try:
            if original := marking.recognise(path, known):
                copies[original].append(path)
        except Unreadable as cause:
            damage.append(f"{path} {cause}.")
    return copies, damage


def _progress(title: str, path: Path, checked: Checked, copies: int) -> str:
    if not checked.result.has_marks:
        return f"✗ {title}  {path} was not marked: {'; '.join(checked.result.notes)}"
    score, points = _sums([checked])
    filled = int(_BAR * score / points) if points else _BAR
    row = f"{'✓' if checked.passed else '…'} {title}  {'█' * filled}{'·' * (_BAR - filled)}"
    which = f" ({path.name}, the best of {copies})" if copies > 1 else ""
    return f"{row}  {_total([checked])}{which}"


def _sums(results: list[Checked]) -> tuple[float, float]:
    marks = [mark for checked in results for mark in checked.code]
    return sum(mark.score or 0 for mark in marks), sum(mark.max_score for mark in marks)


def _total(results: list[Checked]) -> str:
    return "{:g} of {:g} points".format(*_sums(results))


def _say(line: str) -> None:
    console.print(printable(line), style=_STYLES.get(line[:1]))
