"""A lesson on logistic regression, from an empty course to the exported grades."""

import csv
import re
import shutil
import statistics
import zipfile

from linlab_grader.course.course import Course
from linlab_grader.demo.simulation import simulate_class
from tools import ROOT, SECRET

NAME = "logistic"
POINTS = {"by_soil": 1, "sigmoid": 2, "log_loss": 2, "Classifier": 3, "on_boundary": 1}
POINTS |= {"odds_ratio": 1, "plot_fit": 1, "can_rise": 1, "tray_odds": 1}
OUT_OF = sum(POINTS.values()) + 2  # the written question, which nobody marks here
CALL_SIGMOID = {"Classifier", "plot_fit"}
PARTLY_RIGHT = {"overflows": 1}
NOT_KNOWN_MISTAKES = {"right", "blank", "wrong", "crashes"}


def implied_score(work, name):
    """A wrong `sigmoid` costs only its own points, but nothing stands in for a blank one."""
    if work[name].kind != "right":
        return PARTLY_RIGHT.get(work[name].kind, 0)
    return 0 if name in CALL_SIGMOID and work["sigmoid"].kind == "blank" else POINTS[name]


def text_of(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.read_text(encoding="utf-8")).split())


def test_a_lesson_on_another_subject_goes_from_init_to_export(tmp_path, linlab, grade):
    root = tmp_path / "course"
    linlab(tmp_path, "init", root, "--empty")
    course = Course.at(root, shared_config=False)
    (course.make_state() / "secret").write_text(SECRET)
    shutil.copytree(ROOT / "benchmarks" / NAME, course.source(NAME))
    shutil.copy(ROOT / "benchmarks" / f"{NAME}.checks.py", root / "source")

    assert f"✓ {NAME}" in linlab(root, "verify", NAME)
    linlab(root, "release", NAME)
    linlab(root, "handout", NAME, "--out", "handout.zip")
    with zipfile.ZipFile(root / "handout.zip") as handout:
        packed = {path.rpartition("/")[2]: handout.read(path) for path in handout.namelist()}
    assert set(packed) == {f"{NAME}.ipynb", "simulated_seeds.csv", "linlab_kit.zip"}
    assert b"logaddexp" not in packed[f"{NAME}.ipynb"]

    students = dict(simulate_class(course, NAME, 12))
    results = grade(course, assignment=NAME)
    implied = {s: {n: implied_score(work, n) for n in POINTS} for s, work in students.items()}
    assert {s: {n: results[s]["exercises"][n]["score"] for n in POINTS} for s in results} == implied
    made = [(s, n, a.kind) for s, work in students.items() for n, a in work.items()]
    made = [(s, n, kind) for s, n, kind in made if kind not in NOT_KNOWN_MISTAKES]
    assert len({kind for _, _, kind in made}) >= 4
    assert [(s, n, results[s]["exercises"][n]["mistake"]) for s, n, _ in made] == made

    totals = {student: sum(scores.values()) for student, scores in implied.items()}
    linlab(root, "feedback", NAME)
    for student, total in totals.items():
        page = text_of(root / "feedback" / student / NAME / f"{NAME}.html")
        assert f" {total} / {OUT_OF} " in page
        assert all(f"Mistake: {kind}" in page for s, _, kind in made if s == student)

    linlab(root, "report", NAME)
    report = text_of(root / "reports" / f"{NAME}.html")
    assert f" {statistics.median(totals.values()):g} median, of {OUT_OF} " in report

    linlab(root, "export", NAME, "--out", "grades.csv", "--partial")
    rows = csv.DictReader((root / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {row["student"]: float(row["score"]) for row in rows} == totals
