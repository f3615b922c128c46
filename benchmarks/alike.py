"""How many planted copies `linlab report` finds in a simulated class, and how long it takes.

It also times `linlab marks --to`, and opening the one marker's page in Chromium.

    python benchmarks/alike.py [SIZE...]

The class's texts are model-written: see simulated_answers.py.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup
from measure import prepare_machine, timed
from nbformat.v4 import new_code_cell
from playwright.sync_api import sync_playwright
from simulated_answers import simulated_class

from linlab_grader.course.course import Course
from linlab_grader.course.template import copy_course
from linlab_grader.demo.simulation import fill_in, simulate_class
from linlab_grader.release.release import release

LESSON, COPIES = "01_linear_model", 20
SEED = 2027  # not one of those on which the thresholds were chosen


def write_class(course: Course, size: int) -> dict[frozenset[str], str]:
    """The demo's class, with written answers and code of their own. Gives the planted pairs."""
    students = [student for student, _ in simulate_class(course, LESSON, size, runaways=False)]
    paths = [course.submitted(LESSON, student) / f"{LESSON}.ipynb" for student in students]
    works, planted = simulated_class(size, COPIES, SEED)
    for path, work in zip(paths, works, strict=True):
        document = json.loads(fill_in(path.read_bytes(), {"why_outliers": work.words}))
        document["cells"].append(new_code_cell(work.code))
        path.write_text(json.dumps(document))
    for (one, other), kind in planted.items():
        if kind == "files":
            paths[other].write_bytes(paths[one].read_bytes())
    return {frozenset(students[n] for n in pair): kind for pair, kind in planted.items()}


def seconds_to_open(page: Path) -> float:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, started = browser.new_context(offline=True).new_page(), time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("article:visible")
        return time.perf_counter() - started


def row(folder: Path, size: int) -> str:
    course = copy_course(folder)
    release(course, LESSON)
    planted = write_class(course, size)
    timed(course.root, ["linlab", "grade", LESSON])
    report = timed(course.root, ["linlab", "report", LESSON])
    page = BeautifulSoup((course.root / "reports" / f"{LESSON}.html").read_bytes(), "html.parser")
    found = {frozenset(name.text for name in f.b.select("bdi")) for f in page.select(".finding")}
    missed = Counter(kind for pair, kind in planted.items() if pair not in found)
    handing_out = timed(course.root, ["linlab", "marks", LESSON, "--to", "ana"])
    cells = [size, f"{COPIES - missed.total()} of {COPIES}", dict(missed) or "none"]
    cells += [len(found - set(planted)), f"{report.seconds:.1f} s", f"{handing_out.seconds:.1f} s"]
    cells.append(f"{seconds_to_open(folder / 'marking' / LESSON / 'round-1' / 'ana.html'):.1f} s")
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    prepare_machine()
    print("| students | copies found | missed | false pairs | `report` | `marks --to` | open |")
    print("| --- " * 7 + "|")
    for size in map(int, sys.argv[1:] or [400, 2000]):
        with tempfile.TemporaryDirectory() as scratch:
            print(row(Path(scratch), size), flush=True)
