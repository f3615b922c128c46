"""Grade a class: read each submission, grade what changed in parallel, and store it in batches."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from linlab_grader.course import Course
from linlab_grader.errors import Unreadable
from linlab_grader.files import Files, digest, list_files, overlay, replacing, write_files
from linlab_grader.gradebook import CellKey, Entry, Register, StoredGrade, open_gradebook
from linlab_grader.plan import Plan, make_plan
from linlab_grader.release import released_masters
from linlab_grader.results import GRADED, RESULT_FILE, UNREADABLE, Result
from linlab_grader.runner.sandbox import Sandbox
from linlab_grader.submission import fault, grade_submission

MAX_SUBMISSION_MB = 200
MAX_SUBMISSION_FILES = 5000
TIMESTAMP = "timestamp.txt"
BATCH = 50
_CLUTTER = ["__MACOSX", ".DS_Store", "._*", ".git", ".venv"]
_SECONDS_BETWEEN_COMMITS = 2


@dataclass(frozen=True)
class Graded:
    entry: Entry
    files: Files | None  # for autograded/; None where what is there is current


def usable_cores() -> int:
    """Those that this process may use, which on a cluster is not all that the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def plan_for(course: Course, assignment: str) -> Plan:
    return make_plan(course, assignment, released_masters(course, assignment), course.secret())


@dataclass
class ClassGrader:
    course: Course
    plan: Plan
    sandbox: Sandbox
    jobs: int = 1
    force: bool = False

    def grade(self, students: list[str], on_done: Callable[[Graded], object]) -> None:
        self.sandbox.preload(self.plan.imports())
        with open_gradebook(self.course) as gradebook:
            register = Register(gradebook, self.plan.assignment)
            batch, due = [], time.monotonic() + _SECONDS_BETWEEN_COMMITS
            for graded in self._in_parallel(_with_stored_grades(register, students)):
                on_done(graded)
                if graded.files is not None:
                    self._write_folder(graded.entry, graded.files)
                    batch.append(graded.entry)
                if len(batch) >= BATCH or time.monotonic() > due:
                    self._commit(register, batch)
                    batch, due = [], time.monotonic() + _SECONDS_BETWEEN_COMMITS
            self._commit(register, batch)

    def _in_parallel(
        self, work: Iterable[tuple[str, dict[CellKey, StoredGrade]]]
    ) -> Iterator[Graded]:
        """Only a few submissions are in memory at a time, however large the class."""
        pool = ThreadPoolExecutor(self.jobs)
        running: set[Future[Graded]] = set()
        try:
            for student, stored in work:
                if len(running) >= 2 * self.jobs:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
                running.add(pool.submit(self._grade_one, student, stored))
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _grade_one(self, student: str, stored: dict[CellKey, StoredGrade]) -> Graded:
        try:
            files = self._read(student)
            timestamp = _timestamp(files)
        except Unreadable as cause:
            return Graded(Entry(student, Result(UNREADABLE, notes=[str(cause)]), None), {})
        except OSError as error:
            return Graded(Entry(student, fault(error), None), {})
        fingerprint = digest(files, self.plan.fingerprint)
        if not self.force and (kept := self._current_result(student, fingerprint, stored)):
            return Graded(Entry(student, kept, timestamp), None)
        stamp = {TIMESTAMP: files.pop(TIMESTAMP)} if TIMESTAMP in files else {}
        result, output = grade_submission(self.plan, self.sandbox, files)
        result.fingerprint = fingerprint
        output.pop(TIMESTAMP, None)
        return Graded(Entry(student, result, timestamp), overlay(output, stamp))

    def _read(self, student: str) -> Files:
        folder = self.course.submitted(self.plan.assignment, student)
        paths = list_files(folder, [*self.course.directory.ignore, *_CLUTTER])
        size = sum(path.stat().st_size for path in paths.values())
        if size > MAX_SUBMISSION_MB * 2**20 or len(paths) > MAX_SUBMISSION_FILES:
            raise Unreadable(f"it is over {MAX_SUBMISSION_MB} MB or {MAX_SUBMISSION_FILES} files")
        return {name: path.read_bytes() for name, path in paths.items()}

    def _current_result(
        self, student: str, fingerprint: str, stored: dict[CellKey, StoredGrade]
    ) -> Result | None:
        """The last result, if nothing that it depends on has changed and the gradebook has it."""
        path = self.course.autograded(self.plan.assignment, student) / RESULT_FILE
        with suppress(OSError, ValueError, TypeError, KeyError):
            result = Result.from_json(path.read_bytes())
            scores = {(mark.notebook, mark.cell): mark.score for mark in result.marks}
            recorded = {key: grade.auto for key, grade in stored.items()}
            if result.fingerprint == fingerprint and scores == recorded:
                return result
        return None

    def _write_folder(self, entry: Entry, files: Files) -> None:
        folder = self.course.autograded(self.plan.assignment, entry.student)
        if entry.result.status != GRADED:
            shutil.rmtree(folder, ignore_errors=True)  # an older attempt must not pass for this one
            return
        with replacing(folder) as new:
            write_files(new, overlay(files, {RESULT_FILE: entry.result.to_json()}))

    def _commit(self, register: Register, batch: list[Entry]) -> None:
        if not batch:
            return
        register.record(batch)
        earlier = register.penalties([entry.student for entry in batch])
        for entry in (entry for entry in batch if entry.result.status == GRADED):
            late = entry.timestamp and register.duedate and entry.timestamp > register.duedate
            if late or earlier[entry.student]:
                self._apply_late_plugin(entry)

    def _apply_late_plugin(self, entry: Entry) -> None:
        penalties = AssignLatePenalties(config=self.course.config, log=logging.Logger("late", 100))
        about = {"assignment": self.plan.assignment, "student": entry.student}
        about["db_url"] = self.course.directory.db_url
        for master in self.plan.masters:
            penalties.preprocess(new_notebook(), {"nbgrader": about | {"notebook": master.name}})


def _with_stored_grades(
    register: Register, students: list[str]
) -> Iterator[tuple[str, dict[CellKey, StoredGrade]]]:
    for start in range(0, len(students), BATCH):
        some = students[start : start + BATCH]
        grades = register.grades(some)
        yield from ((student, grades.get(student, {})) for student in some)


def _timestamp(files: Files) -> datetime | None:
    try:
        text = files.get(TIMESTAMP, b"").decode("utf-8-sig").strip()
        return parse_utc(text) if text else None
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"{TIMESTAMP} does not hold a date and time") from error
