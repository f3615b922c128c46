"""A simulated term, begun with a released linlab and finished with any version.

    python tests/stored_term.py PATH/TO/RELEASED/linlab tests/stored/format-N.tar.xz

That stores the course in mid-term, beside the marks with which the release itself finishes it. The
archive holds `course/`, the instructor's other files in `desk/`, and `marks.json`. This file uses
only documented commands and imports nothing of linlab, so that it works with every release.
"""

import csv
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import openpyxl

FIRST, SECOND = "01_linear_model", "03_direct_solution"
SETTINGS = f"""\
title = "A simulated course"
lessons = ["{FIRST}", "{SECOND}"]
timezone = "America/New_York"

[late]
percent_per_day = 10
flagged_percent = 20

[assignments.{FIRST}]
due = 2026-02-02 17:00:00
optional = ["add_bias_column"]

[assignments.{SECOND}]
due = 2026-02-16 17:00:00
extensions = {{ sim3 = 2026-02-20 }}

"""
GRADE_FILE = [
    ["Student", "ID", "SIS Login ID", "Section", "Linear model (71)", "Direct solution (73)"],
    ["    Points Possible", "", "", "", "20.00", "20.00"],
    *([f"Simulated, Student{n}", f"4000{n}", f"sim{n}", "LEC01", "", ""] for n in range(1, 7)),
]
NO_HALF = "def squared_error(y, t):\n    return (y - t) ** 2"
NO_ROOT = "def rmse(y, t):\n    return np.mean((y - t) ** 2)"


def begin(linlab, course, desk):
    """Up to mid-term: the first lesson is half marked, and the second is coming in."""
    linlab(course.parent, "init", course)
    settings = course / "course" / "course.toml"
    settings.write_text(SETTINGS + "[limits]" + settings.read_text().partition("[limits]")[2])
    shutil.rmtree(course / "release")  # most of it is lessons that this course does not teach
    linlab(course, "release")
    linlab(course, "handout", "01", "--out", desk / "week1.zip")
    linlab(course, "handout", "03", "--out", desk / "week3.ipynb")
    with (desk / "grades.csv").open("w", newline="") as file:
        csv.writer(file).writerows(GRADE_FILE)
    write_downloads(course, desk)
    linlab(course, "collect", "01", desk / "canvas.zip", "--roster", desk / "grades.csv")
    linlab(course, "collect", "03", desk / "early.zip")
    for lesson in (FIRST, SECOND):
        linlab(course, "grade", lesson)
    linlab(course, "marks", "01", "--to", "first", "second")
    return_sheet(linlab, course, FIRST, "first", 1.5)
    linlab(course, "feedback", "01", "--zip", desk / "feedback.zip")
    linlab(course, "export", "01", "--into", desk / "grades.csv", "--out", desk / "upload.csv")


def finish(linlab, course, desk):
    """The rest of the term. Gives the marks as they stand after each part of it."""
    marks = {"before grading again": exported(linlab, course, desk / "a.csv", "--partial")}
    return_sheet(linlab, course, FIRST, "second", 2)
    marks["with the second sheet"] = exported(linlab, course, desk / "b.csv", "--partial")
    linlab(course, "collect", "01", desk / "canvas-again.zip")
    linlab(course, "collect", "03", desk / "late.zip")
    for lesson in (FIRST, SECOND):
        linlab(course, "grade", lesson)
        linlab(course, "marks", lesson, "--to", "third")
        return_sheet(linlab, course, lesson, "third", 0.5)
        linlab(course, "grade", lesson, "--json", desk / f"{lesson}.json")
        marks[lesson] = scores_in(desk / f"{lesson}.json")
        linlab(course, "feedback", lesson)
        linlab(course, "report", lesson)
        upload = desk / f"{lesson}.csv"
        linlab(course, "export", lesson, "--into", desk / "grades.csv", "--out", upload)
        marks[f"{lesson} on Canvas"] = grades_in(upload, {FIRST: "(71)", SECOND: "(73)"}[lesson])
    return marks | {"at the end": exported(linlab, course, desk / "c.csv")}


def write_downloads(course, desk):
    """Each notebook starts from a handout, as a student's does."""
    with zipfile.ZipFile(desk / "week1.zip") as handout:
        week1 = handout.read(f"{FIRST}/{FIRST}.ipynb")
    week3 = (desk / "week3.ipynb").read_bytes()

    def first(words, **answers):
        return answered(week1, course, FIRST, words, answers)

    def second(student, time):
        notebook = answered(week3, course, SECOND, f"Simulated words of {student}.", {})
        folder = f"{student}/{SECOND}"
        return {f"{folder}/week3.ipynb": notebook, f"{folder}/timestamp.txt": time}

    name = "simulatedstudent{0}_{1}4000{0}_{2}_lesson.ipynb".format
    canvas = {
        name(1, "", 901): first("Squares grow."),
        name(2, "LATE_", 902): first("The squared error.", squared_error=NO_HALF),
        name(3, "", 903): first("The typing error pulls harder.", rmse=NO_ROOT),
        name(4, "LATE_", 904): first("It is the square."),
        name(5, "", 905): week1[:3000],
    }
    again = {
        name(3, "LATE_", 906): first("The typing error pulls harder."),
        name(5, "LATE_", 907): first("This time the file is whole."),
    }
    early = second("sim1", "2026-02-16 16:00:00.000000 EST")
    early |= second("sim2", "2026-02-17 23:00:00.000000 UTC")
    late = second("sim3", "2026-02-20 12:00:00 -0500") | second("sim4", "2026-02-17 09:00:00 EST")
    downloads = {"canvas": canvas, "canvas-again": again, "early": early, "late": late}
    for day, (title, entries) in enumerate(downloads.items(), 3):
        with zipfile.ZipFile(desk / f"{title}.zip", "w") as archive:
            for entry, content in entries.items():
                archive.writestr(zipfile.ZipInfo(entry, (2026, 2, day, 0, 0, 0)), content)


def answered(handout, course, lesson, words, answers):
    """The handout with the model's code, except for `answers`, and `words` as each written one."""
    source = json.loads((course / "source" / lesson / f"{lesson}.ipynb").read_bytes())
    model = {grade_id(cell): cell["source"] for cell in source["cells"]}
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            is_code = cell["cell_type"] == "code"
            cell["source"] = (model | answers)[grade_id(cell)] if is_code else words
    return json.dumps(notebook, indent=1)


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def return_sheet(linlab, course, lesson, marker, mark):
    (path,) = (course / "marking" / lesson).glob(f"round-*/{marker}.xlsx")
    book = openpyxl.load_workbook(path)
    headings, *rows = book.active.rows
    columns = [cell.value for cell in headings]
    for row in rows:
        row[columns.index("mark")].value = mark
        row[columns.index("comment")].value = f"A comment from the {marker} marker."
    book.save(path)
    linlab(course, "marks", lesson, "--read", path)


def exported(linlab, course, path, *options):
    linlab(course, "export", FIRST, SECOND, "--out", path, *options)
    columns = (FIRST, SECOND, "score", "max_score", "status")
    return {row["student"]: [row[column] for column in columns] for row in rows_of(path)}


def grades_in(path, column_id):
    rows = rows_of(path)
    (column,) = (heading for heading in rows[0] if heading.endswith(column_id))
    return {row["ID"]: row[column] for row in rows if row["ID"] and row[column]}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scores_in(path):
    return {
        student: [result["status"], result["score"], result["max_score"]]
        + [[name, each["score"], each["mistake"]] for name, each in result["exercises"].items()]
        for student, result in json.loads(path.read_bytes()).items()
    }


def store(program, out):
    def linlab(folder, *words):
        subprocess.run([program, *words], cwd=folder, check=True)

    with tempfile.TemporaryDirectory() as scratch:
        middle, end = Path(scratch, "middle"), Path(scratch, "end")
        (middle / "desk").mkdir(parents=True)
        begin(linlab, middle / "course", middle / "desk")
        shutil.copytree(middle, end)
        marks = finish(linlab, end / "course", end / "desk")
        (middle / "marks.json").write_text(json.dumps(marks, indent=1))
        with tarfile.open(out, "w:xz") as archive:
            archive.add(middle, ".")


if __name__ == "__main__":
    store(*(Path(argument).absolute() for argument in sys.argv[1:]))
