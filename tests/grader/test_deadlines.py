from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from linlab_grader.errors import CourseError
from linlab_grader.lateness import lateness
from linlab_grader.origins import Origin, write_origins
from linlab_grader.settings import LateRule, read_settings
from tools import LESSON, hand_in, work

# Clocks there went forward on 8 March 2026.
RULES = f"""
timezone = "America/New_York"
[late]
percent_per_day = 10
grace_minutes = 5
zero_after_days = 3
[assignments.{LESSON}]
due = 2026-03-09 17:00:00
"""
TIMES = {
    "early": "2026-03-09 20:59:00 UTC",
    "in_grace": "2026-03-09 21:05:00 UTC",
    "just_late": "2026-03-09 21:05:01 UTC",
    "second_day": "2026-03-10 17:00:01 -0400",
    "too_late": "2026-03-12 21:00:01 UTC",
}


def scores_under(rules, course, grade):
    (course.root / "course/course.toml").write_text(rules)
    return {student: result["score"] for student, result in grade(course).items()}


def test_the_rule_and_extensions_are_applied_anew_on_every_run(course, grade):
    for student, time in TIMES.items():
        hand_in(course, student, work(), **{"timestamp.txt": time.encode()})
    expected = {"early": 10, "in_grace": 10, "just_late": 9, "second_day": 8, "too_late": 0}
    assert scores_under(RULES, course, grade) == expected
    with Gradebook(course.directory.db_url) as gradebook:
        assert gradebook.find_submission(LESSON, "second_day").late_submission_penalty == 2
        gradebook.find_submission(LESSON, "just_late").extension = timedelta(hours=1)
        gradebook.db.commit()
    extended = RULES + "extensions = { too_late = 2026-03-12, nobody = 2026-03-12 }"
    assert scores_under(extended, course, grade) == expected | {"too_late": 10, "just_late": 10}
    assert "5 of them unchanged" in grade.printed and "unknown students: nobody" in grade.printed
    assert scores_under("", course, grade) == dict.fromkeys(TIMES, 10)


def test_a_late_flag_with_no_time_is_reported_and_no_time_is_invented(course, grade):
    hand_in(course, "ada", work())
    write_origins(course, LESSON, {"ada": Origin("canvas", late=True)})
    assert scores_under(RULES, course, grade) == {"ada": 10} and "gives no time" in grade.printed
    flat = RULES.replace("[late]", "[late]\nflagged_percent = 20")
    assert scores_under(flat, course, grade) == {"ada": 8}
    assert scores_under(flat + "extensions = { ada = 2026-03-12 }", course, grade) == {"ada": 10}


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2026-03-07 17:00:00", "2026-03-07 22:00:00"),
        ('"2026-03-09 17:00"', "2026-03-09 21:00:00"),
        ("2026-03-09T17:00:00+01:00", "2026-03-09 16:00:00"),
        ("2026-03-09", "2026-03-10 03:59:59.999999"),
        ("2026-11-01 01:30:00", "2026-11-01 06:30:00"),  # it comes twice, and the later one counts
    ],
)
def test_a_deadline_is_read_in_the_courses_zone(tmp_path, written, utc):
    (tmp_path / "course.toml").write_text(RULES.replace("2026-03-09 17:00:00", written))
    assert read_settings(tmp_path).schedule(LESSON).due == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('timezone = "America/New_York"', "", "has no time zone"),
        ("America/New_York", "Eastern", "is not a time zone"),
        ("2026-03-09 17:00:00", '"03/09/2026"', "is not a time"),
        ("percent_per_day = 10", "percent_per_day = 110", "from 0 to 100"),
    ],
)
def test_an_unclear_deadline_is_refused(tmp_path, old, new, cause):
    (tmp_path / "course.toml").write_text(RULES.replace(old, new))
    with pytest.raises(CourseError, match=cause):
        read_settings(tmp_path)


@given(st.lists(st.integers(-9000, 20_000), min_size=2, max_size=2), st.integers(0, 100))
def test_handing_in_later_never_costs_less(minutes, percent):
    due, rule = datetime(2026, 3, 9), LateRule(percent, 5, 7)
    first, second = (
        lateness(rule, due, due + timedelta(minutes=m), False, False) for m in sorted(minutes)
    )
    assert 0 <= first.share <= second.share <= 1
