"""Work that is alike. The simulated students' texts are model-written."""

import random
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import read

from linlab_grader.alike.answers import alike_answers
from linlab_grader.alike.class_work import ClassAnswers
from linlab_grader.alike.ordering import like_together
from linlab_grader.alike.tokens import Passage
from linlab_grader.base.files import read_files
from tools import LESSON, NOTEBOOK, ROOT, blank, hand_in, position, work

SIMULATED = runpy.run_path(str(ROOT / "benchmarks" / "simulated_answers.py"))
OWN_WORDS = [
    "Squaring is the culprit: a patient recorded ten times too high adds a hundred times the "
    "penalty, and the line swings up to meet her. I would keep it for "
    "insulin, where one huge miss kills.",
    "The absolute loss is a V and so each dot tugs with the same force wherever it sits, while the "
    "parabola keeps steepening. In anaesthesia a big overdose is much worse than many small slips.",
    "From the right panel, least squares tips over and the other "
    "stays. Its gradient is proportional "
    "to the residual. When planning how much blood to stock, running far short is the real danger.",
    "L2 moves more. Fourteen good points cannot outvote one bad one "
    "once its distance gets squared. "
    "A screening programme that must never badly underestimate tumour "
    "size would want exactly that.",
]
REWORDED = (
    "Squaring is to blame: a patient recorded ten times too high adds a hundred times the cost, so "
    "the line swings up to meet him. I'd keep it for insulin, where one huge error kills."
)
LONG_CODE = """
def r_squared(y, t):
    total, left, count = 0.0, 0.0, 0
    centre = sorted(t)[0] + sum(value - sorted(t)[0] for value in t) / len(t)
    while count < len(t):
        total += (t[count] - centre) * (t[count] - centre)
        left += abs(y[count] - t[count]) ** 2
        count += 1
    return (total - left) / total
"""


def pairs_among(texts, is_code=False):
    nothing = Passage("", is_code)
    answers = {str(n): Passage(text, is_code) for n, text in enumerate(texts) if text}
    found = alike_answers(ClassAnswers("q", nothing, nothing, answers))
    return {tuple(sorted(map(int, likeness.students))) for likeness in found}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_planted_copies_in_a_class_of_400_are_found(seed):
    works, planted = SIMULATED["simulated_class"](400, 20, seed)
    found = pairs_among([w.words for w in works]) | pairs_among([w.code for w in works], True)
    assert len(found & planted.keys()) >= 18 and len(found - planted.keys()) <= 2


def test_stock_sentences_and_short_answers_flag_nobody():
    rng = random.Random(1)
    kinds = ("verdict", "reason", "clinic")
    pools = [[SIMULATED["_expanded"](kind, rng) for _ in range(20)] for kind in kinds]
    texts = [" ".join(map(rng.choice, pools)) for _ in range(400)]
    assert len(set(texts)) < 400 and pairs_among(texts) == set()
    assert pairs_among([*OWN_WORDS, *SIMULATED["SHORT"] * 2]) == set()


def test_a_long_answer_that_many_share_is_one_finding():
    assert pairs_among([" ".join(OWN_WORDS[:2])] * 9 + OWN_WORDS[2:]) == {tuple(range(9))}


@given(st.lists(st.text(max_size=30), max_size=8), st.booleans())
def test_any_texts_are_ordered_compared_and_shown_whole(texts, is_code):
    assert sorted(like_together(texts)) == list(range(len(texts)))
    assert pairs_among(texts, is_code) == set()
    for text in texts:
        pieces = Passage(text * 4, is_code).beside(Passage(text * 3, is_code))
        assert "".join(piece for piece, _ in pieces) == text * 4


def test_like_answers_come_together():
    texts = [OWN_WORDS[0], *OWN_WORDS[1:], REWORDED]
    order = like_together(texts)
    assert abs(order.index(0) - order.index(4)) == 1


def test_the_report_shows_each_kind_and_changes_no_mark(course, regrade, linlab, soup, tmp_path):
    source = read(course.source(LESSON) / NOTEBOOK, 4)
    model = source.cells[position(source, "why_outliers")].source.partition("**Rubric")[0]
    renamed = LONG_CODE.replace("total", "ss").replace("count", "i").replace(" += 1", " += 1  # on")
    odd = "def rmse(y, t): return np.sqrt(np.mean(({}) ** 2)) + 0.37".format
    no_root = "def rmse(y, t): return np.mean((y - t) ** 2)"
    works = {
        "first": work(why_outliers=OWN_WORDS[0], rmse=no_root),
        "reworded": work(why_outliers=REWORDED),
        "twin1": work(why_outliers=OWN_WORDS[1]),
        "team1": work(why_outliers=OWN_WORDS[2]),
        "pasted": work(why_outliers=f"I think so. {model}", rmse=no_root),
        "long": work(why_outliers="Squared.", r_squared=LONG_CODE),
        "renamed": work(why_outliers="Squared.", r_squared=renamed),
        "odd1": work(why_outliers="Squared.", rmse=odd("y - t")),
        "odd2": work(why_outliers="Squared.", rmse=odd("t - y")),
        "blank1": blank(),
        "blank2": blank(),
    }
    (download := tmp_path / "download").mkdir()
    for student, notebook in (works | {"twin2": works["twin1"]}).items():
        (download / f"{student}.ipynb").write_bytes(notebook)
    rows = "".join(
        f"{student},{'Red' * ('team' in student)}\n" for student in [*works, "twin2", "team2"]
    )
    (roster := tmp_path / "roster.csv").write_text(f"id,team\n{rows}")
    linlab(course.root, "collect", LESSON, download, "--roster", roster, "--teams", roster)
    regrade(course)
    before = (course.root / "gradebook.db").read_bytes(), read_files(course.state / "results")
    linlab(course.root, "report", LESSON)
    section = soup(course.root / "reports" / f"{LESSON}.html").select_one("section#alike")
    found = [" ".join(summary.text.split()) for summary in section.select("summary")]
    assert (found[0], found[-1]) == (
        "twin1, twin2: identical files",
        "odd1, odd2: the same rare wrong result",
    )
    assert sorted(found[1:-1]) == [
        "first, reworded: written answers that are close",
        "long, renamed: code that matches after renaming",
        "pasted: close to the model answer",
    ]
    assert len(section.select(".sides .side")) == 10 and section.mark
    assert before == (
        (course.root / "gradebook.db").read_bytes(),
        read_files(course.state / "results"),
    )

    linlab(
        course.root,
        "marks",
        LESSON,
        "--student",
        "twin1",
        "--set",
        "why_outliers=2",
        "--reason",
        "A",
    )
    linlab(
        course.root,
        "marks",
        LESSON,
        "--student",
        "team1",
        "--set",
        "why_outliers=2",
        "--reason",
        "A",
    )
    said = linlab(course.root, "marks", LESSON)
    assert "same files (1): team2" in said and "shows them):\n  twin1, twin2\nStill" in said
    assert "why_outliers: no mark" in linlab(course.root, "marks", LESSON, "--student", "twin2")


def test_an_earlier_versions_one_row_for_equal_files_still_marks_both(course, regrade, linlab):
    for student in ("ada", "bo"):
        hand_in(course, student, work(why_outliers="The same."))
        regrade(course)
        if student == "ada":  # so that the round has one row, as that version wrote it
            linlab(course.root, "marks", LESSON, "--to", "ana", "--csv")
    sheet = course.root / "marking" / LESSON / "round-1" / "ana.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b",,", b",2,"))
    assert "(1): bo\nStill to mark: none" in linlab(course.root, "marks", LESSON, "--read", sheet)
