"""Simulated markers at their pages, in Chromium, with only the keyboard."""

import csv
import itertools
import json

import pytest
from playwright.sync_api import expect

from browser_tools import HEBREW, starts_at_the_right
from tools import LESSON, hand_in, work

COMMENT = "Is 2*2 or 3*3 worth $5 or $10? <b>Say</b> *why*."
# What each simulated answer deserves, by the word in it: the keys to press, and its points.
KEYS = {"both": "12", "first": "1", "second": "2", "neither": "0"}
POINTS = {"both": 1.5, "first": 1, "second": 0.5, "neither": 0}


@pytest.fixture
def open_page(browser):
    context, errors = browser.new_context(offline=True), []

    def run(course, marker, number=1, context=context):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(
            (course.root / "marking" / LESSON / f"round-{number}" / f"{marker}.html").as_uri()
        )
        return page

    yield run
    context.close()
    assert errors == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer_on(page):
    return page.locator("article:visible .answer").inner_text()


def saved(page, folder):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_two_markers_mark_thirty_answers_and_an_item_is_changed(
    course, regrade, linlab, open_page, edit_source, feedback_of, soup, tmp_path
):
    kinds = {f"s{n:02}": kind for n, kind in zip(range(30), itertools.cycle(KEYS))}
    for student, kind in kinds.items():
        hand_in(course, student, work(why_outliers=f"{kind} {student.replace('s28', 's00')}"))
    regrade(course)
    linlab(course.root, "marks", LESSON, "--to", "ana", "ben", "--twice", 4)
    (back := tmp_path / "back").mkdir()
    screens, commented = 0, []
    for marker in ("ana", "ben"):
        page = open_page(course, marker)
        count = page.locator("article").count()
        for number in range(count):
            if number == count // 2:
                page.reload()
                expect(page.locator("#progress")).to_contain_text(f"Answer {number + 1} of")
                expect(page.locator("#unsaved")).to_have_text(f"{number} not yet saved to a file.")
            kind, student = answer_on(page).split()
            press(page, *KEYS[kind])
            if number == 0:
                press(page, "c")
                page.keyboard.type(COMMENT)
                press(page, "Escape")
            elif kind == "neither":
                press(page, "r", "1")
                expect(page.locator("#preview")).to_contain_text(COMMENT)
                commented.append(student)
            press(page, "Enter")
        screens += count
        expect(page.locator("#progress")).to_contain_text("All are marked")
        saved(page, back)
        expect(page.locator("#unsaved")).to_contain_text("Saved as")
    assert screens == 29 + 4  # s00 and s28 wrote the same
    said = linlab(course.root, "marks", LESSON, "--read", back)
    assert all(part in said for part in ("saved: 30", "Second marks: 4", "to mark: none"))

    edit_source(course, "1 point: gives a situation", "0.5 points: gives a case")
    said = linlab(course.root, "marks", LESSON)
    assert "s00, why_outliers: 2 → 1.5" in said and said.count("→") == 15
    linlab(course.root, "export", LESSON, "--out", path := tmp_path / "grades.csv")
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    scores = {row["student"]: float(row["score"]) for row in rows}
    assert scores == {student: 10 + POINTS[kind] for student, kind in kinds.items()}
    linlab(course.root, "feedback", LESSON)
    second = feedback_of(course, "s02")
    assert "0 / 1 names the squared" in second.select_one(".missed").text
    assert "0.5 / 0.5 gives a case in" in second.select_one(".earned").text
    assert {feedback_of(course, s).select_one(".rubric .text").text for s in commented} == {COMMENT}
    linlab(course.root, "report", LESSON)
    report = soup(course.root / "reports" / f"{LESSON}.html").select_one("#markers").text
    assert "ana and ben both marked 4, and agreed on 4" in report


@pytest.mark.usefixtures("codes")
def test_work_outlives_its_tab_and_moves_to_another_browser(
    graded, browser, open_page, linlab, tmp_path
):
    one, two = open_page(graded, "ana"), open_page(graded, "ana")
    press(one, "1", "2")
    press(two, "ArrowRight", "0")
    expect(one.locator("#progress")).to_contain_text("2 marked")
    one.close(), two.close()
    page = open_page(graded, "ana")
    expect(page.locator("#unsaved")).to_have_text("2 not yet saved to a file.")
    path = saved(page, tmp_path)

    elsewhere = open_page(graded, "ana", context=browser.new_context(offline=True))
    elsewhere.on(
        "filechooser", lambda chooser: None
    )  # Playwright takes a moment to start listening
    expect(elsewhere.locator("#progress")).to_contain_text("0 marked")
    (tmp_path / "cut.json").write_bytes(path.read_bytes()[:200])
    for file in (tmp_path / "cut.json", path):
        with elsewhere.expect_file_chooser() as chooser:
            press(elsewhere, "o")
        chooser.value.set_files(file)
        expect(elsewhere.locator("#warning")).to_be_visible(visible=file != path)
    expect(elsewhere.locator("#score")).to_have_text("2 / 2")
    press(elsewhere, "u", "1", "m", "1", ",", "5", "Enter")
    said = linlab(graded.root, "marks", LESSON, "--read", saved(elsewhere, tmp_path))
    assert "saved: 3" in said
    shown = "".join(
        linlab(graded.root, "marks", "01", "--student", s) for s in ("ada", "007", "3-4")
    )
    assert all(f"why_outliers: {score} of 2" in shown for score in (0, 1.5, 2))


@pytest.mark.usefixtures("codes")
def test_no_slip_of_a_finger_gives_a_mark(graded, open_page, linlab, tmp_path):
    page = open_page(graded, "ana")
    press(page, "1", "1", "7", "Enter", "Enter", "m", "3", "Escape")
    expect(page.locator("#score")).to_have_text("A mark is a number from 0 to 2")
    expect(page.locator("#progress")).to_contain_text("0 marked")
    said = linlab(graded.root, "marks", LESSON, "--read", saved(page, tmp_path), status=1)
    assert "3 is outside the range" in said and "saved: 0" in said


@pytest.mark.usefixtures("codes")
def test_a_browser_that_keeps_nothing_says_so_and_still_saves(graded, browser, open_page, tmp_path):
    context = browser.new_context(offline=True)
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = open_page(graded, "ana", context=context)
    press(page, "2")
    expect(page.locator("#warning")).to_contain_text("cannot keep your work")
    assert json.loads(saved(page, tmp_path).read_bytes())["answers"][0]["earned"] == [1]


def test_only_our_script_runs_and_hebrew_starts_at_the_right(course, regrade, linlab, open_page):
    student = "x" * 150
    hand_in(course, student, work(why_outliers=f"{HEBREW}\n\n</script><script>ran = 1</script>"))
    hand_in(course, f"{student}y", b"unreadable")
    regrade(course)
    for words in (["marks", LESSON, "--to", "ana"], ["feedback", LESSON], ["report", LESSON]):
        linlab(course.root, *words)
    # Even a script that got past the cleaning would be stopped by the page's policy.
    path = course.root / "marking" / LESSON / "round-1" / "ana.html"
    path.write_text(path.read_text().replace("<nav>", "<script>ran = 1</script><nav>"))
    page = open_page(course, "ana")
    assert "<script>ran = 1" in answer_on(page) and page.evaluate("window.ran") is None
    assert starts_at_the_right(page.get_by_text(HEBREW))
    page.goto((course.root / "feedback" / student / LESSON / f"{LESSON}.html").as_uri())
    assert starts_at_the_right(page.get_by_text(HEBREW))
    page.set_viewport_size({"width": 700, "height": 800})
    page.goto((course.root / "reports" / f"{LESSON}.html").as_uri())
    assert student in page.inner_text("table >> nth=-1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
