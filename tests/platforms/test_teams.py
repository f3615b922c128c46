"""A team's one piece of work, from the download to its marks and page. All names are invented."""

import io
import zipfile

import nbformat

from linlab_grader.assignment.kit_archive import zipped
from linlab_grader.records.gradebook import AssignmentRecords, open_gradebook

CANVAS = """\
Student,ID,SIS Login ID,Section
"Quill, Ada",11,aquill,A
"Marsh, Tobin",12,tmarsh,A
"Reed, Di",13,dreed,A
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (submission)
Participant 51,Di Reed,d@example.edu,-,Blue,{},8,2026-03-09 09:05
Participant 61,Ada Quill,a@example.edu,-,red_1,{},8,2026-03-03 09:05
Participant 62,Bea Oake,b@example.edu,-,red_1,{},8,2026-03-03 09:05
"""
# Moodle numbers groups and people separately, so each of these has a stranger's number.
RED, BLUE = "red 1_51_assignsubmission_file", "Blue_61_assignsubmission_file"


def upload(term, assignment):
    said = term.run("feedback", assignment, "--zip", path := term.desk / "pages.zip")
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, said


def test_a_teams_latest_work_credits_each_member(term):
    teams = term.file("name,login_id,group_name\nAda Quill,aquill,T\n,tmarsh,T\nDi Reed,dreed,\n")
    entries = {"quillada_11_901_ridge.ipynb": b"draft", "t_12_905_ridge.ipynb": b"final"}
    assert "--teams (1): tmarsh as t" in term.collect(
        term.zip(entries), "--roster", term.file(CANVAS)
    )
    assert "not that from quillada" in term.collect("--teams", teams)
    assert term.notebooks() == {"aquill": b"final", "tmarsh": b"final"}


def test_teams_whose_names_differ_only_in_punctuation_are_not_mixed_up(term):
    teams = term.file("id,team\naquill,Team 1.1\ntmarsh,Team 11\n")
    entries = {"team11_11_901_ridge.ipynb": b"a", "team11_12_902_ridge.ipynb": b"t"}
    term.collect(term.zip(entries), "--roster", term.file(CANVAS), "--teams", teams)
    assert term.notebooks() == {"aquill": b"a", "tmarsh": b"t"}


def test_a_moodle_group_is_never_the_person_with_its_number(term):
    term.settings('timezone = "UTC"')
    term.collect(
        term.zip({f"{RED}/a.ipynb": term.notebook(2), f"{BLUE}/a.ipynb": term.notebook(1)})
    )
    term.grade()
    blank = WORKSHEET.format("", "", "")
    assert term.export("07", "--into", term.file(blank), status=1) is None
    assert "is a group" in term.said
    translated = "Kennung,Name,Adresse,Stand,Gruppe,Bewertung,Bestwertung,Abgabe\n"
    term.collect("--roster", term.file(translated + blank.partition("\n")[2] + "Summe,,,,,0,,"))
    days = {student: files["timestamp.txt"][:10] for student, files in term.submitted().items()}
    assert days == {"a": b"2026-03-03", "b": b"2026-03-03", "d": b"2026-03-09"}
    term.grade()
    assert term.fill("07", "--into", term.file(blank)).decode() == WORKSHEET.format(3, 8, 8)
    pages, _ = upload(term, "07")
    assert set(pages) == {f"{RED}_feedback.html", f"{BLUE}_feedback.html"}
    assert b"Feedback for a, b" in pages[f"{RED}_feedback.html"]


def test_a_moodle_group_that_the_worksheet_lacks_is_a_question(term):
    sheet = term.file(WORKSHEET.format("", "", "").replace("red_1", ""))
    said = term.collect(term.zip({f"{RED}/a.ipynb": b"ours"}), "--roster", sheet)
    assert "has the number of d, but another name" in said and not term.submitted()


def test_a_teams_answer_is_marked_once_for_all(term):
    def collect(*members):
        teams = term.file("id,team\n" + "".join(f"{member},Red\n" for member in members))
        term.run("collect", "08", download, "--roster", term.file(CANVAS), "--teams", teams)
        term.grade("08_lasso")

    def scores():
        return [row.split(",")[4] for row in term.export("08").decode().splitlines()[1:]]

    download = term.zip({"red_12_901_lasso.ipynb": term.notebook(2, "08_lasso", why="Since.")})
    collect("tmarsh", "aquill")
    assert "mark: 1 with ana." in term.run("marks", "08", "--to", "ana", "--csv")
    sheet = term.root / "marking" / "08_lasso" / "round-1" / "ana.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b",,", b",0.5,Thin."))
    term.run("marks", "08", "--read", sheet)
    assert scores() == ["1.5", "", "1.5"]
    collect("tmarsh", "aquill", "dreed")
    assert "same files (1): dreed\nStill to mark: none" in term.run("marks", "08")
    assert scores() == ["1.5"] * 3
    pages, _ = upload(term, "08")
    nbformat.validate(page := nbformat.reads(pages["red_12_901_feedback.ipynb"].decode(), 4))
    shown = page.cells[1].outputs[0].data["text/html"]
    assert all(part in shown for part in ("for aquill, dreed, tmarsh", "1.5 / 2", "Thin."))

    with open_gradebook(term.course) as gradebook:
        AssignmentRecords(gradebook, "08_lasso").set_manual_marks(
            {("dreed", ("lasso", "why")): (0, "")}
        )
    said = term.run("marks", "08", "--read", sheet, status=1)
    assert "why: aquill 0.5, dreed 0, tmarsh 0.5" in said and scores() == ["1.5", "1", "1.5"]
    pages, said = upload(term, "08")
    assert not pages and "its marks differ" in said


def test_a_canvas_teams_page_under_one_members_id_is_for_them_all(term):
    download = term.zip({"quillada_11_901_lasso.ipynb": term.notebook(2, "08_lasso", why="Since.")})
    teams = term.file("id,team\naquill,Red\ntmarsh,Red\n")
    term.run("collect", "08", download, "--roster", term.file(CANVAS), "--teams", teams)
    term.grade("08_lasso")
    assert b"for aquill, tmarsh" in upload(term, "08")[0]["quillada_11_901_feedback.ipynb"]
    with open_gradebook(term.course) as gradebook:
        AssignmentRecords(gradebook, "08_lasso").set_manual_marks(
            {("tmarsh", ("lasso", "why")): (0, "")}
        )
    assert not upload(term, "08")[0]


def test_canvas_feedback_opens_as_the_kind_of_file_that_was_handed_in(term):
    work = zipped({"ridge.ipynb": term.notebook(1)})
    term.collect(
        term.zip({"q_11_901_work.zip": work, "q_11_902_notes.pdf": b"", "m_12_903_a.pdf": b""})
    )
    term.grade()
    pages, _ = upload(term, "07")
    assert b"3 / 8" in zipfile.ZipFile(io.BytesIO(pages["q_11_901_feedback.zip"])).read(
        "feedback.html"
    )
    assert b"could not be read" in pages["m_12_903_feedback.html"]


def test_a_canvas_team_whose_name_ends_in_a_number(term):
    teams = term.file("id,team\naquill,Team 1\ntmarsh,Team 1\n")
    entries = {"team_1_11_901_p.ipynb": term.notebook(2), "reeddi_13_902_12_903_p.ipynb": b"d"}
    term.collect(term.zip(entries), "--roster", term.file(CANVAS), "--teams", teams)
    ours = {"p.ipynb": term.notebook(2)}
    assert term.submitted() == {"aquill": ours, "tmarsh": ours, "dreed": {"12_903_p.ipynb": b"d"}}
    term.grade()
    assert "team_1_11_901_feedback.ipynb" in upload(term, "07")[0]


def test_moodles_default_group_has_no_number(term):
    entries = {"Default group_assignsubmission_file": 2, BLUE: 1}
    sheet = WORKSHEET.replace("red_1", "Default group")
    download = term.zip({f"{folder}/a.ipynb": term.notebook(x) for folder, x in entries.items()})
    term.collect(download, "--roster", blank := term.file(sheet.format("", "", "")))
    term.grade()
    assert term.fill("07", "--into", blank).decode() == sheet.format(3, 8, 8)
    pages, said = upload(term, "07")
    assert list(pages) == [f"{BLUE}_feedback.html"] and "Not in the zip:\n  a:" in said
