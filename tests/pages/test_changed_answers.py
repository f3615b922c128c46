"""A manual mark belongs to all that its marker saw, and a comment to its answer."""

import json
import shutil
import tarfile

import pytest
from nbformat import v4
from nbgrader.api import Gradebook

from linlab_grader.base.files import read_files
from linlab_grader.course.course import Course
from linlab_grader.grade.grading import plan_for
from linlab_grader.markers.codes import answer_code
from linlab_grader.notebooks.reading import MAX_CELLS
from linlab_grader.records.standings import Standings
from tools import LESSON, ROOT, edited, hand_in, notebook_of, ordinary_course, position, tracked

NOW = {"timestamp.txt": b"2027-03-01 13:00:00 UTC"}


def files(
    above="First,", below="print(1)", picture=b"one", slope="2", far="Bye.", answer="![](a.png)"
):
    """A simulated student's work."""
    notebook = notebook_of(
        tracked(f"def f(): return {slope}", "f", solution=True),
        tracked("print(f())", "figure"),
        v4.new_markdown_cell("Why?"),
        v4.new_markdown_cell(above),
        tracked(answer, "why", points=2, solution=True, markdown=True),
        v4.new_code_cell(below),
        tracked("The end.", "end", markdown=True),
        v4.new_markdown_cell(far),
    )
    return {"notebook": notebook, "a.png": picture}


@pytest.fixture
def course(tmp_path):
    source = files(above="", below="", far="", answer="Because.")["notebook"]
    return ordinary_course(tmp_path / "course", {"ps.ipynb": source})


@pytest.fixture
def submit(course, regrade):
    def run(**work):
        hand_in(course, "ada", assignment="ps", **work)
        regrade(course, "ps")
        return item(course)

    return run


@pytest.fixture
def mark(course, linlab, write_sheet):
    def run(of, score, comment="", status=0):
        sheet = write_sheet((answer_code("ps", "ada", of.mark), score, comment))
        return linlab(course.root, "marks", "ps", "--read", sheet, status=status)

    return run


def item(course, assignment="ps", student="ada", cell="why"):
    (standing,) = Standings(course, plan_for(course, assignment), [student])
    return next((item for item in standing.items if item.mark.cell == cell), None)


def as_an_older_version_stored_it(course):
    path = course.state / "results" / "ps" / "ada.json"
    result = json.loads(path.read_bytes())
    del result["seen"]
    result["fingerprint"]["engine"] = "older"
    result["marks"][0]["answer"] = result["marks"][0]["answer"][:16]
    path.write_text(json.dumps(result))


CHANGES = [{"above": "Second,"}, {"below": "x = 2; print(1)"}, {"picture": b"two"}, {"slope": "3"}]


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: next(iter(change)))
def test_a_change_to_anything_that_the_marker_saw_unmarks_the_answer(change, submit, mark):
    mark(first := submit(**files()), 2)
    assert submit(**files(**change)).score is None
    assert "the answer has changed" in mark(first, 2, status=1)


@pytest.mark.parametrize("change", [{"far": "Later."}, {"slope": "1 + 1"}, {"above": "First,\n"}])
def test_a_change_that_the_marker_would_not_see_keeps_mark_and_sheet(change, submit, mark):
    mark(first := submit(**files()), 2, "Good.")
    submit(notebook=b"cut short")
    again = submit(**files(**change))
    assert (again.score, again.comment, again.mark.answer) == (2, "Good.", first.mark.answer)


def test_a_figure_that_could_not_be_drawn_was_not_seen(submit, mark):
    mark(submit(**files(slope="1 / 0")), 2)
    assert submit(**files()).score == 2
    assert submit(**files(slope="1 / 0")).score is None


def test_a_notebook_that_its_repairs_take_over_the_limit_is_graded(submit):
    def fill(document):
        del document["cells"][position(document, "end")]
        document["cells"] += [v4.new_raw_cell("a")] * (MAX_CELLS - len(document["cells"]))

    assert submit(notebook=edited(files()["notebook"], fill)) is not None


def test_the_same_code_may_print_something_else(submit, mark):
    random = "__import__('os').urandom(8)"
    mark(submit(**files(slope=random)), 2)
    assert submit(**files(slope=random), **NOW).score == 2


def test_the_instructors_rewording_unmarks_nothing(course, submit, mark, linlab, grade):
    mark(submit(**files()), 2)
    source = course.source("ps") / "ps.ipynb"
    source.write_bytes(source.read_bytes().replace(b"Why?", b"Why is that?"))
    linlab(course.root, "release", "ps")
    assert grade(course, "--force", assignment="ps")["ada"]["score"] == 2


@pytest.mark.parametrize("lost", ["seen", "results"])
def test_what_was_on_show_stands_in_for_a_record_of_it(lost, course, submit, mark):
    def forget():
        as_an_older_version_stored_it(course)
        if lost == "results":
            shutil.rmtree(course.state / "results")

    mark(submit(**files()), 2)
    forget()
    assert submit(**files(), **NOW).score == 2
    forget()
    assert submit(**files(above="Second,")).score is None


def test_a_new_answer_does_not_get_the_old_comment(course, submit, mark, linlab, grade):
    mark(submit(**files()), 1, "Too short.")
    with Gradebook(course.directory.db_url) as gradebook:
        gradebook.find_comment("f", "ps", "ps", "ada").manual_comment = "Not two."
        gradebook.db.commit()
    mark(submit(**files(answer="At length.", slope="3")), 2)
    grade(course, "--force", assignment="ps")
    linlab(course.root, "feedback", "ps")
    (page,) = read_files(course.root / "feedback").values()
    assert b"At length." in page and b"Too short." not in page and b"Not two." not in page
    with Gradebook(course.directory.db_url) as gradebook:
        assert "Too short." in gradebook.find_comment("why", "ps", "ps", "ada").auto_comment


@pytest.mark.parametrize("older", [False, True])
def test_a_comment_beside_an_outdated_mark_is_new_unless_an_older_version_left_it(
    older, course, submit, mark, grade
):
    mark(submit(**files()), 1)
    submit(**files(answer="At length."))
    with Gradebook(course.directory.db_url) as gradebook:
        gradebook.find_comment("why", "ps", "ps", "ada").manual_comment = "Hm."
        gradebook.db.commit()
    if older:
        as_an_older_version_stored_it(course)
    grade(course, "--force", assignment="ps")
    assert item(course).comment == ("" if older else "Hm.")


def test_the_releases_marks_and_sheets_hold_until_a_cell_is_added(tmp_path, grade):
    def add_a_cell(document):
        cell = v4.new_markdown_cell("Or so I thought.")
        document["cells"].insert(position(document, "why_outliers") + 1, cell)

    def marks():
        items = {s: item(course, LESSON, s, "why_outliers") for s in course.students(LESSON)}
        return {
            s: (i.score, i.comment, answer_code(LESSON, s, i.mark)) for s, i in items.items() if i
        }

    with tarfile.open(ROOT / "tests" / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    course = Course.at(tmp_path / "stored" / "course", shared_config=False)
    before = marks()
    student = next(student for student, (score, _, _) in before.items() if score)
    (path,) = course.submitted(LESSON, student).glob("*.ipynb")
    path.write_bytes(edited(path.read_bytes(), add_a_cell))
    grade(course)
    after = marks()
    assert after.pop(student)[:2] == (None, "") and before.pop(student)
    assert after == before and any(score for score, _, _ in after.values())
