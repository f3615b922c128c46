"""Invented downloads, and a course with two tiny assignments that are quick to grade."""

import csv
import io
import shutil
import zipfile

import pytest

from linlab_grader.base.files import read_files, write_files
from linlab_grader.course.course import Course
from linlab_grader.demo.simulation import fill_in
from linlab_grader.grade.grading import ClassGrader, LocalRunner, plan_for
from linlab_grader.release.release import release
from tools import notebook_of, ordinary_course, tracked


@pytest.fixture(scope="session")
def tiny_released(released, tmp_path_factory):
    """07_ridge has 8 points in two tests. 08_lasso has a test and a written answer, 1 each."""
    folder = tmp_path_factory.mktemp("tiny")
    shutil.copy(released.root / "gradebook.db", folder)  # a new one is slow to make
    answer = tracked("### BEGIN SOLUTION\nx = 2\n### END SOLUTION", "answer", solution=True)
    tests = tracked("assert x >= 1", "one", points=3), tracked("assert x == 2", "two", points=5)
    essay = tracked("Because.", "why", points=1, solution=True, markdown=True)
    ordinary_course(folder, {"ridge.ipynb": notebook_of(answer, *tests)}, "07_ridge")
    lasso = notebook_of(answer, tracked("assert x == 2", "check", points=1), essay)
    course = ordinary_course(folder, {"lasso.ipynb": lasso}, "08_lasso")
    for assignment in course.assignments():
        release(course, assignment)
    return course


class Term:
    """A copy of the tiny course, and the commands as an instructor runs them."""

    def __init__(self, released, folder, linlab, sandbox):
        self.root, self.desk = shutil.copytree(released.root, folder / "tiny"), folder
        self._linlab, self._sandbox, self._made = linlab, sandbox, 0

    @property
    def course(self):
        return Course.at(self.root, shared_config=False)

    def settings(self, text):
        (self.root / "course.toml").write_text(text)

    def notebook(self, x, assignment="07_ridge", **answers):
        """In 07_ridge, x = 2 earns 8 points, x = 1 earns 3 and x = 0 earns none."""
        (blank,) = self.course.release(assignment).glob("*.ipynb")
        return fill_in(blank.read_bytes(), {"answer": f"x = {x}", **answers})

    def file(self, content, suffix=".csv"):
        self._made += 1
        path = self.desk / f"made{self._made}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def zip(self, entries, day=10):
        with zipfile.ZipFile(path := self.file(b"", ".zip"), "w") as archive:
            for name, content in entries.items():
                info = (
                    zipfile.ZipInfo(name, (2026, 3, day, 0, 0, 0))
                    if isinstance(name, str)
                    else name
                )
                archive.writestr(info, content, zipfile.ZIP_DEFLATED, 1)
        return path

    def folder(self, entries):
        self._made += 1
        write_files(path := self.desk / f"made{self._made}", entries)
        return path

    def run(self, *words, status=0):
        return self._linlab(self.root, *words, status=status)

    def collect(self, *words, status=0):
        return self.run("collect", "07", *words, status=status)

    def grade(self, assignment="07_ridge"):
        """In the sandbox that all tests share, since the command would start another."""
        course = self.course
        plan = plan_for(course, assignment)
        grader = ClassGrader(course, plan, LocalRunner(plan, self._sandbox, 2))
        grader.grade(course.students(assignment), id)

    def export(self, *words, status=0):
        """The file's bytes. What was printed is in `said`."""
        out = self.desk / "out.csv"
        out.unlink(missing_ok=True)
        self.said = self.run("export", *words, "--out", out, status=status)
        return out.read_bytes() if out.exists() else None

    def fill(self, *words):
        """A copy of the file that follows --into, filled in place."""
        at = words.index("--into") + 1
        copy = self.file(words[at].read_bytes(), words[at].suffix)
        self.said = self.run("export", *words[:at], copy, *words[at + 1 :], "--out", copy)
        return copy.read_bytes()

    def scores(self, *words):
        """By student, from a plain export."""
        rows = csv.DictReader(io.StringIO(self.export(*words).decode("utf-8-sig")))
        return {row["student"]: row["score"] for row in rows}

    def notebooks(self):
        return {student: files.get("ridge.ipynb") for student, files in self.submitted().items()}

    def kept(self):
        return set(read_files(self.course.state / "attempts").values())

    def submitted(self, assignment="07_ridge"):
        course = self.course
        return {s: read_files(course.submitted(assignment, s)) for s in course.students(assignment)}


@pytest.fixture
def term(tiny_released, tmp_path, linlab, sandbox):
    return Term(tiny_released, tmp_path, linlab, sandbox)
