"""It stays an nbgrader course, with the shipped nbgrader_config.py and without it."""

import shutil

from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI

from linlab_grader.files import read_files, write_files
from linlab_grader.release import release
from linlab_kit.visible import ARCHIVE
from tools import LESSON, NOTEBOOK, blank, command, hand_in, work

WRONG = work(why_outliers="Squared.", rmse="def rmse(y, t): return np.mean((y - t) ** 2)")


def totals(course):
    with Gradebook(course.directory.db_url) as gradebook:
        return {s.student_id: s.score for s in gradebook.assignment_submissions(LESSON)}


def test_nbgrader_autograde_uses_the_confined_engine(course, tmp_path):
    escape = f"open({str(tmp_path / 'escaped')!r}, 'w')"
    for student, notebook in {"ada": work(last=[escape]), "bo": WRONG, "cy": blank()}.items():
        hand_in(course, student, notebook)
    command(course.root, "nbgrader", "autograde", LESSON)
    assert totals(course) == {"ada": 10, "bo": 9, "cy": 0}
    assert not (tmp_path / "escaped").exists()
    assert not list(course.root.glob("autograded/**/checks.py"))


def test_the_formgraders_button_uses_it_too(course, grade):
    hand_in(course, "bo", WRONG, **{"timestamp.txt": b"2026-03-03 21:05:44.123456 UTC"})
    api = NbGraderAPI(course.directory, config=course.config)
    assert api.autograde(LESSON, "bo")["success"]
    assert api.get_submission(LESSON, "bo")["score"] == 9
    grade(course, "--force")
    assert api.get_autograded_students(LESSON) == {"bo"}


def test_stock_nbgrader_gives_blank_work_nothing_and_names_the_right_command(course):
    (course.root / "nbgrader_config.py").unlink()
    write_files(course.submitted(LESSON, "cy"), read_files(course.release(LESSON)))
    command(course.root, "nbgrader", "autograde", LESSON)
    assert totals(course) == {"cy": 0}
    assert "Run `linlab grade`" in (course.autograded(LESSON, "cy") / NOTEBOOK).read_text()


def test_generate_assignment_makes_the_same_release(course):
    release(course, LESSON)
    ours = read_files(course.release(LESSON))
    shutil.rmtree(course.release(LESSON))
    command(course.root, "nbgrader", "generate_assignment", LESSON)
    assert read_files(course.release(LESSON)) == ours and set(ours) == {NOTEBOOK, ARCHIVE}


def test_validate_fails_just_the_wrong_answer(course):
    (course.release(LESSON) / NOTEBOOK).write_bytes(WRONG)
    printed = command(course.release(LESSON), "nbgrader", "validate", NOTEBOOK)
    assert "VALIDATION FAILED ON 1 CELL" in printed and "check(rmse)" in printed
