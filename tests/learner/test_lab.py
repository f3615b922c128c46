"""A learner's first minutes, in a real JupyterLab and a real browser."""

import os
import re
import socket
import subprocess

import pytest

from tools import LESSON, SCRIPTS


@pytest.fixture
def lab(course, tmp_path, page):
    """The address that `linlab study` prints."""
    (course.root / "course" / "course.toml").write_text(f'lessons = ["{LESSON}"]')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    with subprocess.Popen(
        [SCRIPTS / "linlab", "study", "--no-browser", "--port", str(port)],
        cwd=course.root,
        env=os.environ | {name: str(tmp_path / name) for name in homes},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\S+token=\w+", line) for line in server.stdout)
            yield next(filter(None, found))[0]
        finally:
            server.terminate()
            server.communicate()


def cell_with(page, text):
    """JupyterLab draws only the cells that are near the screen."""
    cell = page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text))
    page.mouse.move(700, 400)
    for _ in range(100):
        if cell.count() and cell.first.is_visible():
            break
        page.mouse.wheel(0, 300)
        page.wait_for_timeout(150)
    return cell.first


def run(page, text, replacement=None):
    cell = cell_with(page, text)
    cell.locator(".cm-content").click()
    if replacement:
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(replacement)
    page.keyboard.press("Control+Enter")
    return cell


def test_a_slider_moves_its_figure_and_check_gives_a_hint_and_then_a_pass(lab, page, tmp_path):
    page.goto(lab)
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    assert not page.get_by_role("menuitem", name="Nbgrader").count()
    run(page, "import sys")
    run(page, "data.diabetes()").get_by_text("442 patients").wait_for()

    sliders = run(page, "show.line_by_hand")
    before = sliders.locator("img").get_attribute("src")
    sliders.locator(".noUi-base").first.click()
    sliders.locator(f'img:not([src="{before}"])').wait_for()
    assert sliders.locator("img").count() == 1

    run(page, "def predict(", "def predict(X, w, b):\n    return X @ w")
    check = run(page, "check(predict)")
    check.get_by_text("is not right yet").wait_for()
    assert re.search(r"Hint: .*(bias|\bb\b)", check.inner_text())
    page.screenshot(path=tmp_path / "check.png")

    run(page, "def predict(", "def predict(X, w, b):\n    return X @ w + b")
    run(page, "check(predict)").get_by_text("passes: 2 of 2 points").wait_for()
    assert page.blocked == []
