"""The page on the whole class."""

from hypothesis import given
from hypothesis import strategies as st

from linlab_grader.pages.report import bin_width, histogram
from tools import LESSON


def test_the_report_counts_the_class(graded, linlab, soup):
    linlab(graded.root, "report", LESSON)
    page = soup(graded.root / "reports" / f"{LESSON}.html")
    # The scores are 0, 8.1, 9 and 10. Unreadable work is not a zero.
    assert (page.select_one("#median").text, page.select_one("#mean").text) == ("8.55", "6.78")
    assert page.svg["aria-label"].endswith(": 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0")
    rows = [row.get_text(" ", strip=True) for row in page.select("#exercises tr")]
    assert (rows[1], rows[-1]) == ("rmse 1 0.25 / 1", "why_outliers 3 still to be marked")
    (mistake,) = (row.get_text(" ", strip=True) for row in page.select("#mistakes tr:has(td)"))
    assert mistake == "rmse: missing-root That is the mean squared error, still in squared units. 2"
    people = page.text.partition("Submissions that need a person")[2]
    assert all(part in people for part in ("broken", "007, 3-4, ada", "late by"))
    assert (graded.root / "reports" / ".gitignore").read_text() == "*\n"


def test_a_class_that_has_handed_in_nothing(course, linlab, soup, tmp_path):
    linlab(course.root, "report", LESSON, "--out", tmp_path / "report.html")
    assert "0 of 0" in soup(tmp_path / "report.html").text
    assert ".html" in linlab(course.root, "report", LESSON, "--out", "gradebook.db", status=1)


@given(st.integers(1, 4000), st.floats(0, 1))
def test_a_score_falls_in_the_bin_that_its_label_says(quarters, share):
    most = quarters / 4
    score, width = round(share * most, 2), bin_width(most)
    bins = histogram([score], most)
    assert sum(bins) == 1 and len(bins) <= 16
    assert -1e-6 <= score - bins.index(1) * width <= width + 1e-6


def test_one_unmarked_answer_hides_no_mean(graded, codes, linlab, write_sheet, soup, grade):
    linlab(
        graded.root,
        "marks",
        LESSON,
        "--read",
        write_sheet((codes["ada"], 0, ""), (codes["007"], 0.3, "")),
    )
    linlab(graded.root, "report", LESSON)
    hardest = soup(graded.root / "reports" / f"{LESSON}.html").select("#exercises tr")[1]
    assert hardest.get_text(" ", strip=True) == "why_outliers 1 still to be marked 0 0.10 / 2"
    grade(graded)
    assert "why_outliers 2 0.10 0 1" in " ".join(grade.printed.split())
