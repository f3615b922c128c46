import csv
import json
import shutil

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from linlab_grader.course.course import Course
from linlab_grader.grade.grading import ClassGrader, LocalRunner, plan_for
from tools import LESSON, blank, hand_in, work

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
FLAGS += "--disable-component-update --disable-sync"
NO_ROOT = "def rmse(y, t): return np.mean((y - t) ** 2)"
DEADLINE = """
timezone = "UTC"
[late]
percent_per_day = 10
[assignments.01_linear_model]
due = 2027-03-01 12:00:00
"""


@pytest.fixture(scope="session")
def regrade(sandbox):
    """In the sandbox that all tests share, since the command would start another."""

    def run(course, assignment=LESSON):
        plan = plan_for(course, assignment)
        grader = ClassGrader(course, plan, LocalRunner(plan, sandbox, 2))
        grader.grade(course.students(assignment), id)

    return run


@pytest.fixture(scope="session")
def graded_once(released, regrade, tmp_path_factory):
    root = shutil.copytree(released.root, tmp_path_factory.mktemp("graded") / "course")
    (root / "course" / "course.toml").write_text(DEADLINE)
    course = Course.at(root, shared_config=False)
    late = {"timestamp.txt": b"2027-03-01 13:00:00 UTC"}
    hand_in(course, "ada", work(why_outliers=r"First: $\frac{r^2}{2}$ grows.", rmse=NO_ROOT))
    hand_in(course, "007", work(why_outliers="Second answer.", rmse=NO_ROOT), **late)
    hand_in(course, "3-4", work(why_outliers="Third answer.", last=["print('my own' * 2)"]))
    hand_in(course, "blank", blank())
    hand_in(course, "broken", b"not JSON")
    regrade(course)
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    """An invented class of five. Ada has 9 of 12 so far, 007 has 9 but is late, and 3-4 has 10."""
    return Course.at(shutil.copytree(graded_once.root, tmp_path / "graded"), shared_config=False)


@pytest.fixture
def soup():
    return lambda path: BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture
def feedback_of(soup):
    def page(course, student, assignment=LESSON, notebook=LESSON):
        return soup(course.root / "feedback" / student / assignment / f"{notebook}.html")

    return page


@pytest.fixture
def write_sheet(tmp_path):
    def write(*rows, name="sheet.csv", encoding="utf-8", delimiter=","):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([("code", "mark", "comment"), *rows])
        return tmp_path / name

    return write


@pytest.fixture
def codes(graded, linlab, soup):
    """Hands out the answers, and finds each one's code as a marker would: beside its text."""
    linlab(graded.root, "marks", LESSON, "--to", "ana")
    page = soup(graded.root / "marking" / LESSON / "round-1" / "ana.html")
    students = {"First": "ada", "Secon": "007", "Third": "3-4"}
    return {
        students[code.find_next("div").text.strip()[:5]]: code.text
        for code in page.select("h3 > .quiet")
    }


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS.split()
        )


@pytest.fixture
def edit_source():
    def edit(course, old, new, assignment=LESSON):
        path = course.source(assignment) / f"{assignment}.ipynb"
        document = json.loads(path.read_bytes())
        (cell,) = (cell for cell in document["cells"] if old in "".join(cell["source"]))
        cell["source"] = "".join(cell["source"]).replace(old, new)
        path.write_text(json.dumps(document))

    return edit
