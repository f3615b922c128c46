"""From each platform's download to its grade file. All names and files are invented."""

import codecs
import csv
import io
import runpy

import pytest

from linlab_grader.records.origins import read_origins
from tools import LESSON, ROOT, work

LATE_RULE = """
timezone = "America/New_York"
[late]
percent_per_day = 50
flagged_percent = 25
[assignments.07_ridge]
due = 2026-03-03 14:00:00
"""


def resaved(text, separator, encoding, ending, quoting=csv.QUOTE_MINIMAL, number=str):
    rows, out = csv.reader(io.StringIO(text)), io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([number(cell) if cell[:1].isdigit() else cell for cell in row] for row in rows)
    return out.getvalue().encode(encoding)


def german(cell):
    return cell.replace(".", ",")


SAVES = {
    "as downloaded": lambda text: text.encode(),
    "Excel, CSV UTF-8": lambda text: resaved(text, ",", "utf-8-sig", "\r\n"),
    "Excel in German": lambda text: resaved(text, ";", "cp1252", "\r\n", number=german),
    "Excel, Unicode text": lambda text: resaved(text, "\t", "utf-16", "\r\n"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + resaved(text, "\t", "utf-16-be", "\n"),
    "all quoted": lambda text: resaved(text, ",", "utf-8", "\n", csv.QUOTE_ALL),
    "quoted commas": lambda text: resaved(text, ",", "utf-8", "\r", number=german),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "sep line": lambda text: b"sep=;\r\n" + resaved(text, ";", "utf-8", "\r\n", number=german),
}


def check_every_save(term, template, before, after, skip=()):
    """Each form serves as the roster, and comes back the same but for the grades."""
    submitted = term.submitted()
    for name, save in SAVES.items():
        if name not in skip:
            file = term.file(save(template.format(*before)))
            term.collect("--roster", file)
            assert term.submitted() == submitted, name
            assert term.fill("07", "--into", file) == save(template.format(*after)), name


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Kernel ridge (88100),Ridge (88123),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Quill, Ada",40117,S900117,aquill,LEC01,9.50,{},87.50
"Marsh, Tobín",40121,S900121,tmarsh,LEC01,,{},
"Oake, Bea",40122,S900122,boake,LEC01,,EX,
"Penn, Cy",40123,S900123,cpenn,LEC01,,,
"Reed, Di",40124,S900124,dreed,LEC01,,,
"Student, Test",40999,,0f3c9a,LEC01,,,
"""


def test_canvas(term):
    term.settings(LATE_RULE)
    download = term.zip(
        {
            "quillada_40117_9930021_2_3_ridge.ipynb": term.notebook(2),
            "quillada_40117_9930022_timestamp.txt": b"2030-01-01 00:00:00 UTC",
            "marshtobín_LATE_40121_9930388_ridge-1.ipynb": term.notebook(1),
            "oakebea_40122_9930390_ridge.ipynb": term.notebook(2),
            "penncy_40123_text.html": b"<p>My dog ate it</p>",
        }
    )
    said = term.collect(download, "--roster", term.file(CANVAS.format("", "")))
    assert "No submission (1): dreed" in said and "no time (1): tmarsh" in said
    assert {student: list(files) for student, files in term.submitted().items()} == {
        "aquill": ["2_3_ridge.ipynb", "timestamp (2).txt"],
        "tmarsh": ["ridge.ipynb"],
        "boake": ["ridge.ipynb"],
        "cpenn": ["text.html"],
    }
    origins = read_origins(term.course, "07_ridge")
    assert origins["tmarsh"].feedback_name == "marshtobín_LATE_40121_9930388_feedback.ipynb"
    assert origins["aquill"].feedback_name == "quillada_40117_9930021_feedback.ipynb"
    assert "No submission from 1: dreed" in term.run("grade", "07")
    check_every_save(term, CANVAS, ["", "1.00"], ["20", "5.63"])  # 3 of 8, less a quarter, of 20
    for line in ("cpenn: unreadable", "dreed: no sub", "boake: EX", "tmarsh: flagged late"):
        assert line in term.said


MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 512340,Ada Quill,aquill@example.edu,Submitted for grading,{},20.00,Yes,\
"Tuesday, 3 March 2026, 1:05 PM",-,"Two
lines, ""quoted""\"
Participant 512341,Ada Quill,aquill2@example.edu,Submitted for grading,{},20.00,Yes,\
"Tuesday, 3 March 2026, 9:05 PM",-,
Participant 512342,Zoë Reed,zreed@example.edu,No submission,,20.00,Yes,-,-,
"""
TRANSLATED = {
    MOODLE.splitlines()[0]: "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert,Kommentar",
    "Participant ": "Teilnehmer/in",
    "Tuesday, 3 March 2026, 1:05 PM": "Dienstag, 3. März 2026, 13:05",
    "Tuesday, 3 March 2026, 9:05 PM": "Dienstag, 3. März 2026, 21:05",
}


def test_moodle(term):
    term.settings(LATE_RULE)
    download = term.zip(
        {
            "Ada Quill_512340_assignsubmission_file/ridge.ipynb": term.notebook(1),
            "Ada Quill_512341_assignsubmission_file_/work/ridge.ipynb": term.notebook(2),
            "Ada Quill_512341_assignsubmission_file_timestamp.txt": b"2020-01-01 00:00:00 UTC",
        }
    )
    translated = MOODLE
    for english, other in TRANSLATED.items():
        translated = translated.replace(english, other)
    assert "has a namesake" in term.collect(download) and not term.submitted()
    term.collect(download, "--roster", term.file(translated.format("", "")))
    assert {s: files["timestamp.txt"] for s, files in term.submitted().items()} == {
        "aquill": b"2026-03-03 18:05:00.000000 UTC",
        "aquill2": b"2026-03-04 02:05:00.000000 UTC",
    }
    term.collect("--roster", term.file(MOODLE.format("", "")))
    name = read_origins(term.course, "07_ridge")["aquill2"].feedback_name
    assert name == "Ada Quill_512341_assignsubmission_file_feedback.html"
    assert "No submission from 1: zreed" in term.run("grade", "07")
    check_every_save(term, MOODLE, ["", ""], ["7.5", "10"])
    check_every_save(term, translated, ["", ""], ["7.5", "10"])
    other = term.file(MOODLE.format("", "").replace("5123", "7777"))
    assert term.export("07", "--into", other, status=1) is None
    assert "another assignment's worksheet" in term.said


BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","HW 7: Ridge [Total Pts: 20 Score] |771204",\
"Total [Total Pts: up to 20 Score] |771200"
"Quill","Ada","a_quill","0117","{}","0.00"
"Quill","Léo","quill","0118","{}",""
"""


def test_blackboard(term):
    term.settings(LATE_RULE)
    download = term.zip(
        {
            "HW_7_a_quill_attempt_2026-03-02-21-05-44_ridge.ipynb": term.notebook(0),
            "HW_7_a_quill_attempt_2026-03-03-13-59-59_ridge.ipynb": term.notebook(1),
            "HW_7_a_quill_attempt_2026-03-03-13-59-59.txt": b"Name: Ada Quill (a_quill)\r\n",
            "HW_7_quill_attempt_2026-03-03-14-00-01_my_ridge.ipynb": term.notebook(2),
        }
    )
    assert "a_quill (2 of 2 counts)" in term.collect(download)
    assert list(term.submitted()["quill"]) == ["my_ridge.ipynb", "timestamp.txt"]
    term.grade()
    check_every_save(term, BLACKBOARD, ["Needs Grading", ""], ["7.5", "10"])


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Ridge Points Grade <Numeric MaxPoints:20 Weight:5>,\
End-of-Line Indicator
#900117,#aquill,Quill,Ada,{},#
#900118,#jmunoz,Muñoz Ruiz,José,{},#
#900119,#wli,Li,Wei,{},#
#900120,#wli2,Li,Wei,,#
"""


def test_brightspace(term):
    term.settings(LATE_RULE)
    download = term.zip(
        {
            "310442-58817 - Ada Quill - Mar 3, 2026 105 PM/ridge.ipynb": term.notebook(1),
            "310442-58817 - Ada Quill - Mar 3, 2026 1205 AM/ridge.ipynb": term.notebook(0),
            "310443-58817 - Jose Munoz Ruiz - Mar 3, 2026 905 PM - a - b.ipynb": term.notebook(2),
            "310444-58817 - Wei Li - Mar 1, 2026 1105 AM/ridge.ipynb": term.notebook(2),
            "index.html": b"<html>",
        }
    )
    said = term.collect(download, "--roster", term.file(BRIGHTSPACE.format("", "", "")))
    assert "310444 (Wei Li) could be wli or wli2" in said
    assert list(term.submitted()) == ["aquill", "jmunoz"]
    term.collect("--match", "310444=wli")
    term.grade()
    # With no number in it, a file that is separated by commas cannot show a decimal comma.
    check_every_save(term, BRIGHTSPACE, ["", "", ""], ["7.5", "10", "20"], skip=["quoted commas"])
    bare = "OrgDefinedId,Username,Ridge Points Grade,End-of-Line Indicator\n#900117,#aquill,{},#\n"
    assert term.fill("07", "--into", term.file(bare.format(""))).decode() == bare.format(3)
    again = term.zip({"310444-58999 - Wei Li - Mar 9, 2026 905 PM/lasso.ipynb": b"next week's"})
    term.run("collect", "08", again)
    assert list(term.submitted("08_lasso")) == ["wli"]


def test_plain_folders(term):
    download = term.folder(
        {
            "class/aquill/ridge.ipynb": term.notebook(2),
            "class/aquill/.ipynb_checkpoints/ridge-checkpoint.ipynb": term.notebook(0),
            "class/Tobin Marsh_ridge.ipynb": term.notebook(1),
            "class/.DS_Store": b"",
            "__MACOSX/class/._aquill": b"",
        }
    )
    roster = "id,first_name,last_name,Ridge\naquill,Ada,=1+1,{}\n"
    roster += "tmarsh,Tobin,Marsh,{}\nzreed,Zoë,Reed,\n"
    term.collect(download, "--roster", term.file(roster.format("", "")))
    term.grade()
    assert term.export("07").decode("utf-8-sig").splitlines() == [
        "student,last_name,first_name,email,score,max_score,status,notes",
        "aquill,'=1+1,Ada,,8,8,final,",
        "tmarsh,Marsh,Tobin,,3,8,final,",
        "zreed,Reed,Zoë,,,8,missing,no submission",
    ]
    check_every_save(term, roster, ["", ""], ["8", "3"])


@pytest.mark.slow
def test_a_lesson_through_the_invented_canvas_class(course, linlab, tmp_path):
    notebooks = {"right": work(), "blank": work(solved=False)}
    write_class = runpy.run_path(ROOT / "benchmarks" / "canvas_class.py")["write_canvas_class"]
    download, grades = write_class(tmp_path, LESSON, notebooks)
    grades.write_bytes(grades.read_bytes().replace(b"01 linear", b"Linear"))
    linlab(course.root, "collect", "01", download, "--roster", grades)
    linlab(course.root, "grade", "01")
    linlab(course.root, "export", "01", "--into", grades, "--out", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    # The written answer is untouched in both, which earns 0 and waits for nobody.
    assert [row["Linear model (88123)"] for row in rows] == ["20.00", "16.67", "0"]
