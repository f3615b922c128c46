"""Tell which answers are no longer those that a marker saw."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from linlab_grader.assignment.results import Mark, Result, Seen
from linlab_grader.base.files import Files, digest, read_files
from linlab_grader.notebooks.answers import (
    DIGEST_LENGTH,
    code_for,
    digest_of,
    figure_before,
    work_for,
)
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import Cell
from linlab_grader.notebooks.writing import as_submitted
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.rubrics import Rubrics

_ADDRESS = re.compile(r"0x[0-9a-f]+")  # of an object in memory, which differs in every run
_FAILED = "failed"  # in place of a figure's digest


def note_changes(
    rubrics: Rubrics, result: Result, graded: Files, last: Result | None, on_show: Path
) -> list[CellKey]:
    """Note in `result` what markers will see, and give the cells for which they saw other work.

    `on_show` is the student's folder in autograded/, as the last grading left it.
    """
    earlier = {mark.key: mark for mark in (last.marks or last.earlier if last else [])}
    before = (last and last.seen) or _seen_in(on_show, rubrics, result.marks or [*earlier.values()])
    result.seen = _seen(rubrics, graded, result.marks) if result.has_marks else before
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
    if old.cited not in ("", new.cited) and new.cited and old.code != new.code:
        return True
    # An answer that was marked with no figure to go by was marked on its own words.
    same_figure = not new.figure or old.figure in ("", _FAILED, new.figure)
    return not (same_figure and old.outputs in ("", new.outputs)) and old.code != new.code


def _seen_in(folder: Path, rubrics: Rubrics, marks: list[Mark]) -> list[Seen]:
    """Where no result has it, another grader ran the code, and outputs cannot be compared."""
    with suppress(OSError, ValueError, KeyError):  # missing or damaged
        return [
            replace(s, outputs="", figure="") for s in _seen(rubrics, read_files(folder), marks)
        ]
    return []


def _seen(rubrics: Rubrics, graded: Files, marks: list[Mark]) -> list[Seen]:
    masters = rubrics.plan.masters
    given = {cell.source.strip() for master in masters for cell in master.layout}
    automatic = {mark.key for mark in marks if mark.score is not None or mark.pending}
    names = {f"{master.name}.ipynb" for master in masters}
    notebooks = {name: as_submitted(graded[name])["cells"] for name in names & graded.keys()}
    others = digest({name: content for name, content in graded.items() if name not in notebooks})
    every = (_cell(raw) for name in sorted(notebooks) for raw in notebooks[name])
    code = digest_of([others, *(cell.source for cell in every if cell.kind == "code")])
    found = []
    for master in masters:
        raw = notebooks.get(f"{master.name}.ipynb", [])
        cells, outputs = list(map(_cell, raw)), [each.get("outputs", []) for each in raw]
        for at, cell in enumerate(cells):
            tracked, key = master.cells.get(cell.grade_id), (master.name, cell.grade_id)
            if not tracked or not (tracked.solution or tracked.points is not None):
                continue
            is_automatic = tracked.is_test and key in automatic
            work = (
                _answer_before(master, cells, at)
                if is_automatic
                else work_for(master, cells, at, given)
            )
            texts = [
                t for n in work if n != at or tracked.solution for t in _texts(cells[n], graded)
            ]
            shown = _shown([output for n in (*work, at) for output in outputs[n]])
            before = figure_before(master, cells, at) if tracked.points else []
            figure = _figure([output for n in before for output in outputs[n]])
            cited = [cells[n].source for n in code_for(master, cells, at, given, rubrics[key])]
            cited_digest = digest_of(cited) if cited else ""
            found.append(Seen(key, digest_of(texts), shown, figure, code, cited_digest))
    return found


def _cell(raw: dict[str, Any]) -> Cell:
    """With its missing cells put back, a graded notebook may be over the limits on submissions."""
    grade_id = raw["metadata"].get("nbgrader", {}).get("grade_id", "")
    source, attachments = "".join(raw["source"]), raw.get("attachments", {})
    return Cell(raw["cell_type"], source, grade_id, attachments=attachments)


def _figure(outputs: list[dict[str, Any]]) -> str:
    if any("ename" in output for output in outputs):
        return _FAILED
    return _shown(outputs) if outputs else ""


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
