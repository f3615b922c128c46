"""Honest notebooks run in a real Jupyter kernel and in the grader, and the two must agree.

LINLAB_NOTEBOOKS=300 runs that many, across all the lessons.
"""

import os
import re
from functools import cache

import pytest

from habits import honest_work
from jupyter_tools import run_in_jupyter
from linlab_grader.base.files import write_files
from linlab_grader.course.template import copy_course
from linlab_grader.engine.submission import grade_submission
from linlab_grader.grade.grading import plan_for
from linlab_grader.release.release import release
from linlab_kit.visible import ARCHIVE
from tools import ROOT, SECRET

LESSONS = sorted(path.name.removesuffix(".checks.py") for path in ROOT.glob("source/*.checks.py"))
SEEDS = range(int(os.environ.get("LINLAB_NOTEBOOKS", 0)))
NOTEBOOKS = [(LESSONS[seed % len(LESSONS)], seed) for seed in SEEDS] or [
    ("01_linear_model", 0),
    ("13_capstone", 12),
    ("01_linear_model", 13),
    ("05_learning_rates", 30),
]
SAID = re.compile(r"^[✓✗] `(\w+)` (?:passes|is not right yet): ([\d.]+) of.*(?=\n?(.*))", re.M)
SUMMED = re.compile(r"[✓✗] `(\w+)`: ([\d.]+) of")


@pytest.fixture(scope="module")
def lesson_of(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("all"))
    (course.make_state() / "secret").write_text(SECRET)

    @cache
    def released(lesson):
        release(course, lesson)
        return plan_for(course, lesson), (course.release(lesson) / ARCHIVE).read_bytes()

    return released


@pytest.mark.parametrize(("lesson", "seed"), NOTEBOOKS)
def test_the_ticks_and_the_marks_agree(lesson, seed, lesson_of, sandbox, tmp_path, record_property):
    plan, kit = lesson_of(lesson)
    files, habits = honest_work(lesson, seed)
    write_files(tmp_path, files | {ARCHIVE: kit})
    shown = run_in_jupyter(files[f"{lesson}.ipynb"], tmp_path)
    (summary,) = [text for text in shown if "points for code" in text]
    said = SAID.findall("\n".join(shown))
    ticks = [(name, points) for name, points, _ in said] + SUMMED.findall(summary)
    marks = {mark.name: mark for mark in grade_submission(plan, sandbox, files)[0].marks}
    for sheet in plan.sheets:
        mark = marks[sheet.name]
        if sheet.kind.is_secret:  # it shows no tick, and no habit makes its answer wrong
            assert mark.score == sheet.points, (habits, mark.message)
            continue
        seen = max((float(points) for name, points in ticks if name == sheet.name), default=0)
        # A mistake costs once, and `check` cannot know how much that gives back. It must say so.
        explained = re.search(rf"`{sheet.name}`: .*The grader|`{sheet.name}`: .*changed", summary)
        if mark.score > seen and explained and summary.startswith("At least"):
            record_property("at_least", sheet.name)
            continue
        assert mark.score == seen, (habits, mark.message, summary)
        record_property("same", sheet.name)
        words = [line.strip() for name, _, line in said if name == sheet.name]
        is_its_own_fault = not mark.score and "a mistake costs once" not in mark.message
        if words and is_its_own_fault and all("does not offer" in line for line in words):
            assert mark.message.startswith(words[0]), habits
