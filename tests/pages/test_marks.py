"""Written answers out to markers, and their marks back."""

import datetime

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook
from openpyxl import load_workbook

from linlab_grader.base.files import read_files
from linlab_grader.grade.grading import plan_for
from linlab_grader.records.standings import Standings
from tools import LESSON, edited, hand_in, position, work

CELL = "why_outliers"


def saved(course):
    with Gradebook(course.directory.db_url) as book:
        where = {s: (CELL, LESSON, LESSON, s) for s in ("ada", "007", "3-4")}
        return {
            student: (book.find_grade(*at).manual_score, book.find_comment(*at).manual_comment)
            for student, at in where.items()
            if book.find_grade(*at).manual_score is not None
        }


def by_hand(course, student, score, comment):
    with Gradebook(course.directory.db_url) as book:
        book.find_grade(CELL, LESSON, LESSON, student).manual_score = score
        book.find_comment(CELL, LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


@pytest.fixture
def read(graded, linlab):
    return lambda *words, status=0: linlab(
        graded.root, "marks", "01", "--read", *words, status=status
    )


def test_each_answer_goes_to_one_marker_with_its_rubric_and_figure(graded, linlab, soup):
    assert "2 with ana, 1 with Bé" in linlab(graded.root, "marks", LESSON, "--to", "ana,Bé")
    folder = graded.root / "marking" / LESSON / "round-1"
    pages = [soup(folder / f"{marker}.html") for marker in ("ana", "Bé")]
    for page, marker in zip(pages, ("ana", "Bé"), strict=True):
        rows = list(load_workbook(folder / f"{marker}.xlsx").active.values)[1:]
        assert [h.text for h in page.select("h3:has(.quiet)")] == [
            f"Answer {r[0]} {r[1]}" for r in rows
        ]
        assert "Which loss lets" in page.text and "Rubric" in page.select_one(".rubric").text
        assert str(page).count('<img alt="A figure that the notebook drew" src="data:') == 1
    text = " ".join(page.main.text for page in pages)
    assert [text.count(word) for word in ("First:", "Second", "Third", "007")] == [1, 1, 1, 0]


def test_a_later_round_takes_only_new_answers_and_overwrites_nothing(
    graded, codes, linlab, regrade
):
    folder = graded.root / "marking" / LESSON
    first = read_files(folder / "round-1")
    assert "out already" in linlab(graded.root, "marks", LESSON, "--to", "ana")

    def carry_on(document):
        document["cells"].insert(position(document, CELL) + 1, new_markdown_cell("And more."))

    hand_in(graded, "dee", edited(work(why_outliers="New."), carry_on))
    assert "dee" in linlab(graded.root, "marks", LESSON)
    regrade(graded)
    assert "1 with ben" in linlab(graded.root, "marks", LESSON, "--to", "ben", "--csv")
    assert "And more." in (folder / "round-2" / "ben.html").read_text()
    assert "4 with ana" in linlab(graded.root, "marks", LESSON, "--to", "ana", "--again")
    assert read_files(folder / "round-1") == first


def test_a_sorted_workbook_is_saved_and_the_late_penalty_follows(graded, codes, read):
    path = graded.root / "marking" / LESSON / "round-1" / "ana.xlsx"
    sheet = (book := load_workbook(path)).active
    given = {codes["ada"]: [1.5, "R² is “fine”"], codes["007"]: ["1,0", None], codes["3-4"]: [0]}
    rows = list(sheet.values)[:0:-1]
    sheet.delete_rows(2, 3)
    for row in rows:
        sheet.append([*row[:4], *given[row[1]]])
    book.save(path)
    assert "Still to mark: none" in read(graded.root / "marking" / LESSON)
    assert saved(graded) == {"ada": (1.5, "R² is “fine”"), "007": (1, None), "3-4": (0, None)}
    with Gradebook(graded.directory.db_url) as gradebook:
        assert gradebook.find_submission(LESSON, "007").notebooks[0].late_submission_penalty == 1
    assert "Marks saved: 0. In the gradebook already: 3" in read(path)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_csv_as_spreadsheets_save_it(graded, codes, read, write_sheet, encoding, delimiter):
    comment = 'Très bien; R², "but"\nsay why'
    rows = ("", "", ""), (f" {codes['ada'].upper()} ", "1,50", comment), (codes["007"], "", "")
    read(write_sheet(*rows, encoding=encoding, delimiter=delimiter))
    assert saved(graded) == {"ada": (1.5, comment)}


def test_a_doubtful_mark_is_listed_and_the_others_are_saved(graded, codes, read, write_sheet):
    bad = ["2.5", "-1", "nan", "1/2", "01-May", "50%", "1e0", "1 5", "=1+1"]
    for mark in bad:
        sheet = write_sheet((codes["ada"], mark, ""), (codes["007"], "2", ""))
        printed = read(sheet, status=1)
        assert "row 2 (ada, why_outliers)" in printed and mark in printed
    rows = (codes["ada"], "", "Hm"), (codes["3-4"], "1", "5"), (codes["007"][1:], "1", "")
    printed = read(write_sheet(*rows), status=1)
    assert all(part in printed for part in ("but no mark", "is the mark 1.5?", "has the code"))
    assert saved(graded) == {"007": (2, None)}


def test_what_a_workbook_took_for_a_date_or_a_share_is_no_mark(graded, codes, read):
    path = graded.root / "marking" / LESSON / "round-1" / "ana.xlsx"
    sheet = (book := load_workbook(path)).active
    sheet["E2"], sheet["E3"], sheet["E4"] = datetime.date(2027, 5, 1), 0.5, True
    sheet["E3"].number_format = "0%"
    book.save(path)
    assert read(path, status=1).count("is not a plain number") == 3 and saved(graded) == {}


def test_two_markers_must_agree(graded, codes, read, write_sheet):
    one = write_sheet((codes["ada"], 1, "Thin."), (codes["007"], 1, ""), name="one.csv")
    two = write_sheet((codes["ada"], "1.0", "Why?"), (codes["007"], 2, ""), name="two.csv")
    assert "conflict: marked 1 and 2" in read(one, two, "--overwrite", status=1)
    assert saved(graded) == {"ada": (1, "Thin.\n\nWhy?")}


def test_the_gradebook_keeps_its_marks_and_comments(graded, codes, read, write_sheet):
    by_hand(graded, "ada", 2, "Mine.")
    by_hand(graded, "007", None, "A note.")
    sheet = write_sheet((codes["ada"], 1, ""), (codes["007"], 1, "Another."))
    assert "marked 1, but the gradebook has 2" in read(sheet, status=1)
    assert saved(graded) == {"ada": (2, "Mine."), "007": (1, "A note.\n\nAnother.")}
    assert "another comment" in read(write_sheet((codes["ada"], 2, "B."), name="b.csv"), status=1)
    assert "2 → 1" in read(sheet, "--overwrite")
    assert saved(graded)["ada"] == (1, "Mine.")


def test_a_mark_never_lands_on_an_answer_that_changed(
    graded, codes, read, write_sheet, regrade, linlab
):
    read(write_sheet((codes["ada"], 2, "Old.")))
    hand_in(graded, "ada", work(why_outliers="Rewritten."))
    hand_in(graded, "3-4", work(why_outliers="Third answer."))  # only its code differs
    sheet = write_sheet((codes["ada"], 1, ""), (codes["3-4"], 1, ""))
    assert read(sheet, status=1).count("changed since it was graded") == 2
    regrade(graded)
    assert "the answer has changed" in read(sheet, "--overwrite", status=1)
    assert saved(graded) == {"ada": (2, None), "3-4": (1, None)}
    linlab(graded.root, "marks", LESSON, "--to", "ben", "--csv")
    again = graded.root / "marking" / LESSON / "round-2" / "ben.csv"
    again.write_bytes(again.read_bytes().replace(b",,", b",2,New."))
    read(again)
    assert saved(graded)["ada"] == (2, "New.")
    (ada,) = Standings(graded, plan_for(graded, LESSON), ["ada"])
    assert ada.score == 12


def test_one_bad_file_saves_nothing(graded, codes, read, write_sheet, tmp_path, linlab):
    good = write_sheet((codes["ada"], 1, ""))
    files = {"a.xlsx": "not a workbook", "b.csv": "headed code", "c.ods": "Save it as .xlsx"}
    for name, advice in files.items():
        (tmp_path / name).write_text("one,two,three\n1,2,3")
        assert advice in read(good, tmp_path / name, status=1)
    assert saved(graded) == {}
    for names in (["../ana"], ["ana", "Ana"]):
        assert "name" in linlab(graded.root, "marks", LESSON, "--to", *names, status=1)
