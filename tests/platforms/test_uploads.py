"""An upload holds who, and the cells that were set. All people are simulated."""

import csv
import io
import shutil

import pytest
from openpyxl import Workbook

# Each download's entry, its grade file, and the upload. Ada earns 8 of 8, and Di hands in nothing.
PLATFORMS = {
    "canvas": (
        "quillada_11_901_ridge.ipynb",
        "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,Notes,Quiz (2),Ridge (1),Sum\n"
        ",,,,,,,Manual Posting,,\n"
        "    Points Possible,,,,,,,5,20,(read only)\n"
        '"Quill, Ada",11,S1,aquill,,A,x,4,,80\n'
        '"Reed, Di",13,S3,dreed,,A,y,3,15,70\n',
        "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,Ridge (1)\n"
        "    Points Possible,,,,,,20\n"
        '"Quill, Ada",11,S1,aquill,,A,20\n',
    ),
    "moodle": (
        "Ada Quill_51_assignsubmission_file/ridge.ipynb",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),"
        "Last modified (grade),Feedback comments\n"
        'Participant 51,Ada Quill,Submitted,,20,2026-03-03 09:05,"4 March 2026, 9:00 AM",Old\n'
        "Participant 52,Di Reed,No submission,15,20,-,-,\n",
        "Identifier,Full name,Grade,Last modified (grade)\n"
        'Participant 51,Ada Quill,20,"4 March 2026, 9:00 AM"\n',
    ),
    "moodle in German": (
        "Ada Quill_51_assignsubmission_file/ridge.ipynb",
        "ID,Name,Bewertung,Bestwertung,Abgabe,Onlinetext,Bewertet,Kommentar\n"
        "Teil 51,Ada Quill,,20,2026-03-03 09:05,R2 ist 0.95,-,Alt\n"
        "Teil 52,Di Reed,15,20,-,,-,\n",
        "ID,Name,Bewertung,Bewertet\nTeil 51,Ada Quill,20,-\n",
    ),
    "moodle's gradebook": (
        "aq.ipynb",
        "First name,Last name,Email address,Quiz: One (Real),Assignment: Ridge (Real)\n"
        "Ada,Quill,aq@example.edu,4,-\nDi,Reed,dr@example.edu,3,5\n",
        "First name,Last name,Email address,Assignment: Ridge (Real)\nAda,Quill,aq@example.edu,8\n",
    ),
    "blackboard": (
        "Ridge_aquill_poging_2026-03-03-21-05-44_ridge.ipynb",
        '"Last Name","First Name","Username","Quiz [Total Pts: 5 Score] |2",'
        '"Ridge [Total Pts: 20 Score] |1"\n'
        '"Quill","Ada","aquill","4",""\n"Reed","Di","dreed","3","15"\n',
        '"Last Name","First Name","Username","Ridge [Total Pts: 20 Score] |1"\n'
        '"Quill","Ada","aquill","20"\n',
    ),
    "brightspace": (
        "31-58 - Ada Quill - Mar 3, 2026 905 PM/ridge.ipynb",
        "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade,Ridge Points Grade,"
        "End-of-Line Indicator\n#117,#aquill,Quill,Ada,4,,#\n#118,#dreed,Reed,Di,3,5,#\n",
        "OrgDefinedId,Username,Ridge Points Grade,End-of-Line Indicator\n#117,#aquill,8,#\n",
    ),
}
TITLE, FOOTER = "Course:,STAT 201,Term:,Spring\n", "Exported 2 Jan 2027,,,\n"


def rows_in(text):
    return list(csv.reader(io.StringIO(text)))


def graded(term, platform):
    entry, grades, _ = PLATFORMS[platform]
    term.collect(term.zip({entry: term.notebook(2)}), "--roster", file := term.file(grades))
    term.grade()
    return file


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_upload_has_only_our_cells_and_a_file_filled_in_place_loses_nothing(term, platform):
    _, grades, upload = PLATFORMS[platform]
    assert term.export("07", "--into", graded(term, platform)).decode() == upload
    assert ("before any feedback" in term.said) == ("Teil" in grades or "Participant" in grades)
    titled = term.file(whole := TITLE + grades + FOOTER)
    assert term.export("07", "--into", titled).decode() == upload
    cells = [sum(rows_in(text), []) for text in (whole, term.fill("07", "--into", titled).decode())]
    assert [new for old, new in zip(*cells, strict=True) if new != old] in (["20"], ["8"])
    assert "whole file" in term.said


def test_a_grade_file_that_was_saved_as_a_workbook_gives_csv_and_is_never_rewritten(term):
    graded(term, "canvas")
    _, grades, upload = PLATFORMS["canvas"]
    sheet = (book := Workbook()).active
    for row in rows_in(TITLE + grades.replace("S1,", "@S1,")):
        sheet.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.save(path := term.desk / "grades.xlsx")
    written = term.export("07", "--into", path).decode()
    assert rows_in(written) == rows_in(upload.replace("S1,", "'@S1,"))
    before = path.read_bytes()
    assert "writes CSV" in term.run("export", "07", "--into", path, "--out", path, status=1)
    assert path.read_bytes() == before


def test_a_score_that_no_longer_holds_is_erased_even_through_an_old_grade_file(term):
    old = graded(term, "canvas")
    uploaded = term.file(term.fill("07", "--into", old))
    term.collect(term.zip({"quillada_11_902_ridge.ipynb": b"{"}))
    term.grade()
    for file in (uploaded, old, old):
        assert term.export("07", "--into", file).decode() == PLATFORMS["canvas"][2][:-3] + "\n"
        assert "emptied:\n  aquill: 20" in term.said


@pytest.mark.parametrize(
    "entry", ["q_11_901_ridge.ipynb", "q_11_901_a.zip", PLATFORMS["moodle"][0]]
)
def test_our_own_feedback_is_no_download(term, entry):
    work = term.notebook(2)
    work = term.zip({"ridge.ipynb": work}).read_bytes() if entry.endswith(".zip") else work
    term.collect(term.zip({entry: work}))
    term.grade()
    before = term.submitted()
    term.run("feedback", "07", "--zip", pages := term.desk / "pages.zip")
    shutil.unpack_archive(pages, unpacked := term.desk / "pages")
    for path in (pages, unpacked, term.root / "feedback", term.root / "autograded"):
        assert "Name the platform's download" in term.collect(path, status=1)
    assert term.submitted() == before
    term.collect(term.zip({"r_12_902_feedback.ipynb": term.notebook(1)}))
    assert "r_12" in term.submitted()
