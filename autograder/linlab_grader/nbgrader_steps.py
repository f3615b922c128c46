"""The steps that nbgrader_config.py puts into nbgrader's own commands and its formgrader."""

from pathlib import Path
from typing import Any
from weakref import finalize

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from linlab_grader.course import Course
from linlab_grader.errors import GraderFault
from linlab_grader.files import write_files
from linlab_grader.grading import ClassGrader, Graded, LocalRunner, plan_for
from linlab_grader.kit_archive import kit_archive
from linlab_grader.optional import make_optional
from linlab_grader.plan import exercises_of
from linlab_grader.runner.sandbox import Sandbox
from linlab_grader.settings import read_settings
from linlab_grader.standings import Standings
from linlab_kit.visible import ARCHIVE


def _course_of(converter: Any) -> Course:
    directory = converter.coursedir
    return Course(directory, converter.config, read_settings(Path(directory.root)))


class PrepareLesson(NbGraderPreprocessor):
    """For `generate_assignment`: applies course.toml, and packs the kit and the visible cases."""

    is_linlabs = True

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, assignment = _course_of(self.parent.parent), resources["nbgrader"]["assignment"]
        make_optional(nb, course.settings.schedule(assignment).optional)
        if exercises := exercises_of(course, assignment):
            write_files(course.release(assignment), {ARCHIVE: kit_archive(assignment, exercises)})
        return nb, resources


class GradeConfined(NbGraderPreprocessor):
    """Does for one student what `linlab grade` does, and hands nbgrader the graded notebook."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        converter, about = self.parent.parent, resources["nbgrader"]
        # nbgrader makes a new step for each notebook, but one converter for the whole command.
        if not hasattr(converter, "linlab_run"):
            converter.linlab_run = _Run(_course_of(converter))
            finalize(converter, converter.linlab_run.sandbox.__exit__)
        content = converter.linlab_run.graded(
            about["assignment"], about["student"], about["notebook"]
        )
        return nbformat.reads(content.decode(), as_version=4), resources


class _Run:
    def __init__(self, course: Course) -> None:
        self.course, self.sandbox = course, Sandbox(course.settings)
        self.sandbox.open(course.private_paths(), course.settings.mechanisms)
        self._grader: ClassGrader | None = None
        self._last: Graded | None = None

    def graded(self, assignment: str, student: str, notebook: str) -> bytes:
        if self._grader is None or self._grader.plan.assignment != assignment:
            plan = plan_for(self.course, assignment)
            runner = LocalRunner(plan, self.sandbox)
            self._grader = ClassGrader(self.course, plan, runner, force=True)
            self._last = None
        if self._last is None or self._last.entry.student != student:
            self._grader.grade([student], lambda graded: setattr(self, "_last", graded))
            list(Standings(self.course, self._grader.plan, [student]))  # stores the late penalty
        assert self._last and self._last.files is not None
        if not self._last.entry.result.has_marks:
            raise GraderFault("; ".join(self._last.entry.result.notes))
        return self._last.files[f"{notebook}.ipynb"]
