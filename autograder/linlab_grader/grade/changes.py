"""Tell which answers are no longer those that a marker saw."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from linlab_grader.assignment.results import Mark, Result, Seen
from linlab_grader.base.errors import Unreadable
from linlab_grader.base.files import Files, digest, read_files
from linlab_grader.notebooks.answers import DIGEST_LENGTH, digest_of, figure_before, work_for
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import Cell, parse_notebook
from linlab_grader.notebooks.writing import as_submitted
from linlab_grader.records.gradebook import CellKey

_ADDRESS = re.compile(r"0x[0-9a-f]+")  # of an object in memory, which differs in every run


def note_changes(
    masters: list[Master], result: Result, graded: Files, last: Result | None, on_show: Path
) -> list[CellKey]:
    """Note in `result` what markers will see, and give the cells for which they saw other work.

    `on_show` is the student's folder in autograded/, as the last grading left it.
    """
    earlier = {mark.key: mark for mark in (last.marks or last.earlier if last else [])}
    before = (last and last.seen) or _seen_in(on_show, masters, result.marks or [*earlier.values()])
    result.seen = _seen(masters, graded, result.marks) if result.has_marks else before
    if not result.has_marks:
        return []
    same_files = (
        last and last.marks and last.fingerprint.submission == result.fingerprint.submission
    )
    old, new = ({seen.key: seen for seen in each} for each in (before, result.seen))
    changed = {key for key in old if not same_files and _differs(old[key], new.get(key))}
    for mark in result.marks:
        if known := earlier.get(mark.key):
            if known.answer[:DIGEST_LENGTH] != mark.answer[:DIGEST_LENGTH]:
                changed.add(mark.key)
        elif mark.key not in old:  # nothing shows what a mark that it has was given for
            changed.add(mark.key)
    result.marks = [
        replace(mark, answer=_version(mark, earlier.get(mark.key), new.get(mark.key), changed))
        for mark in result.marks
    ]
    return sorted(changed)


def _version(mark: Mark, known: Mark | None, seen: Seen | None, changed: set[CellKey]) -> str:
    """Sheets name an answer by this, so it stays as it is until the answer changes."""
    if known and mark.key not in changed:
        return known.answer
    return mark.answer + (seen.text + (seen.code if known else "") if seen else "")


def _differs(old: Seen, new: Seen | None) -> bool:
    """The same code may print another time or draw other pixels, which is no change of answer."""
    if new is None or old.text != new.text:
        return True
    same = old.outputs in ("", new.outputs) and old.figure in ("", new.figure)
    return not same and old.code != new.code


def _seen_in(folder: Path, masters: list[Master], marks: list[Mark]) -> list[Seen]:
    """Where no result has it, another grader ran the code, and outputs cannot be compared."""
    with suppress(OSError, Unreadable, ValueError, KeyError):  # missing or damaged
        return [
            replace(s, outputs="", figure="") for s in _seen(masters, read_files(folder), marks)
        ]
    return []


def _seen(masters: list[Master], graded: Files, marks: list[Mark]) -> list[Seen]:
    given = {cell.source.strip() for master in masters for cell in master.layout}
    automatic = {mark.key for mark in marks if mark.score is not None or mark.pending}
    notebooks = {
        master.name: (parse_notebook(document).cells, document["cells"])
        for master in masters
        if f"{master.name}.ipynb" in graded
        for document in [as_submitted(graded[f"{master.name}.ipynb"])]
    }
    sources = [c.source for cells, _ in notebooks.values() for c in cells if c.kind == "code"]
    others = {name: content for name, content in graded.items() if not name.endswith(".ipynb")}
    code = digest_of([*sources, digest(others)])
    found = []
    for master in masters:
        cells, raw = notebooks.get(master.name, ([], []))
        for at, cell in enumerate(cells):
            tracked, key = master.cells.get(cell.grade_id), (master.name, cell.grade_id)
            if not tracked or not (tracked.solution or tracked.points is not None):
                continue
            if tracked.is_test and key in automatic:
                work = _answer_before(master, cells, at)
            else:
                work = work_for(master, cells, at, given)
            own = [cells[n] for n in work if n != at or tracked.solution]
            texts = [text for each in own for text in _texts(each, graded)]
            outputs = [o for n in (*work, at) for o in raw[n].get("outputs", [])]
            before = figure_before(master, cells, at) if tracked.points else []
            figure = [output for n in before for output in raw[n].get("outputs", [])]
            # An answer that was marked with no figure to go by was marked on its own words.
            drawn = "" if any("ename" in output for output in figure) else _shown(figure)
            found.append(Seen(key, digest_of(texts), _shown(outputs), drawn, code))
    return found


def _answer_before(master: Master, cells: list[Cell], at: int) -> list[int]:
    """A person who overrides a test's score does so for the last answer in code above it."""
    answers = {name for name, t in master.cells.items() if t.solution and t.kind == "code"}
    return [n for n in range(at) if cells[n].grade_id in answers][-1:]


def _texts(cell: Cell, files: Files) -> list[str]:
    """A cell's text, and each picture that is attached to it or that it names."""
    texts = [cell.source, *map(str, cell.attachments.values())]
    if cell.kind == "markdown" and re.search(r"!\[|<img", cell.source, re.IGNORECASE):
        from linlab_grader.notebooks.prose import prose  # only when needed: it is slow to import

        def note(name: str) -> None:
            texts.append(digest({"": files.get(name.removeprefix("./"), b"")}))

        prose(cell.source, cell.attachments, note)
    return texts


def _shown(outputs: list[dict[str, Any]]) -> str:
    """Tracebacks are left out, since they number the cells."""
    parts = [[each.get(part) for part in ("data", "text", "ename", "evalue")] for each in outputs]
    return digest_of([_ADDRESS.sub("", json.dumps(parts))])
