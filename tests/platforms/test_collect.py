"""Attempts, rosters and matching. All names and files are invented."""

import itertools
import os
from pathlib import Path

import pytest

from linlab_grader.records.gradebook import AssignmentRecords, open_gradebook
from linlab_grader.records.origins import read_origins

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Ridge (1)
"Quill, Ada",11,S1,aquill,A,
"Marsh, Tobin",12,S2,tmarsh,A,
"Reed, Di",13,S3,dreed,A,
"""
WORKSHEET = (
    "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)\n"
)
ADA = "Ada Quill_51_assignsubmission_file/ridge.ipynb"


@pytest.mark.parametrize(
    "name",
    [
        "quillada_11_90{n}_ridge.ipynb",
        ADA,
        "Ridge_aquill_attempt_2026-03-0{n}-21-05-44_ridge.ipynb",
        "31-58 - Ada Quill - Mar {n}, 2026 905 PM/ridge.ipynb",
        "aquill/ridge.ipynb",
    ],
)
def test_the_latest_counts_in_whatever_order_downloads_are_collected(term, name):
    downloads = {n: term.zip({name.format(n=n): b"attempt %d" % n}, day=n) for n in (1, 2, 3)}
    for n, counts in ((2, 2), (1, 2), (3, 3), (2, 3), (3, 3)):
        said = term.collect(downloads[n])
        assert list(term.notebooks().values()) == [b"attempt %d" % counts]
        assert ("has older work" in said) == (n != counts)
    assert term.kept() >= {b"attempt 1", b"attempt 2", b"attempt 3"}
    (student,) = term.notebooks()
    term.collect("--use", f"{student}=1")
    assert "1 counts" in term.collect(downloads[3], "--list")
    assert term.notebooks() == {student: b"attempt 1"}
    term.collect("--use", f"{student}=latest")
    assert term.notebooks() == {student: b"attempt 3"}


def test_a_folder_collected_again_does_not_go_back(term):
    first, second = (term.folder({ADA: content}) for content in (b"first", b"second"))
    for download in (first, second, first):
        term.collect(download)
    assert term.notebooks() == {"ada_quill": b"second"}


def test_another_assignments_download_can_be_undone(term):
    term.collect(term.zip({"q_11_901_ridge.ipynb": b"right"}))
    wrong = term.zip({"q_11_902_lasso.ipynb": b"wrong", "m_12_903_lasso.ipynb": b"wrong"})
    term.collect(wrong)
    term.collect(wrong, "--undo")
    assert term.submitted() == {"q_11": {"ridge.ipynb": b"right"}} and b"wrong" in term.kept()


def test_a_repair_by_hand_stays_until_a_new_attempt_and_is_then_kept(term):
    first = term.zip({"quillada_11_901_ridge.ipynb": b"broken"})
    term.collect(first)
    (term.course.submitted("07_ridge", "quillada_11") / "ridge.ipynb").write_bytes(b"repaired")
    term.collect(first, "--roster", term.file(CANVAS))
    assert term.notebooks() == {"quillada_11": b"repaired"}  # and the id has not changed
    term.collect(term.zip({"quillada_11_902_ridge.ipynb": b"new"}))
    assert term.notebooks() == {"quillada_11": b"new"} and b"repaired" in term.kept()


def test_an_extension_lifts_the_flag_and_an_old_download_does_not_restore_it(term):
    late = term.zip({"quillada_LATE_11_901_ridge.ipynb": b"a"}, day=1)
    extended = term.zip({"quillada_11_901_ridge.ipynb": b"a"}, day=2)
    for download, flag in ((late, True), (extended, False), (late, False)):
        term.collect(download)
        assert read_origins(term.course, "07_ridge")["quillada_11"].late == flag


def test_a_roster_keeps_serving_and_strangers_are_a_question(term):
    term.collect("--roster", term.file(CANVAS))
    entries = {"quillada_11_901_a.ipynb": b"a", "quillada_99_902_a.ipynb": b"b", "x.ipynb": b"c"}
    said = term.run("collect", "08", term.zip(entries))
    assert "99 (quillada) is not in the roster" in said and "x is not named after" in said
    assert list(term.submitted("08_lasso")) == ["aquill"]
    assert "not the id" in term.run("collect", "08", "--match", "99=dread", status=1)
    said = term.run("collect", "08", "--match", "99=dreed", "--match", "x=")
    assert term.submitted("08_lasso")["dreed"] == {"a.ipynb": b"b"} and "Not matched" not in said
    with open_gradebook(term.course) as gradebook:
        ada = gradebook.find_student("aquill")
        assert (ada.first_name, ada.last_name, ada.lms_user_id) == ("Ada", "Quill", "11")


def test_two_senders_of_one_name_are_both_a_question(term):
    entries = {f"3{n}-58 - Ada Quill - Mar 3, 2026 905 PM/ridge.ipynb": b"%d" % n for n in (1, 2)}
    said = term.collect(term.zip(entries), "--roster", term.file(CANVAS))
    assert said.count("could be aquill, but so could another") == 2 and not term.submitted()


def test_a_corrected_match_takes_the_work_back(term):
    term.collect(
        term.zip({"ada.ipynb": b"a"}), "--roster", term.file(CANVAS), "--match", "ada=dreed"
    )
    term.collect("--match", "ada=aquill")
    assert term.notebooks() == {"aquill": b"a"}


def test_marks_given_blind_follow_the_work_when_canvas_shows_names(term):
    notebook = term.notebook(2, "08_lasso", why="Since.")
    term.run("collect", "08", term.zip({"LATE_anon_b3Zt9_901_lasso.ipynb": notebook}))
    term.grade("08_lasso")
    with open_gradebook(term.course) as gradebook:
        AssignmentRecords(gradebook, "08_lasso").set_manual_marks(
            {("anon_b3Zt9", ("lasso", "why")): (0.5, "")}
        )
    named = term.zip({"quillada_LATE_11_901_lasso.ipynb": notebook})
    term.run("collect", "08", named, "--roster", term.file(CANVAS))
    assert "No submission from 2: dreed, tmarsh" in term.run("grade", "08")
    assert b"aquill,Quill,Ada,,1.5,2,final" in term.export("08")


def test_moodles_blind_marking_needs_no_names(term):
    blind = "Identifier,Status,Grade,Maximum Grade\nParticipant 51,,{},8\nParticipant 52,,,8\n"
    download = term.zip({ADA.replace("Ada Quill", "Participant"): term.notebook(1)})
    term.collect(download, "--roster", sheet := term.file(blind.format("")))
    term.grade()
    assert term.fill("07", "--into", sheet).decode() == blind.format(3)
    term.collect("--roster", term.file(f"{WORKSHEET}Participant 51,Ada Quill,aq@example.edu,,,8,-"))
    assert list(term.submitted()) == ["aq"]


def test_a_stale_worksheet_gives_a_new_attempt_no_time(term):
    term.settings('timezone = "UTC"')
    row = WORKSHEET + "Participant 51,Ada Quill,aq@example.edu,,,8,{}\n"
    sheet = term.file(row.format("2026-03-03 09:05"))
    term.collect(term.zip({ADA: b"first"}), "--roster", sheet)
    assert "is for other files" in term.collect(term.zip({ADA: b"second"}), "--roster", sheet)
    assert term.submitted() == {"aq": {"ridge.ipynb": b"second"}}
    said = term.collect("--roster", term.file(row.format("03/04/2026 21:05")), status=1)
    assert "row 2" in said and "day or the month first" in said
    term.collect("--roster", term.file(row.format("13/04/2026 21:05")))
    assert term.submitted()["aq"]["timestamp.txt"].startswith(b"2026-04-13 21:05:00")


def test_a_deadline_set_later_needs_the_times_in_a_zone(term):
    term.collect(term.zip({"Ridge_aq_attempt_2026-07-01-12-00-00_ridge.ipynb": term.notebook(2)}))
    assert list(term.submitted()["aq"]) == ["ridge.ipynb"]
    due = "[assignments.07_ridge]\ndue = 2026-03-03T12:00:00Z"
    term.settings(due)
    assert "timezone" in term.collect(status=1)
    term.settings(f'timezone = "Europe/London"\n{due}')
    term.grade()
    assert term.export("07", status=1) is None and "linlab collect" in term.said
    term.collect()
    assert term.submitted()["aq"]["timestamp.txt"] == b"2026-07-01 11:00:00.000000 UTC"


def test_only_nbgraders_own_layout_gives_a_plain_download_times(term):
    stamp = b"2026-03-03 09:00:00.000000 UTC"
    names = ["a/07_ridge/ridge.ipynb", "a/07_ridge/timestamp.txt", "a/08_lasso/lasso.ipynb"]
    term.collect(term.folder(dict.fromkeys([*names, "b/ridge.ipynb", "b/timestamp.txt"], stamp)))
    assert term.submitted() == {
        "a": {"ridge.ipynb": stamp, "timestamp.txt": stamp},
        "b": {"ridge.ipynb": stamp, "timestamp (2).txt": stamp},
    }


def test_a_time_in_an_unknown_zone_is_refused_and_not_dropped(term):
    files = {"ridge.ipynb": b"work", "timestamp.txt": b"2026-07-01 09:00:00.000000 PDT"}
    download = term.folder({f"a/07_ridge/{name}": content for name, content in files.items()})
    assert "PDT is not the course's zone" in term.collect(download, status=1)
    term.settings('timezone = "America/Los_Angeles"')
    term.collect(download)
    assert term.submitted()["a"]["timestamp.txt"] == b"2026-07-01 16:00:00.000000 UTC"


def test_bad_input_names_its_cause_and_changes_nothing(term):
    good = term.zip({"a.ipynb": os.urandom(400)})
    for words, cause in (
        ([term.file(good.read_bytes()[:200], ".zip")], "damaged"),
        ([term.desk / "absent.zip"], "There is no file"),
        ([term.zip({"notes.pdf": b""})], "no student's work"),
        ([term.root], "course's own folder"),
        ([good, "--roster", good], "Save it as CSV"),
        ([good, "--roster", term.file("a,b\n1,2\n")], "tells students apart"),
        ([good, "--roster", term.file(CANVAS[:62])], "cut short"),
        ([good, "--roster", term.file(CANVAS.replace("11", "1.1E+16"))], "rounded"),
        ([good, "--use", "a=2"], "attempts 1 to 1"),
    ):
        assert cause in term.collect(*words, status=1)
        assert not term.submitted()


def test_stopped_before_any_rename_it_loses_nothing_and_the_next_run_finishes(term, monkeypatch):
    """Every change of state is a rename, so these are all the moments that differ."""
    left = 0

    def stopping(rename):
        def stopped(*paths):
            nonlocal left
            if (left := left - 1) == 0:
                raise KeyboardInterrupt
            return rename(*paths)

        return stopped

    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, stopping(getattr(Path, name)))
    term.collect(term.zip({"q_11_900_ridge.ipynb": b"0"}))
    for step in itertools.count(1):
        (term.course.submitted("07_ridge", "q_11") / "ridge.ipynb").write_bytes(
            b"by hand %d" % step
        )
        download, left = term.zip({f"q_LATE_11_{900 + step}_ridge.ipynb": b"%d" % step}), step
        try:
            term.collect(download, status=130)
        except AssertionError:
            break
        if term.notebooks() == {"q_11": b"%d" % step}:
            assert term.export("07", status=1) is None and "did not finish" in term.said
        term.collect(download)
        assert term.notebooks() == {"q_11": b"%d" % step} and b"by hand %d" % step in term.kept()
    assert step > 7


def test_a_name_reaches_the_formgrader_with_no_markup(term):
    name = '<img src=x onerror="alert(1)"> Eve_512340_assignsubmission_file/a.ipynb'
    term.collect(term.zip({name: b"work"}))
    with open_gradebook(term.course) as gradebook:
        (eve,) = gradebook.students
        assert eve.last_name == "Eve" and not set(eve.id + eve.first_name) & set('<>"')


def test_a_newer_roster_drops_those_who_left_but_keeps_their_work(term):
    def roster(*students):
        return term.collect("--roster", term.file("\n".join(["id", *students])))

    roster(*"abcde")
    assert "No longer" not in roster("x", "y")  # another section
    term.collect(term.zip({f"{student}.ipynb": term.notebook(2) for student in "ae"}))
    said = roster(*"abc")
    assert "expected (2): d, e" in said and "No submission (4): b, c, x, y" in said
    term.grade()
    rows = term.export("07", "--zero-missing").decode().splitlines()[1:]
    assert [row[0] for row in rows] == list("abcexy")
    assert rows[3] == "e,,,,8,8,final,no longer in the roster"
    term.run("report", "07")
    assert "b, c, x, y" in (term.root / "reports" / "07_ridge.html").read_text()
    assert "No submission (5): b, c, d, x, y" in roster(*"abcd")
