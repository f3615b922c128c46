"""The entries of a download, be it a zip or a folder. Nothing is unpacked until it is asked for."""

import fnmatch
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from linlab_grader.errors import CourseError
from linlab_grader.store import CLUTTER

MAX_ENTRIES = 200_000
MAX_DOWNLOAD_MB = 20_000
# Notebooks shrink about tenfold in a zip. Above this size, a hundredfold is taken for a bomb.
MAX_SWOLLEN_MB, MAX_RATIO = 500, 100

_CLUTTER = re.compile("|".join(map(fnmatch.translate, [*CLUTTER, "Thumbs.db", "desktop.ini"])))
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_LINK = "is a link or a special file"


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    refusal: str = ""  # why it must not be unpacked
    zipped: str = ""  # its date in a zip. A folder's dates may only say when it was copied

    @property
    def path(self) -> str:
        return "/".join(self.parts)


@contextmanager
def entries_of(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _wanted(_in_folder(path), path)
        return
    if not path.is_file():
        raise CourseError(f"There is no file or folder {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            infos = (info for info in archive.infolist() if not info.filename.endswith(("/", "\\")))
            yield _wanted((_in_zip(archive, info) for info in infos), path)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise CourseError(
            f"{path} is not a zip, or is damaged ({error}). Download it again."
        ) from error


def refuse_oversize(path: Path, entries: list[Entry]) -> None:
    size = sum(entry.size for entry in entries)
    megabytes = size // 2**20
    if megabytes > MAX_DOWNLOAD_MB:
        raise CourseError(f"{path} holds {megabytes} MB. The limit is {MAX_DOWNLOAD_MB} MB.")
    if path.is_file() and megabytes > MAX_SWOLLEN_MB and size > MAX_RATIO * path.stat().st_size:
        raise CourseError(
            f"{path} would unpack to {megabytes} MB, over {MAX_RATIO} times its size, as a zip "
            "bomb does. If you trust it, unzip it and collect the folder."
        )


def _wanted(entries: Iterator[Entry], path: Path) -> list[Entry]:
    found = list(islice(entries, MAX_ENTRIES + 1))
    if len(found) > MAX_ENTRIES:
        raise CourseError(f"{path} holds more than {MAX_ENTRIES} files. Is it the download?")
    kept = (entry for entry in found if entry.parts and not any(map(_CLUTTER.match, entry.parts)))
    return sorted(kept, key=lambda entry: entry.parts)


def _in_folder(root: Path) -> Iterator[Entry]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(root, onerror=fail):
        folders[:] = [name for name in folders if not _CLUTTER.match(name)]
        for path in (Path(parent, name) for name in [*folders, *names]):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                parts = _parts(os.fsencode(path.relative_to(root)))
                refusal = _unsafe(parts) if stat.S_ISREG(status.st_mode) else _LINK
                yield Entry(parts, status.st_size, path.read_bytes, refusal)


def _in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    # macOS writes UTF-8 names without the flag that says so.
    parts = _parts(info.filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437"))
    refusal = _unsafe(parts)
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        refusal = _LINK
    elif info.flag_bits & _ENCRYPTED:
        refusal = "needs a password"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        refusal = "is compressed in an unusual way: unzip the download and collect the folder"
    dated = 1980 < info.date_time[0] <= datetime.now().year + 1
    zipped = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time) if dated else ""
    return Entry(parts, info.file_size, partial(_unzip, archive, info), refusal, zipped)


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size + 1)  # so that one which lies about its size stops there


def _parts(raw: bytes) -> tuple[str, ...]:
    name = UnicodeDammit(raw, user_encodings=["utf-8", "cp437"]).unicode_markup or ""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    return tuple(part for part in parts if part not in ("", "."))


def _unsafe(parts: tuple[str, ...]) -> str:
    if ".." in parts:
        return "would land outside its folder"
    return "has too long a path" if len("/".join(parts).encode()) > 700 else ""
