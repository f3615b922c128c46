"""How long each command, `check()` and each lesson take, on small and ten times larger classes."""

import shutil
import tempfile
import time
from pathlib import Path

import nbformat
from canvas_class import write_canvas_class
from measure import ENVIRONMENT, prepare_machine, timed
from nbclient import NotebookClient

from linlab_grader.course.course import Course
from linlab_grader.demo.simulation import simulate_class

LESSON = "08_ridge"
TIME_EVERY_CHECK = """
import contextlib, io, time
def timed_check(name):
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        check(globals()[name])
    return time.perf_counter() - started
print(max(map(timed_check, {names})))
"""


def seconds(folder: Path, *words: object) -> float:
    return timed(folder, ["linlab", *map(str, words)]).seconds


def lesson_times(course: Course, lesson: str) -> tuple[float, float]:
    """The solved notebook in a real kernel, with its start; and then its slowest `check`."""
    notebook = nbformat.read(course.source(lesson) / f"{lesson}.ipynb", 4)
    flags = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    names = [f["grade_id"] for f in flags if f.get("solution") and not f["grade"]]
    notebook.cells.append(nbformat.v4.new_code_cell(TIME_EVERY_CHECK.format(names=names)))
    started = time.perf_counter()
    NotebookClient(notebook, resources={"metadata": {"path": course.release(lesson)}}).execute()
    return time.perf_counter() - started, float(notebook.cells[-1].outputs[-1].text)


def one_off_commands(scratch: Path) -> Course:
    root, solved = scratch / "course", f"source/{LESSON}/{LESSON}.ipynb"
    print("| command | seconds | target |\n| --- | --- | --- |")
    for label, folder, words, target in [
        ("--help", scratch, ["--help"], "0.2"),
        ("doctor", scratch, ["doctor"], ""),
        ("demo", scratch, ["demo", "demo"], ""),
        ("init", scratch, ["init", root], ""),
        ("release, one lesson", root, ["release", LESSON], ""),
        ("handout", root, ["handout", LESSON, "--out", "lesson.zip"], ""),
        ("verify, every lesson", root, ["verify"], ""),
        ("study --copy-only", root, ["study", "--copy-only"], ""),
        ("check, one notebook", root, ["check", solved], "2"),
        ("read", root, ["read", "--no-browser"], "90"),
        ("read, with nothing changed", root, ["read", "--no-browser"], "5"),
    ]:
        command, _, remark = label.partition(",")
        name = f"`linlab {command}`" + f",{remark}" * bool(remark)
        print(f"| {name} | {seconds(folder, *words):.2f} | {target} |", flush=True)
    return Course.at(root, shared_config=False)


def class_commands(course: Course, size: int) -> dict[str, float]:
    root = shutil.copytree(course.root, course.root.with_name(f"class{size}"))
    copy = Course.at(root, shared_config=False)
    notebooks = {
        student: (copy.submitted(LESSON, student) / f"{LESSON}.ipynb").read_bytes()
        for student, _ in simulate_class(copy, LESSON, size, runaways=False)
    }
    shutil.rmtree(root / "submitted")
    download, grades = write_canvas_class(root, LESSON, notebooks)
    options = {"collect": [download, "--roster", grades], "grade": [], "marks": ["--to", "a", "b"]}
    options |= {"feedback": [], "report": [], "export": ["--out", "grades.csv", "--partial"]}
    return {name: seconds(root, name, LESSON, *words) for name, words in options.items()}


def main(scratch: Path) -> None:
    prepare_machine()
    ENVIRONMENT["XDG_CACHE_HOME"] = str(scratch / "cache")  # so that the book is built from nothing
    course = one_off_commands(scratch)
    times = {
        name: lesson_times(course, name) for name in course.assignments() if course.checks(name)
    }
    for index, (what, target) in enumerate((("lesson, top to bottom", 10), ("`check()`", 0.1))):
        worst = max(times, key=lambda name: times[name][index])
        print(f"| the slowest {what} ({worst}) | {times[worst][index]:.2f} | {target} |")
    small, large = class_commands(course, 40), class_commands(course, 400)
    print(f"\n| seconds on {LESSON} | 40 students | 400 students |\n| --- | --- | --- |")
    for name in small:
        print(f"| `linlab {name}` | {small[name]:.1f} | {large[name]:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
