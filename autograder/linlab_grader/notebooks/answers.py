"""The work behind each mark: which cells a marker is shown, and digests of the answers."""

import hashlib
import re
from itertools import takewhile

from linlab_grader.notebooks.code import defined_functions
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import Cell
from linlab_grader.notebooks.rebuild import RebuiltCell
from linlab_grader.notebooks.rubric import Rubric

DIGEST_LENGTH = 16


def work_for(master: Master, cells: list[Cell], at: int, given: set[str]) -> list[int]:
    """The positions of the cells that a marker reads, to mark the one at `at`."""

    def carries_on(n: int) -> bool:
        return is_added(cells[n], given) or not (cells[n].grade_id or cells[n].source.strip())

    if not master.cells[cells[at].grade_id].solution:  # a task or a test may be about anything
        return [n for n in range(len(cells)) if n == at or is_own(master, cells[n], given)]
    # Students often carry on in cells of their own, next to the answer cell.
    sides = range(at - 1, -1, -1), range(at + 1, len(cells))
    return sorted([at, *(n for side in sides for n in takewhile(carries_on, side))])


def figure_before(master: Master, cells: list[Cell], at: int) -> list[int]:
    """A question is about what the last given or answered code before it showed, if any did."""
    if master.cells[cells[at].grade_id].solution:
        for n in reversed(range(at)):
            if (tracked := master.cells.get(cells[n].grade_id)) and tracked.kind == "code":
                return [] if tracked.is_test else [n]
    return []


def code_for(
    master: Master, cells: list[Cell], at: int, given: set[str], rubric: Rubric
) -> list[int]:
    """The student's code above a question that its rubric cites: as "code", or by `name`."""
    names = set(re.findall(r"`(\w+)", rubric.text))
    is_all = re.search(r"\bcode\b", rubric.text, re.IGNORECASE)
    return [
        n
        for n, cell in enumerate(cells[:at] if is_all or names else [])
        if cell.kind == "code"
        and is_own(master, cell, given)
        and (is_all or names & {cell.grade_id, *defined_functions(cell.source)})
    ]


def is_own(master: Master, cell: Cell, given: set[str]) -> bool:
    tracked = master.cells.get(cell.grade_id)
    return tracked.solution if tracked else is_added(cell, given)


def is_added(cell: Cell, given: set[str]) -> bool:
    """Whether the student wrote or changed a cell that nbgrader does not track."""
    return not cell.grade_id and bool(cell.source.strip()) and cell.source.strip() not in given


def answer_digests(master: Master, cells: list[RebuiltCell]) -> dict[str, str]:
    """By grade id. A test's work is the answer cell before it, with any cells added since."""
    digests, recent = {}, list[str]()
    everything = [p.cell.source for p in cells if not (p.tracked and p.tracked.locked)]
    for placed in cells:
        tracked, source = placed.tracked, placed.cell.source
        if tracked is None:
            recent += [source] if placed.cell.kind == "code" and source not in master.code else []
        elif tracked.solution:
            recent = [source] if tracked.kind == "code" else recent
            pictures = [str(bundle) for bundle in placed.cell.attachments.values()]
            digests[tracked.grade_id] = digest_of([source, *pictures])
        else:
            digests[tracked.grade_id] = digest_of(everything if tracked.task else recent)
    return digests


def digest_of(texts: list[str]) -> str:
    kept = "\0".join(filter(None, map(str.strip, texts)))
    return hashlib.sha256(kept.encode()).hexdigest()[:DIGEST_LENGTH]
