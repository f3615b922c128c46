"""Folders as plain data, and replacing one folder by another."""

import fnmatch
import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Files = dict[str, bytes]  # by relative path, with forward slashes


def is_ignored(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


def list_files(folder: Path, ignore: Sequence[str] = (), links: bool = False) -> dict[str, Path]:
    """Regular files only. Links are left out unless asked for: one could lead to others' work."""

    def wanted(name: str) -> bool:
        return not is_ignored(name, ignore)

    def fail(error: OSError) -> None:
        raise error

    found = {}
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=links):
        folders[:] = filter(wanted, folders)
        for path in (Path(parent, name) for name in names if wanted(name)):
            if path.is_file() if links else stat.S_ISREG(path.lstat().st_mode):
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))


def read_files(folder: Path, ignore: Sequence[str] = (), links: bool = False) -> Files:
    return {name: path.read_bytes() for name, path in list_files(folder, ignore, links).items()}


def overlay(below: Files, above: Files) -> Files:
    """Both sets of files. Where they clash, even as a file against a folder, `above` wins."""
    folders = {str(parent) for name in above for parent in Path(name).parents}
    kept = {
        name: content
        for name, content in below.items()
        if name not in folders and not any(str(parent) in above for parent in Path(name).parents)
    }
    return kept | above


def write_files(folder: Path, files: Files, mode: int | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        if path.parent != folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if mode is not None:
            path.chmod(mode)


def digest(files: Files, salt: str = "") -> str:
    total = hashlib.sha256(salt.encode())
    for name in sorted(files):
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return total.hexdigest()


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a folder beside `folder`, which takes its place if the block succeeds."""
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))

    def tidy() -> None:
        if old.exists() and not folder.exists():  # a run was stopped between the two renames
            old.rename(folder)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)

    tidy()
    new.mkdir(parents=True)
    try:
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        tidy()
