"""`linlab grade` beside stock `nbgrader autograde`, on the same simulated submissions."""

import argparse
import json
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from measure import prepare_machine, timed

from linlab_grader.base.files import write_files
from linlab_grader.course.course import Course
from linlab_grader.course.template import copy_course
from linlab_grader.demo.simulation import fill_in, simulate_class
from linlab_grader.release.release import release
from linlab_kit.visible import ARCHIVE

HERE = Path(__file__).parent
ORDINARY = "ordinary"
LOGISTIC = "logistic"  # a lesson on another subject, with pandas and scikit-learn
LESSONS = ["01_linear_model", "02_vectorization", "03_direct_solution", "04_gradient_descent"]
TARGETS = {ORDINARY: 10, LOGISTIC: 25}
LESSON_TARGET = 20
CHECK_SCORES = """
    SELECT student_id, base_cell.name, auto_score FROM grade
    JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    ORDER BY 1, 2
"""


def make_class(folder: Path, assignment: str, size: int) -> Course:
    """Nobody runs away, since each such cell would cost nbgrader 30 seconds."""
    course = copy_course(folder, empty=assignment == LOGISTIC)
    if assignment in (ORDINARY, LOGISTIC):
        shutil.copytree(HERE / assignment, course.source(assignment))
    if assignment == LOGISTIC:
        shutil.copy(HERE / f"{LOGISTIC}.checks.py", course.root / "source")
    release(course, assignment)
    if assignment == ORDINARY:
        simulate_ordinary(course, size)
    else:
        for student, _ in simulate_class(course, assignment, size, runaways=False):
            shutil.copy(course.release(assignment) / ARCHIVE, course.submitted(assignment, student))
    return course


def simulate_ordinary(course: Course, size: int) -> None:
    """Wrong answers return wrong values and do not raise, so that all three figures are drawn."""
    name, rng = f"{ORDINARY}.ipynb", random.Random(0)
    cells = json.loads((course.source(ORDINARY) / name).read_bytes())["cells"]
    solved = {c["id"]: "".join(c["source"]) for c in cells if "SOLUTION" in "".join(c["source"])}
    for number in range(size):
        work = {
            id: f"# simulated student {number}\n"
            + (source if rng.random() < 0.8 else source.replace("return ", "return 2 * "))
            for id, source in solved.items()
        }
        notebook = fill_in((course.release(ORDINARY) / name).read_bytes(), work)
        write_files(course.submitted(ORDINARY, f"simulated{number:04}"), {name: notebook})


def stock_copy(course: Course, name: str) -> Path:
    folder = shutil.copytree(course.root, course.root.with_name(name))
    (folder / "nbgrader_config.py").write_text("")
    return folder


def scores(folder: Path) -> list[tuple[str, str, float]]:
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        return database.execute(CHECK_SCORES).fetchall()


def compare(scratch: Path, assignment: str, size: int) -> str:
    course = make_class(scratch / "linlab", assignment, size)
    stock, split, warm = (stock_copy(course, name) for name in ("stock", "split", "warm"))
    autograde = ["nbgrader", "autograde", assignment]
    timed(warm, [*autograde, "--student", "simulated000[12]"])
    timed(warm, ["linlab", "grade", assignment])
    ours = timed(course.root, ["linlab", "grade", assignment]).seconds
    theirs = timed(stock, autograde).seconds
    halves = ([*autograde, "--student", f"*[{digits}]"] for digits in ("02468", "13579"))
    both = timed(split, *halves).seconds
    if assignment == ORDINARY and scores(course.root) != scores(stock):
        raise SystemExit("linlab and nbgrader disagree on a score")
    target = TARGETS.get(assignment, LESSON_TARGET)
    times = f"{ours:.1f} s | {theirs:.0f} s | **{theirs / ours:.1f}x** | {target}x"
    return f"| {assignment} | {times} | {both:.0f} s | {both / ours:.1f}x |"


def scaling(scratch: Path, assignment: str, size: int) -> str:
    small, large = (
        timed(make_class(scratch / str(n), assignment, n).root, ["linlab", "grade", assignment])
        for n in (size, 10 * size)
    )
    return (
        f"{size} submissions of {assignment}: {small.seconds:.1f} s, {small.peak_mb:.0f} MB. "
        f"{10 * size}: {large.seconds:.1f} s, {large.peak_mb:.0f} MB. "
        f"That is {large.seconds / small.seconds:.1f} times as long (target: at most 11)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=[ORDINARY, *LESSONS, LOGISTIC])
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--no-scaling", action="store_true")
    args = parser.parse_args()
    prepare_machine()
    print("| assignment | linlab | nbgrader | ratio | target | nbgrader split in two | ratio |")
    print("| --- " * 7 + "|")
    for assignment in args.assignments:
        with tempfile.TemporaryDirectory() as scratch:
            print(compare(Path(scratch), assignment, args.students), flush=True)
    if not args.no_scaling:
        with tempfile.TemporaryDirectory() as scratch:
            print("\n" + scaling(Path(scratch), LESSONS[0], args.students))


if __name__ == "__main__":
    main()
