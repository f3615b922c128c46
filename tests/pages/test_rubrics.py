"""Rubric items as data: read from a lesson, ticked, changed afterwards, and overruled."""

import json
import shutil

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4
from nbgrader.api import Gradebook

from linlab_grader.grade.grading import plan_for
from linlab_grader.notebooks.reading import read_notebook
from linlab_grader.notebooks.rubric import Criterion, earlier_places, read_rubric
from linlab_grader.pages.comments import comment_html
from linlab_grader.records.standings import Standings
from tools import LESSON, ROOT, hand_in, notebook_of, ordinary_course, tracked, work

CELL, SECOND_ITEM = "why_outliers", "- 1 point: gives a situation"
TEXTS = ["names the loss", "gives a clinic's example", "reads 12 digits off the figure", "is brief"]


@pytest.fixture
def ticked(graded, codes, soup, tmp_path):
    """Writes the file that a page would save. test_markers_page.py has a real page write it."""

    def write(time=1, comment="", number=1, marker="ana", **earned):
        page = soup(graded.root / "marking" / LESSON / f"round-{number}" / f"{marker}.html")
        data = json.loads(page.select_one("#data").text)
        answers = [
            {"number": 1, "question": CELL, "codes": [codes[name.lstrip("_")]], "earned": items}
            | {"mark": "", "comment": comment, "time": time}
            for name, items in earned.items()
        ]
        path = tmp_path / f"{marker} ({time}).json"
        path.write_text(json.dumps({"linlab_marks": 1} | data | {"answers": answers}))
        return path

    return write


@pytest.fixture
def marks(graded, linlab):
    return lambda *words, status=0: linlab(graded.root, "marks", LESSON, *words, status=status)


def item_of(course, student, assignment=LESSON, cell=CELL):
    (standing,) = Standings(course, plan_for(course, assignment), [student])
    return next(item for item in standing.items if item.mark.cell == cell)


def in_the_gradebook(course, student, new=None):
    with Gradebook(course.directory.db_url) as book:
        grade = book.find_grade(CELL, LESSON, LESSON, student)
        if new is not None:
            grade.manual_score = new
            book.db.commit()
        return grade.manual_score


def test_every_lessons_items_add_up_to_its_questions_points():
    checked = 0
    for path in (ROOT / "source").glob("*/*.ipynb"):
        pairs = zip(
            read_notebook(path.read_bytes()).cells,
            json.loads(path.read_bytes())["cells"],
            strict=True,
        )
        for cell, raw in (pair for pair in pairs if "**Rubric.**" in pair[0].source):
            rubric = read_rubric(cell.source)
            assert sum(c.points for c in rubric.criteria) == raw["metadata"]["nbgrader"]["points"]
            assert "point:" not in rubric.model + rubric.guidance
            checked += 1
    assert checked >= 18


@given(
    st.lists(st.tuples(st.integers(-8, 12), st.sampled_from(TEXTS)), min_size=1, max_size=5),
    st.sampled_from(["- ", "* ", "1. "]),
    st.sampled_from([" ", "\n  ", "\n"]),
    st.sampled_from(["\n", "\n\n"]),
    st.booleans(),
)
def test_a_list_is_read_however_it_is_laid_out(items, bullet, wrap, gap, is_code):
    lines = [f"{bullet}{n / 4:g} points: {text.replace(' ', wrap, 1)}" for n, text in items]
    source = f"Model.\n\n**Rubric.** Be kind.\n\n{gap.join(lines)}\n\nAnd fair."
    rubric = read_rubric("# " + source.replace("\n", "\n# ") if is_code else source, is_code)
    assert rubric.criteria == [Criterion(n / 4, text) for n, text in items]
    assert rubric.guidance.split() == ["Be", "kind.", "And", "fair."] and "Model." in rubric.model


@given(st.permutations(range(4)), st.sets(st.integers(0, 3)), st.integers(1, 4))
def test_an_item_is_followed_when_moved_reworded_or_left_alone(order, reworded, kept):
    old = [Criterion(1, text) for text in TEXTS]
    new = [Criterion(2, f"{TEXTS[n]}, well" if n in reworded else TEXTS[n]) for n in order]
    assert earlier_places(old, new) == order
    assert earlier_places(old, [old[n] for n in order[:kept]]) == order[:kept]
    assert earlier_places(old, [*new, Criterion(1, "something else")]) is None


def test_merged_or_exchanged_items_are_new_questions():
    old = [Criterion(1, text) for text in TEXTS[:2]]
    assert earlier_places(old, [Criterion(2, " and ".join(TEXTS[:2]))]) is None
    assert earlier_places(old, [old[1], Criterion(1, "has units")]) is None
    assert earlier_places(old, [Criterion(1, "says which it is"), old[1]]) == [0, 1]


def test_changed_points_reach_the_gradebook_and_the_late_penalty(
    graded, ticked, marks, edit_source, linlab
):
    marks("--read", path := ticked(ada=[0], _007=[0, 1]))
    edit_source(graded, SECOND_ITEM, "- 0.5 points: gives a situation")
    assert item_of(graded, "007").score == 1.5
    said = linlab(graded.root, "export", LESSON, "--partial", "--out", path.with_name("a.csv"))
    assert "007, why_outliers: 2 → 1.5" in said and "ada," not in said and "add up to 1.5" in said
    assert in_the_gradebook(graded, "007") == 1.5 and "→" not in marks("--read", path)
    with Gradebook(graded.directory.db_url) as book:
        assert book.find_submission(LESSON, "007").late_submission_penalty == pytest.approx(1.05)
    edit_source(graded, "0.5 points", "3 points")
    assert "no mark goes above 2" in marks() and in_the_gradebook(graded, "007") == 2


def test_a_file_from_before_the_change_is_scored_by_todays_items(
    graded, ticked, marks, edit_source
):
    edit_source(graded, "- 1 point: names the squared error", "- 0.25 points: names the loss")
    marks("--read", ticked(ada=[0, 1]))
    assert in_the_gradebook(graded, "ada") == 1.25


def test_a_new_item_sends_answers_back_and_a_typo_costs_nothing(graded, ticked, marks, edit_source):
    marks("--read", old := ticked(ada=[0, 1], comment="Fine."))
    edit_source(graded, SECOND_ITEM, "- one point: gives a situation")
    assert "each mark stays" in marks() and item_of(graded, "ada").score == 2
    edit_source(graded, "- one point:", "- 0.5 points: has units.\n- 0.5 points:")
    assert "need marking again" in marks() and item_of(graded, "ada").score is None
    assert "2 with ana, 1 with ben" in marks("--to", "ben")
    assert "out already" in marks("--to", "ben")
    marks("--read", old, ticked(2, "No units.", 2, "ben", ada=[0, 2]))
    marks("--read", old)
    assert (item_of(graded, "ada").score, item_of(graded, "ada").comment) == (1.5, "No units.")


def test_a_markers_last_word_counts_in_whatever_order_it_comes(graded, ticked, marks):
    early, late = ticked(1, "Thin.", ada=[0]), ticked(2, "Good.", ada=[0, 1])
    for files in ([early], [late], [early], [late.parent / early.name, late]):
        marks("--read", *files)
    assert (item_of(graded, "ada").score, item_of(graded, "ada").comment) == (2, "Good.")


def test_the_formgrader_has_the_last_word(graded, ticked, marks, edit_source):
    marks("--read", ticked(ada=[0, 1]))
    in_the_gradebook(graded, "ada", new=0.25)
    edit_source(graded, SECOND_ITEM, "- 0.5 points: gives a situation")
    assert "ada," not in marks()
    assert (item_of(graded, "ada").score, item_of(graded, "ada").by_marker) == (0.25, None)
    assert "conflict" in marks("--read", ticked(2, ada=[0]), status=1)


def test_ticks_on_an_earlier_answer_mark_nothing(graded, ticked, marks, edit_source, regrade):
    marks("--read", ticked(ada=[0, 1]))
    hand_in(graded, "ada", work(why_outliers="Rewritten."))
    regrade(graded)
    edit_source(graded, SECOND_ITEM, "- 0.5 points: gives a situation")
    assert "ada," not in marks() and item_of(graded, "ada").score is None


def test_a_file_that_is_not_whole_saves_nothing(graded, ticked, marks):
    good, cut = ticked(ada=[0]), ticked(2, _007=[0])
    cut.write_bytes(cut.read_bytes()[:-9])
    assert "save it again" in marks("--read", good.parent / good.name, cut, status=1)
    assert "press S" in marks(
        "--read", graded.root / "marking" / LESSON / "round-1" / "ana.html", status=1
    )
    assert "the rubric lacks" in marks("--read", ticked(3, ada=[2]), status=1)
    assert in_the_gradebook(graded, "ada") is None


def test_a_regrade_has_a_reason_and_outlasts_files_and_rubrics(
    graded, ticked, marks, edit_source, linlab, feedback_of, grade
):
    marks("--read", path := ticked(ada=[0]))
    shown = marks("--student", "ADA")
    assert all(part in shown for part in ("ada has 10 of 12", "✓ 1: names", "✗ 1: gives", "by ana"))
    for words in (
        ["rmse=2"],
        ["nothing=1"],
        ["rmse=1", "--reason", " "],
        ["rmse=1", "--set", "cost=1"],
    ):
        marks("--student", "ada", "--reason", "Why.", "--set", *words, status=1)
    assert "Nobody" in marks("--student", "../ada", status=1) and marks("--student", "ada") == shown
    assert "1 → 1.5" in marks("--student", "ada", "--set", f"{CELL}=1,5", "--reason", "<b>2*2</b>")
    marks("--student", "ada", "--set", "rmse=0.5", "--reason", "Only the root is missing.")
    edit_source(graded, "- 1 point: names", "- 0.5 points: names")
    marks("--read", path, "--overwrite")
    assert "--student" in marks("--read", ticked(2, ada=[0, 1]), status=1)

    hand_in(graded, "3-4", work(why_outliers="Changed."))
    assert {s: r["score"] for s, r in grade(graded, "--student", "ada").items()} == {"ada": 11}
    assert "No submission" not in grade.printed and "unchanged" not in grade.printed
    assert "3-4: changed since" in linlab(graded.root, "feedback", LESSON, status=1)
    assert [note.text for note in feedback_of(graded, "ada").select(".regrade")] == [
        "Your instructor changed this from 1 to 1.5: <b>2*2</b>",
        "Your instructor changed this from 0 to 0.5: Only the root is missing.",
    ]


def test_a_second_mark_is_compared_and_does_not_count(graded, marks, linlab, soup):
    assert "two markers" in marks("--to", "ana", "--twice", 1, status=1)
    marks("--to", "ana", "ben", "--twice", 99, "--csv")
    folder = graded.root / "marking" / LESSON / "round-1"
    for marker, mark in (("ana", b",2,"), ("ben", b",1,")):
        (sheet := folder / f"{marker}.csv").write_bytes(sheet.read_bytes().replace(b",,", mark))
    marks("--read", folder)
    assert sorted(in_the_gradebook(graded, s) for s in ("ada", "007", "3-4")) == [1, 2, 2]
    linlab(graded.root, "report", LESSON)
    report = soup(graded.root / "reports" / f"{LESSON}.html")
    assert "both marked 3, and agreed on 0" in report.select_one("#markers").text
    assert report.select(".twice tr")[-1].get_text(" ") == "Mean of all 3 2.00 1.00"


def test_a_marker_sees_the_code_and_figure_that_the_rubric_refers_to_and_no_other(
    released, tmp_path, regrade, linlab, soup
):
    def notebook(slope="2", fails="", **answers):
        drawing = "import matplotlib.pyplot as plt\nplt.plot([0, f()]);"
        return notebook_of(
            tracked("def g(): return 1\nprint('unrelated')", "g", solution=True),
            tracked(answers["aside"], "aside", points=1, solution=True, markdown=True),
            tracked(f"def f(): return {slope}{fails}", "f", solution=True),
            tracked(drawing, "figure"),
            tracked(answers["other"], "other", points=1, solution=True, markdown=True),
            v4.new_markdown_cell("Report."),
            tracked(answers["report"], "report", points=1, solution=True, markdown=True),
        )

    rubric = "**Rubric.**\n\n- 1 point: {}".format
    texts = {"aside": "is brief", "other": "is clear", "report": "matches `f` and the figure"}
    source = notebook(**{name: rubric(text) for name, text in texts.items()})
    course = ordinary_course(tmp_path / "c", {"ps.ipynb": source})
    shutil.copy(released.root / "gradebook.db", course.root)  # a new one is slow to make
    answers = dict.fromkeys(texts, "Mine.")
    hand_in(course, "ada", notebook(**answers), "ps")
    hand_in(course, "bo", notebook(fails=" + __import__('json').loads('')", **answers), "ps")
    regrade(course, "ps")
    linlab(course.root, "marks", "ps", "--to", "ana", "--csv")
    page = soup(course.root / "marking" / "ps" / "round-1" / "ana.html")
    shown = [page.find(id=place["data-from"]) for place in page.select(".evidence")]
    shown = [BeautifulSoup(each.decode_contents(), "html.parser") for each in shown]
    assert [each.text.strip() for each in shown[:2]] == ["", ""] and not shown[1].img
    assert all("def f()" in each.text and "def g()" not in each.text for each in shown[2:])
    assert sorted(bool(each.img) for each in shown[2:]) == [False, True]
    assert "stopped with JSONDecodeError" in str(page) and "decoder.py" not in str(page)
    linlab(course.root, "feedback", "ps")
    feedback = (course.root / "feedback" / "bo" / "ps" / "ps.html").read_text()
    assert "JSONDecodeError" in feedback and "/json/" not in feedback

    linlab(course.root, "marks", "ps", "--student", "ada", "--set", "report=1", "--reason", "Yes.")
    linlab(course.root, "marks", "ps", "--student", "ada", "--set", "other=1", "--reason", "Yes.")
    hand_in(course, "ada", notebook("1 + 1", **answers), "ps")  # it draws the same figure
    regrade(course, "ps")
    assert [item_of(course, "ada", "ps", cell).score for cell in ("other", "report")] == [1, None]


@pytest.mark.parametrize(
    "comment",
    ["2*2 and 3*3", "w**2 + b**2", "$5 and $10", "$5-$10", "5$ or 10$", "(a+b)*(c+d)*.5", "x*-1*y"],
)
def test_products_and_prices_in_a_sheets_comment_stay_as_typed(comment):
    assert BeautifulSoup(comment_html(comment), "html.parser").text.strip() == comment


def test_a_sheets_comment_may_still_use_markdown():
    page = BeautifulSoup(comment_html("*Why* is $2x*y$ not `a*b*c` or $ z $?"), "html.parser")
    assert (page.em.text, page.code.text, len(page.select("math"))) == ("Why", "a*b*c", 2)


def test_a_test_that_waits_for_a_person_can_be_set(
    released, tmp_path, regrade, linlab, feedback_of
):
    notebook = notebook_of(tracked("x = 7", "x", solution=True), tracked("x", "test", points=2))
    course = ordinary_course(tmp_path / "c", {"ps.ipynb": notebook})
    shutil.copy(released.root / "gradebook.db", course.root)
    hand_in(course, "ada", notebook, "ps")
    regrade(course, "ps")
    said = linlab(
        course.root, "marks", "ps", "--student", "ada", "--set", "test=2", "--reason", "Ok"
    )
    assert "ada has 2 of 2:" in said and "no mark → 2" in said
    linlab(course.root, "feedback", "ps")
    assert "set this to 2: Ok" in feedback_of(course, "ada", "ps", "ps").text


def test_a_reason_goes_with_work_that_proves_to_be_anothers(course, regrade, linlab, tmp_path):
    (download := tmp_path / "download").mkdir()
    (download / "typo.ipynb").write_bytes(work(why_outliers="Mine."))
    linlab(course.root, "collect", LESSON, download)
    regrade(course)
    linlab(
        course.root, "marks", LESSON, "--student", "typo", "--set", f"{CELL}=1", "--reason", "Ok"
    )
    linlab(course.root, "collect", LESSON, "--match", "typo=ada")
    assert item_of(course, "ada").regrade.reason == "Ok"
