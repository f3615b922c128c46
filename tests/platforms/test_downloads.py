"""Zips as platforms, Windows and macOS make them. All names and files are invented."""

import stat
import unicodedata
import zipfile
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linlab_grader.base.files import read_files, write_files
from linlab_grader.collect.download import archive, unpacking
from linlab_grader.collect.download.sorting import Expected, sort_out
from linlab_grader.records.store import Store

ATTEMPT = ["attempt", "poging", "Versuch", "tentative", "försök", "尝试"]
ODD_PARTS = ["/", "\\", "..", ".", "a", "A", "é" * 150, ".ipynb", "timestamp.txt", "\n", " (2)"]


class Unflagged(zipfile.ZipInfo):
    """An entry whose name is in this encoding, with no flag to say so."""

    __slots__ = ["encoding"]

    def __init__(self, name, encoding):
        super().__init__(name, (2026, 3, 3, 0, 0, 0))
        self.encoding = encoding

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), 0


def by_macos(files):
    names = {f"HW 7/{name}": content for name, content in files.items()}
    names |= {f"__MACOSX/HW 7/._{name}": b"" for name in files} | {"HW 7/.DS_Store": b""}
    return {Unflagged(unicodedata.normalize("NFD", n), "utf-8"): c for n, c in names.items()}


def by_windows(files):
    return {Unflagged(f"HW 7/{n}".replace("/", "\\"), "cp437"): c for n, c in files.items()}


@pytest.mark.parametrize("remade", [by_macos, by_windows])
def test_a_download_and_a_students_zip_are_read_alike(term, remade):
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    own = term.zip(remade({"a.ipynb": b"a", "été.csv": b"1"}) | {link: b"a", "../b.ipynb": b"b"})
    term.collect(term.zip(remade({"Zoë Reed_51_assignsubmission_file/w.zip": own.read_bytes()})))
    files = Store(term.course, "07_ridge").submission("zoe_reed")
    assert set(files) == {"w.zip/HW 7/a.ipynb", "w.zip/HW 7/été.csv"}


@pytest.mark.parametrize(
    ("names", "senders"),
    [
        (
            ["A/q_11_901_a.ipynb", "A/r_12_902_a.ipynb", "B/s_13_903_a.ipynb", "B/t_14_9_a.ipynb"],
            ["11", "12", "13", "14"],
        ),
        (["all.zip", "all/q_11_901_a.ipynb", "all/r_12_902_a.ipynb"], ["11", "12", "all"]),
        (["ada/q_11_901_a.ipynb", "bo/r_12_902_a.ipynb"], ["ada", "bo"]),
        (["40117_10_folds.ipynb", "10_folds_40118.ipynb"], ["40117", "40118"]),
        (["ada_2026_10_a.ipynb", "bo_2026_10_a.ipynb"], ["ada_2026_10_a", "bo_2026_10_a"]),
        (["1_11_901_a.ipynb", "LATE_anon_b3Zt9_902_a.ipynb"], ["11", "anon_b3Zt9"]),
        (["team_1_40117_9930021_p.ipynb", "red_1_40121_9930022_p.ipynb"], ["40117", "40121"]),
        (["lab_2_1_40117_9930021_p.ipynb", "team_2_40121_text.html"], ["40117", "40121"]),
        (["q_40117_9930021_20260303_p.ipynb", "r_12_9902_2026_p.ipynb"], ["12", "40117"]),
        (["Default group_assignsubmission_file/p.ipynb"], ["0"]),
        ([f"HW_7_a_q_{word}_2026-03-03-21-05-44_p.ipynb" for word in ATTEMPT], ["q"]),
        (["31-5 - N0123456 - Ada Quill- Mar 3, 2026 9:05 PM - a.ipynb"], ["31"]),
    ],
)
def test_each_sender_is_told_apart(term, names, senders):
    expected = Expected("10_folds", ["10_folds"], [], lambda _: False)
    with archive.entries_of(term.zip(dict.fromkeys(names, b""))) as entries:
        assert [upload[0].label.key for _, upload in sort_out(entries, expected).uploads] == senders


def test_a_loose_notebook_is_collected_whatever_its_ending(term):
    work = dict.fromkeys(["a.ipynb", "b.json", "c"], term.notebook(2))
    assert "d.json is no notebook" in term.collect(term.zip(work | {"d.json": b"{}"}))
    term.grade()
    assert term.scores("07") == dict.fromkeys("abc", "8")


def test_no_entry_leaves_its_folder(term):
    link = zipfile.ZipInfo("c/ridge.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    names = [
        "../out.ipynb",
        "a/../b/ridge.ipynb",
        "a\\..\\..\\out.py",
        "a/x",
        "a/x/y",
        "a/" + "n" * 300,
    ]
    entries = dict.fromkeys([*names, "/b/ridge.ipynb", "-\x1b[2J$(x)/ridge.ipynb"], b"text")
    said = term.collect(term.zip(entries | {link: b"../b/ridge.ipynb"}))
    assert {student: list(files) for student, files in term.submitted().items()} == {
        "2J_x": ["ridge.ipynb"],
        "a": ["n" * 200, "x", "x (2)/y"],
        "b": ["ridge.ipynb"],
        "c": ["REFUSED.txt"],
    }
    assert "\x1b" not in said and not list(term.desk.rglob("out.*"))
    folder = term.folder({"a/ridge.ipynb": b"a", "q_11_901_..": b"x"})
    (folder / "a" / "secret").symlink_to(term.file("private"))
    assert "secret is a link" in term.run("collect", "08", folder) and b"private" not in term.kept()


def test_one_oversized_attempt_spares_the_class_but_a_bomb_is_refused(term, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_SUBMISSION_MB", 2)
    monkeypatch.setattr(archive, "MAX_SWOLLEN_MB", 2)
    said = term.collect(term.zip({"a.ipynb": bytes(3 * 2**20), "b.ipynb": b"fine"}))
    assert "a: refused: it is over 2 MB" in said and term.notebooks() == {"a": None, "b": b"fine"}
    bomb = term.zip({f"s{n}.ipynb": bytes(2**20) for n in range(4)})
    assert "zip bomb" in term.collect(bomb, status=1) and list(term.submitted()) == ["a", "b"]


@settings(max_examples=150)
@given(
    prefix=st.sampled_from(["", "a/", "q_11_901_", "A_5_assignsubmission_file_"]),
    names=st.lists(st.lists(st.sampled_from(ODD_PARTS), min_size=1, max_size=5), max_size=5),
)
def test_any_names_unpack_inside_a_folder_with_no_file_lost(tmp_path, prefix, names):
    entries = {f"{prefix}{''.join(parts)}": b"%d" % n for n, parts in enumerate(names)}
    with zipfile.ZipFile(path := tmp_path / "download.zip", "w") as download:
        for name, content in entries.items():
            download.writestr(zipfile.ZipInfo(name), content)
    with archive.entries_of(path) as found:
        for _, upload in sort_out(found, Expected("ps", ["ps"], [], lambda _: False)).uploads:
            sent_files, refusals = unpacking.admitted(upload)
            files, folder = unpacking.unpack(sent_files, refusals), Path(mkdtemp(dir=tmp_path))
            assert all((folder / name).resolve().parent.is_relative_to(folder) for name in files)
            write_files(folder, files)
            assert read_files(folder) == files and "timestamp.txt" not in files
            assert len(files) == max(len(sent_files), 1)
