"""source/ to release/: built aside, checked against what is out, and then swapped in."""

from pathlib import Path

from nbgrader import api
from nbgrader.preprocessors import SaveCells

from linlab_grader.assignment.building import Build, build
from linlab_grader.assignment.optional import require_applied
from linlab_grader.base.errors import CourseError, Unreadable
from linlab_grader.base.files import replacing, write_files
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import Notebook, read_notebook
from linlab_grader.records.gradebook import AssignmentRecords, open_gradebook


def release(course: Course, assignment: str, record: bool = True) -> None:
    """Without `record`, the gradebook is left as it is."""
    built = build(course, assignment)
    with locked(course):
        _refuse_changed_cells(course, assignment, built.masters)
        with replacing(course.release(assignment)) as folder:
            write_files(folder, built.files)
            if record:
                _register(course, assignment, built)


def released_masters(course: Course, assignment: str) -> list[Master]:
    """The notebooks as the gradebook has them. A course fresh from git has to record them first."""
    with locked(course), open_gradebook(course) as gradebook:
        if recorded := _recorded(course, gradebook, assignment):
            require_applied(course.settings.schedule(assignment).optional, recorded, assignment)
            return recorded
        built = build(course, assignment)
        _refuse_changed_cells(course, assignment, built.masters)
        _register(course, assignment, built)
        gradebook.db.expire_all()
        return _recorded(course, gradebook, assignment)


def _recorded(course: Course, gradebook: api.Gradebook, assignment: str) -> list[Master]:
    try:
        records = AssignmentRecords(gradebook, assignment)
    except api.MissingEntry:
        return []
    return [
        Master.of(name, kernelspec, cells, _layout(course, assignment, name))
        for name, kernelspec, cells in records.notebooks()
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
