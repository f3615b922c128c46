"""What a cell with sliders leaves in the notebook, in a kernel that a person is using."""

import textwrap

import pytest
from jupyter_client.manager import run_kernel

pytestmark = pytest.mark.slow

WIDGET = "application/vnd.jupyter.widget-view+json"
SET_UP = """
    import gc, sys, ipywidgets, matplotlib.pyplot as plt
    from linlab_kit.figures.canvas import figure, sliders

    def slope(x): raise NotImplementedError
    @figure
    def draw(x): plt.plot([0, slope(x)])
    def move(x):
        for each in gc.get_objects():
            if type(each) is ipywidgets.SelectionSlider: each.value = x
"""
CALL = "sliders(draw, x=([0, 1, 2], 1))"
CELLS = {
    "set-up": textwrap.dedent(SET_UP),
    "waiting": CALL,
    "written": f"def slope(x): return 1 / x\n{CALL}",
    "moved": "move(2)",
    "broken": "move(0)",
    "no widgets": f"sys.modules['ipywidgets'] = None\n{CALL}",
}


@pytest.fixture(scope="module")
def shown():
    sent = {name: [] for name in CELLS}
    with run_kernel() as kernel:
        for name, source in CELLS.items():
            options = {"allow_stdin": True, "output_hook": sent[name].append, "timeout": 120}
            assert kernel.execute_interactive(source, **options)["content"]["status"] == "ok"
    return {
        name: [m["content"] for m in messages if m["msg_type"].endswith("display_data")]
        for name, messages in sent.items()
    }


def test_a_figure_that_waits_says_to_run_it_again(shown):
    waits, advice = (output["data"]["text/plain"] for output in shown["waiting"])
    assert "waits for `slope`" in waits and "run this cell again" in advice


def test_the_picture_is_an_ordinary_output_that_a_slider_replaces(shown):
    widget, picture, note = shown["written"]
    assert WIDGET in widget["data"] and "sliders are missing" in note["data"]["text/plain"]
    assert shown["moved"][0]["transient"] == picture["transient"]
    assert shown["moved"][0]["data"]["image/png"] != picture["data"]["image/png"]


def test_a_setting_that_fails_is_named_under_the_picture(shown):
    (note,) = shown["broken"]
    assert note["transient"] == shown["written"][2]["transient"]
    assert "ZeroDivisionError" in note["data"]["text/plain"]


def test_without_ipywidgets_the_still_comes_with_the_cure(shown):
    picture, note = shown["no widgets"]
    assert "image/png" in picture["data"] and "pip install ipywidgets" in note["data"]["text/plain"]
