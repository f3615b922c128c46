"""Find the visible cases that `linlab release` recorded for a lesson."""

import zipfile
from functools import cache
from pathlib import Path

from linlab_kit.marking.plain import loads
from linlab_kit.marking.sheet import Sheet
from linlab_kit.outline import Outline

ARCHIVE = "linlab_kit.zip"


def entry_name(lesson: str) -> str:
    return f"visible/{lesson}.json"


def sheets_of(lesson: str) -> dict[str, Sheet]:
    return _found(lesson)[1]


def outline_of(lesson: str) -> Outline:
    return _found(lesson)[0]


def _found(lesson: str) -> tuple[Outline, dict[str, Sheet]]:
    # The last place serves an author, whose notebook is in source/.
    places = [Path(__file__).parents[1], Path(ARCHIVE), Path("../../release", lesson, ARCHIVE)]
    for place in places:
        if place.is_file() and (found := _read(place.resolve(), lesson, place.stat().st_mtime)):
            return found
    raise FileNotFoundError(
        f"The checks of {lesson} are missing. Put the {ARCHIVE} that came with this notebook in "
        "the same folder, and restart the kernel. In a course folder, run `linlab release`."
    )


@cache
def _read(archive: Path, lesson: str, modified: float) -> tuple[Outline, dict[str, Sheet]] | None:
    entry = zipfile.Path(archive, entry_name(lesson))
    if not entry.exists():
        return None
    records = loads(entry.read_bytes())
    outline = next((each for each in records if isinstance(each, Outline)), Outline())
    return outline, {each.name: each for each in records if isinstance(each, Sheet)}
