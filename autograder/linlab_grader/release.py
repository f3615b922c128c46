"""source/ to release/: built aside by nbgrader, checked against what is out, then swapped in."""

import copy
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader import api, utils
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import SaveCells

from linlab_grader.checks import VISIBLE_SEED, record_all
from linlab_grader.course import CHECKS, Course
from linlab_grader.errors import CourseError, Unreadable
from linlab_grader.files import Files, read_files, replacing, write_files
from linlab_grader.gradebook import Register, open_gradebook
from linlab_grader.kit_archive import kit_archive
from linlab_grader.lock import locked
from linlab_grader.notebooks.master import Master, Tracked
from linlab_grader.notebooks.reading import Notebook, read_notebook
from linlab_grader.optional import make_optional, require_known
from linlab_grader.plan import exercises_of, require_agreement
from linlab_kit.visible import ARCHIVE


@dataclass(frozen=True)
class Build:
    files: Files  # what students get
    masters: list[Master]
    notebooks: dict[str, Any]  # with their hidden tests, as nbgrader records them


def release(course: Course, assignment: str) -> None:
    built = build(course, assignment)
    with locked(course):
        _refuse_changed_cells(course, assignment, built.masters)
        with replacing(course.release(assignment)) as folder:
            write_files(folder, built.files)
            _register(course, assignment, built)


def released_masters(course: Course, assignment: str) -> list[Master]:
    """The notebooks as the gradebook has them. A course fresh from git has to record them first."""
    with locked(course), open_gradebook(course) as gradebook:
        if recorded := _recorded(course, gradebook, assignment):
            return recorded
        built = build(course, assignment)
        _refuse_changed_cells(course, assignment, built.masters)
        _register(course, assignment, built)
        gradebook.db.expire_all()
        return _recorded(course, gradebook, assignment)


def build(course: Course, assignment: str) -> Build:
    """Run nbgrader's `generate_assignment` into a temporary folder, with no gradebook."""
    exercises = exercises_of(course, assignment)
    with tempfile.TemporaryDirectory() as aside:
        directory = type(course.directory)(config=course.config, root=course.directory.root)
        directory.assignment_id, directory.notebook_id = assignment, "*"
        directory.release_directory = aside
        directory.ignore = [*directory.ignore, *([CHECKS] if exercises else [])]
        optional = course.settings.schedule(assignment).optional
        notebooks = _generate(
            GenerateAssignment(coursedir=directory, config=course.config), optional
        )
        files = read_files(Path(directory.format_path(aside, ".", assignment)))
    masters = [
        Master.of(
            name,
            dict(notebook.metadata.get("kernelspec", {})),
            [Tracked.of(cell) for cell in notebook.cells if _is_tracked(cell)],
            read_notebook(files[f"{name}.ipynb"]),
        )
        for name, notebook in sorted(notebooks.items())
    ]
    graded = [n for m in masters for n, cell in m.cells.items() if cell.points is not None]
    require_known(optional, graded, assignment)
    require_agreement(record_all(exercises, VISIBLE_SEED), masters, assignment)
    if exercises:
        files[ARCHIVE] = kit_archive(assignment, exercises)
    return Build(files, masters, notebooks)


def _is_tracked(cell: Any) -> bool:
    tests = (utils.is_grade, utils.is_solution, utils.is_locked, utils.is_task)
    return any(test(cell) for test in tests)


class _Errors(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().strip()
        if message.startswith("Traceback"):
            self.lines.append(message.rpartition("\n")[2])


def _generate(converter: GenerateAssignment, optional: list[str]) -> dict[str, Any]:
    notebooks = {}

    def prepare(nb: Any, resources: Any) -> tuple[Any, Any]:
        make_optional(nb, optional)
        return nb, resources

    def keep(nb: Any, resources: Any) -> tuple[Any, Any]:
        notebooks[resources["nbgrader"]["notebook"]] = copy.deepcopy(nb)
        return nb, resources

    # nbgrader_config.py adds a step that does for nbgrader's command what this module does.
    steps = [step for step in converter.preprocessors if not getattr(step, "is_linlabs", False)]
    converter.preprocessors = [prepare, *(keep if step is SaveCells else step for step in steps)]
    converter.no_database = converter.force = True
    converter.log = logging.Logger("release")
    converter.log.addHandler(errors := _Errors())
    try:
        converter.start()
    except NbGraderException as error:
        cause = " ".join(errors.lines[:1]) or error
        raise CourseError(f"{converter.coursedir.assignment_id} does not build: {cause}") from error
    return notebooks


def _recorded(course: Course, gradebook: api.Gradebook, assignment: str) -> list[Master]:
    try:
        register = Register(gradebook, assignment)
    except api.MissingEntry:
        return []
    return [
        Master.of(name, kernelspec, cells, _layout(course, assignment, name))
        for name, kernelspec, cells in register.notebooks()
    ]


def _layout(course: Course, assignment: str, name: str) -> Notebook:
    for folder in (course.release(assignment), course.source(assignment)):
        if (path := folder / f"{name}.ipynb").is_file():
            return _read(path)
    return Notebook([])


def _read(path: Path) -> Notebook:
    try:
        return read_notebook(path.read_bytes())
    except Unreadable as cause:
        raise CourseError(f"{path} {cause}.") from cause


def _refuse_changed_cells(course: Course, assignment: str, masters: list[Master]) -> None:
    """Submissions and their marks are tied to the ids of the cells that were handed out."""
    changed: set[tuple[str, ...]] = set()
    has_submissions = bool(course.students(assignment))
    if _gradebook_exists(course):
        with open_gradebook(course) as gradebook:
            if recorded := _recorded(course, gradebook, assignment):
                has_submissions |= gradebook.find_assignment(assignment).num_submissions > 0
                changed |= _roles(recorded) ^ _roles(masters)
    if handed_out := list(course.release(assignment).glob("*.ipynb")):
        # Other notebooks may have no fixed cell ids, and then get new ones at every build.
        kept = 1 if course.checks(assignment) else 0
        old = {(p.stem, c.grade_id, *c.ids[:kept]) for p in handed_out for c in _read(p).cells}
        new = {(m.name, i, *c.ids[:kept]) for m in masters for i, c in m.released.items()}
        changed |= {key for key in old if key[1]} ^ new
    if changed and has_submissions:
        cells = ", ".join(sorted({key[1] for key in changed}))
        raise CourseError(
            f"{assignment} has submissions, so these cell ids cannot change: {cells}. "
            "Nothing was changed. Restore those cells; checks and text may still be corrected."
        )


def _roles(masters: list[Master]) -> set[tuple[str, ...]]:
    return {
        (master.name, name, repr((cell.solution, cell.task, cell.points is None)))
        for master in masters
        for name, cell in master.cells.items()
    }


def _gradebook_exists(course: Course) -> bool:
    url: str = course.directory.db_url
    return not url.startswith("sqlite:///") or Path(url.removeprefix("sqlite:///")).exists()


def _register(course: Course, assignment: str, built: Build) -> None:
    with open_gradebook(course) as gradebook:
        if _recorded(course, gradebook, assignment) == built.masters:
            return
        for old in list(gradebook.update_or_create_assignment(assignment).notebooks):
            if old.name not in built.notebooks:
                gradebook.remove_notebook(old.name, assignment)
    for name, notebook in built.notebooks.items():
        about = {"notebook": name, "assignment": assignment, "db_url": course.directory.db_url}
        SaveCells().preprocess(notebook, {"nbgrader": about})
