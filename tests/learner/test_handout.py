import io
import json
import os
import random
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.utils import compute_checksum

from jupyter_tools import run_in_jupyter
from linlab_grader.assignment.kit_archive import zipped
from linlab_grader.base.files import read_files, write_files
from linlab_grader.demo.simulation import fill_in
from linlab_grader.release.handout import as_notebook
from tools import (
    LESSON,
    NOTEBOOK,
    POINTS,
    blank,
    notebook_of,
    ordinary_course,
    scores,
    scratch,
    solutions,
    tracked,
    work,
)

ANSWER = tracked("### BEGIN SOLUTION\nx = 8642\n### END SOLUTION", "x", solution=True)
# Runs a notebook's cells where none of linlab's packages can be found, except in an archive.
WITHOUT_LINLAB = """
import importlib.util, json, os, sys
sys.path[:] = [p for p in sys.path if p]
class Hide:
    def find_spec(self, name, path=None, target=None):
        if path is None and name.startswith("linlab") and not (name == "linlab_kit" and
                sys.path[0].endswith("linlab_kit.zip") and os.path.exists(sys.path[0])):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Hide())
names = {"__name__": "__main__"}
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]), names)
print(sys.modules["linlab_kit"].__file__)
"""


@pytest.fixture
def ordinary(released, tmp_path):
    """Makes a course of these files. It borrows a gradebook, since a new one is slow to make."""

    def make(files):
        course = ordinary_course(tmp_path / "c", files)
        shutil.copy(released.root / "gradebook.db", course.root)
        return course

    return make


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def unpack(notebook, monkeypatch, folder):
    monkeypatch.chdir(folder)
    first = next(c for c in nbformat.reads(notebook.decode(), 4).cells if c.cell_type == "code")
    exec(first.source, {})
    return first


@pytest.mark.parametrize("form", ["zip", "ipynb"])
def test_a_handout_is_solved_without_linlab_and_earns_full_marks(
    form, course, linlab, judged, tmp_path
):
    out = tmp_path / "empty" / f"out.{form}"
    linlab(course.root, "handout", "01", "--out", out)
    if form == "zip":
        write_files(out.parent, contents(out))
    (notebook,) = out.parent.rglob("*.ipynb")
    notebook.write_bytes(fill_in(notebook.read_bytes(), solutions()))
    printed = subprocess.check_output(
        [sys.executable, "-c", WITHOUT_LINLAB, notebook.name],
        cwd=notebook.parent,
        env=os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"},
        encoding="utf-8",
    )
    assert "10 of 10 points for code" in printed
    assert "linlab_kit.zip" in printed.splitlines()[-1]
    assert scores(judged(notebook.read_bytes())) == POINTS


@pytest.mark.slow
def test_two_one_file_handouts_share_a_folder_with_an_old_kit(course, linlab, judged, tmp_path):
    (tmp_path / "linlab_kit.zip").write_bytes(zipped({"linlab_kit/__init__.py": b"1 / 0"}))
    other = "03_direct_solution"
    linlab(course.root, "handout", "01", "--out", tmp_path / "a.ipynb")
    linlab(course.root, "handout", "03", "--out", tmp_path / "b.ipynb")
    setups = [
        next(c for c in nbformat.read(tmp_path / name, 4).cells if c.cell_type == "code")
        for name in ("a.ipynb", "b.ipynb")
    ]
    assert all(cell.metadata.nbgrader.checksum == compute_checksum(cell) for cell in setups)
    # The second is opened, in a kernel of its own, while the first is in use.
    write_files(tmp_path, {"b.py": f"{setups[1].source}\ncheck_all()".encode()})
    second = "import subprocess\nprint(subprocess.getoutput(sys.executable + ' b.py'))"
    cells = [setups[0].source, second, "check_all()"]
    shown = run_in_jupyter(notebook_of(*map(scratch, cells)), tmp_path)
    assert "`fit_line`: not yet" in shown[1] and "`predict`: not yet" in shown[2]
    assert (tmp_path / "linlab_kits" / other / "linlab_kit.zip").exists()
    assert judged(fill_in((tmp_path / "a.ipynb").read_bytes(), solutions())).notes == []


def test_a_handout_holds_the_release_and_a_fresh_kit_and_nothing_else(course, linlab, tmp_path):
    released = course.release(LESSON)
    original = (released / NOTEBOOK).read_bytes()
    strays = {"checks.py": course.checks(LESSON).read_bytes(), "solved.html": work()}
    write_files(released, strays | {"Copy1.ipynb": work(), "linlab_kit.zip": b"stale"})
    write_files(released, {".ipynb_checkpoints/a.ipynb": work()})
    draft = course.source(LESSON) / NOTEBOOK
    draft.write_bytes(draft.read_bytes().replace(b"A clinic", b"An unreleased clinic"))
    printed = linlab(course.root, "handout", "01", "--out", tmp_path / "a.zip")
    files = contents(tmp_path / "a.zip")
    assert set(files) == {f"{LESSON}/{NOTEBOOK}", f"{LESSON}/linlab_kit.zip"}
    assert files[f"{LESSON}/{NOTEBOOK}"] == original
    assert "Left out solved.html" in printed
    kit = contents(io.BytesIO(files[f"{LESSON}/linlab_kit.zip"]))
    assert {name.split("/")[0] for name in kit} == {"linlab_kit", "visible"}
    assert not any(b"np.mean(squared_error(" in content for content in kit.values())


def test_a_release_that_someone_solved_is_refused(course, linlab, tmp_path):
    (course.release(LESSON) / NOTEBOOK).write_bytes(work())
    assert "linlab release" in linlab(course.root, "handout", "01", "--out", "a.zip", status=1)
    assert not (course.root / "a.zip").exists()


@pytest.mark.parametrize(
    "out", [f"source/{LESSON}/{NOTEBOOK}", "mine.ipynb", "other.ipynb", "class.zip", "a.pdf"]
)
def test_a_handout_never_overwrites_work(out, course, linlab):
    write_files(
        course.root, {"mine.ipynb": work(), "other.ipynb": work("08_ridge"), "a.pdf": b"%PDF"}
    )
    write_files(course.root, {"class.zip": zipped({"ada/a.ipynb": work()})})
    before = (course.root / out).read_bytes()
    assert out in linlab(course.root, "handout", "01", "--out", out, status=1)
    assert (course.root / out).read_bytes() == before


def test_the_primer_is_released_first_and_needs_no_unpacking(course, linlab):
    for _ in range(2):  # the second replaces the first
        linlab(course.root, "handout", "00", "--out", "primer.ipynb")
    released = course.release("00_numpy_primer") / "00_numpy_primer.ipynb"
    assert (course.root / "primer.ipynb").read_bytes() == released.read_bytes()


def test_an_ordinary_assignment_carries_its_support_files(ordinary, linlab, tmp_path, monkeypatch):
    support = {"data/é.csv": b"1,2\r\n", "checks.py": b"LIMIT = 3\n"}
    course = ordinary(support | {"a.ipynb": notebook_of(ANSWER)})
    linlab(course.root, "handout", "ps", "--out", "a.ipynb")
    notebook = (course.root / "a.ipynb").read_bytes()
    write_files(tmp_path / "student", {"checks.py": b"edited"})
    cell = unpack(notebook, monkeypatch, tmp_path / "student")
    assert read_files(tmp_path / "student") == support | {"checks.py": b"edited"}
    assert cell.id == cell.metadata.id == "linlab-unpack"
    assert cell.metadata.cellView == "form" and cell.metadata.jupyter.source_hidden
    assert b"x = 8642" not in notebook


@pytest.mark.parametrize(
    "extra", [{"b.ipynb": notebook_of(ANSWER)}, {"big": random.Random(0).randbytes(1_500_000)}]
)
def test_what_one_notebook_cannot_hold_goes_as_a_zip(extra, ordinary, linlab):
    course = ordinary(extra | {"a.ipynb": notebook_of(ANSWER)})
    assert "as a .zip" in linlab(course.root, "handout", "ps", "--out", "a.ipynb", status=1)
    linlab(course.root, "handout", "ps", "--out", "a.zip")
    assert set(contents(course.root / "a.zip")) == {f"ps/{name}" for name in ["a.ipynb", *extra]}


def test_an_old_notebook_is_upgraded_to_have_cell_ids():
    old = json.loads(blank()) | {"nbformat_minor": 2}
    for cell in old["cells"]:
        del cell["id"]
    packed = json.loads(as_notebook("ps", {"a.ipynb": json.dumps(old).encode(), "b": b""}))
    assert packed["nbformat_minor"] == 5
    nbformat.validate(packed)


@settings(max_examples=20)
@given(st.dictionaries(st.text("aé '{}", min_size=1).map("f{}.x".format), st.binary(), min_size=1))
def test_any_files_come_back_as_they_were(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("unpacked")
    with pytest.MonkeyPatch.context() as patch:
        unpack(as_notebook("ps", files | {"a.ipynb": notebook_of(ANSWER)}), patch, folder)
    assert read_files(folder) == files
