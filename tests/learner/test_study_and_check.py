import json
import re
import zipfile

import pytest

from linlab_grader.assignment.plan import make_plan
from linlab_grader.base.files import read_files, write_files
from linlab_grader.checks.exercise import VISIBLE_SEED
from linlab_grader.learner import marking
from tools import (
    LESSON,
    NOTEBOOK,
    blank,
    edited,
    fixed_course,
    notebook_of,
    ordinary_course,
    tracked,
    work,
)

NO_HALF = "def cost(X, t, w, b):\n    return np.mean((X @ w + b - t) ** 2)"


def forget_metadata(document):
    document["metadata"] = {}
    for cell in document["cells"]:
        cell["metadata"] = {}
        del cell["id"]


def test_study_adds_what_is_missing_and_renews_only_the_kit(short_course, linlab):
    folder = short_course.root / "study"
    assert "added: 3" in linlab(short_course.root, "study", "--copy-only")
    assert (folder / LESSON / NOTEBOOK).read_bytes() == blank()
    write_files(folder / LESSON, {NOTEBOOK: work(), "linlab_kit.zip": b"old", "notes.txt": b"mine"})
    (folder / "02_vectorization" / "02_vectorization.ipynb").unlink()
    assert "added: 1" in linlab(folder / LESSON, "study", "--copy-only")
    files = read_files(folder / LESSON)
    assert set(files) == {NOTEBOOK, "linlab_kit.zip", "notes.txt"}
    assert files[NOTEBOOK] == work() and zipfile.is_zipfile(folder / LESSON / "linlab_kit.zip")


def test_study_keeps_out_of_the_source(course, linlab):
    assert "course's own" in linlab(course.root, "study", "source", "--copy-only", status=1)


@pytest.mark.slow
def test_away_from_a_course_the_shipped_one_is_used_and_never_written(
    linlab, tmp_path, monkeypatch
):
    shipped = fixed_course(tmp_path / "shipped").root
    (shipped / "course" / "course.toml").write_text(f'lessons = ["{LESSON}"]')
    monkeypatch.setattr("linlab_grader.learner.nearest.template_folder", lambda: shipped)
    before = read_files(shipped)
    write_files(tmp_path / "home", {"source/project/unrelated.ipynb": notebook_of()})
    linlab(tmp_path / "home", "study", "--copy-only")
    (tmp_path / "home" / "study" / LESSON / NOTEBOOK).write_bytes(work())
    assert "1 of 1 lessons finished" in linlab(tmp_path / "home", "check")
    assert read_files(shipped) == before


@pytest.mark.slow
def test_a_renamed_notebook_passes_with_its_written_answer_blank(course, linlab):
    write_files(course.root, {"02_vectorization.ipynb": edited(work(), forget_metadata)})
    printed = linlab(course.root, "check", "02_vectorization.ipynb")
    assert "✓ cost: 2 of 2" in printed and "10 of 10 points" in printed
    assert "why_outliers: not written yet" in printed


def test_a_wrong_answer_gets_the_graders_hint_and_cannot_read_solutions(course, linlab, judged):
    source = str(course.source(LESSON) / NOTEBOOK)
    peek = f"def r_squared(y, t):\n    open({source!r})"
    write_files(course.root, {"mine.ipynb": work(cost=NO_HALF, r_squared=peek)})
    printed = linlab(course.root, "check", "mine.ipynb", status=1)
    (graded,) = [mark for mark in judged(work(cost=NO_HALF)).marks if mark.mistake]
    assert f"✗ cost: 0 of 2\n    {graded.message}" in printed and "6 of 10 points" in printed
    assert re.search(r"✗ r_squared: 0 of 2\n.*(PermissionError|FileNotFoundError)", printed)


@pytest.mark.slow
def test_an_exercise_that_the_course_lacks_is_named(course, linlab):
    def add(document):
        document["cells"].append(tracked("check(mean_error)", "check_mean_error", points=1))

    write_files(course.root, {"mine.ipynb": edited(work(), add)})
    assert "mean_error is not marked" in linlab(course.root, "check", "mine.ipynb")


@pytest.mark.slow
def test_an_optional_exercise_cannot_fail_the_check(course, linlab):
    toml = f'[assignments.{LESSON}]\noptional = ["cost"]'.encode()
    write_files(course.root, {"course/course.toml": toml, "mine.ipynb": work(cost=NO_HALF)})
    assert "✗ cost: optional" in linlab(course.root, "check", "mine.ipynb")


def test_the_cases_are_neither_the_visible_ones_nor_the_courses(course, plan):
    own = marking.plan_of(course, marking.Original(LESSON, course.source(LESSON) / NOTEBOOK))
    visible = make_plan(course, LESSON, plan.masters, VISIBLE_SEED)
    inputs = {repr(p.sheets[0].groups[0].cases[-1].args) for p in (own, visible, plan)}
    assert len(inputs) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (blank()[:500], "cut short"),
        (b"", "is empty"),
        (notebook_of(), "none of the lessons"),
        (blank("03_direct_solution"), "none of the lessons"),
    ],
    ids=["cut", "empty", "unrelated", "unselected"],
)
@pytest.mark.slow
def test_what_cannot_be_marked_says_why(content, cause, short_course, linlab):
    write_files(short_course.root, {"a.ipynb": content})
    assert cause in linlab(short_course.root, "check", "a.ipynb", status=1)


@pytest.mark.slow
def test_a_folder_shows_progress_through_the_selected_lessons(short_course, linlab):
    mine = {NOTEBOOK: work(cost=NO_HALF), "old/copy.IPYNB.txt": blank(), "x.ipynb": notebook_of()}
    write_files(short_course.root / "mine", mine | {".ipynb_checkpoints/a.ipynb": work()})
    printed = linlab(short_course.root, "check", ".", status=1)
    assert f"████████████████····  8 of 10 points ({NOTEBOOK}, the best of 2)" in printed
    assert "02_vectorization  not in this folder" in printed and "03_" not in printed
    write_files(short_course.root / "mine", {NOTEBOOK: work()})
    assert "1 of 2 lessons finished" in linlab(short_course.root, "check", "mine")
    write_files(short_course.root / "mine", {"x.ipynb": b'{"cells": ['})
    assert "x.ipynb is cut short" in linlab(short_course.root, "check", "mine", status=1)


@pytest.mark.slow
def test_an_ordinary_assignment_is_checked_with_the_learners_modules(linlab, tmp_path):
    answer = tracked("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "x", solution=True)
    source = notebook_of(answer, tracked("assert x == 1", "test_x", points=3))
    ordinary_course(tmp_path, {"a.ipynb": source})
    mine = json.loads(source)
    mine["cells"][0]["source"] = "from mine import x"
    files = {"course.toml": b"", "w/b.ipynb": json.dumps(mine).encode(), "w/mine.py": b"x = 1"}
    write_files(tmp_path, files)
    assert "✓ test_x: 3 of 3" in linlab(tmp_path, "check", "w/b.ipynb")
