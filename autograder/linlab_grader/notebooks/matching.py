"""Decide which of a student's cells are which of the master's, by the best evidence there is."""

from collections import defaultdict

from linlab_grader.notebooks.code import defined_functions
from linlab_grader.notebooks.master import Master, Tracked
from linlab_grader.notebooks.reading import Cell, Notebook

Claims = dict[str, list[int]]  # by grade id, the positions of the cells that claim it


def match_cells(notebook: Notebook, master: Master) -> Claims:
    """By grade id, then cell id, and then by content."""
    by_id = {id: name for name, cell in master.released.items() for id in cell.ids}
    claims: Claims = defaultdict(list)
    unclaimed = {}
    for position, cell in enumerate(notebook.cells):
        names = [cell.grade_id, *(by_id.get(id, "") for id in cell.ids)]
        if name := next((name for name in names if name in master.cells), None):
            claims[name].append(position)
        else:
            unclaimed[position] = cell
    for name, tracked in master.cells.items():
        held = [notebook.cells[position] for position in claims.get(name, [])]
        # An answer may have been typed into a new cell, with its stub left as it was.
        if not held or (tracked.solution and all(tracked.is_unanswered(c.source) for c in held)):
            alike = [p for p, cell in unclaimed.items() if _resembles(cell, tracked, master)]
            for position in alike[:1] if tracked.locked else alike:
                claims[name] = sorted([*claims[name], position])
                del unclaimed[position]
    return dict(claims)


def _resembles(cell: Cell, tracked: Tracked, master: Master) -> bool:
    if tracked.locked:
        return cell.source.strip() == master.released[tracked.grade_id].source.strip()
    if tracked.kind == cell.kind == "code" and (asked := defined_functions(tracked.source)):
        return asked[0] in defined_functions(cell.source)
    return False


def stray_answer(notebook: Notebook, master: Master, name: str, claims: Claims) -> dict[int, str]:
    """By position, text that is not in a hand-marked answer's cell but stands where it should."""
    tracked, cells = master.cells[name], notebook.cells
    question, own = master.cell_before(name), claims.get(name, [])
    asked = [p for p, cell in enumerate(cells) if question and _is_copy(cell, question)]
    if not (asked or own):
        return {}
    found, start = {}, asked[0] if asked else own[0]
    if question and cells[start].source.startswith(question.source):  # typed under the question
        found[start] = cells[start].source.removeprefix(question.source)
    claimed = {position for positions in claims.values() for position in positions} - set(own)
    for position, cell in list(enumerate(cells))[start + 1 :]:
        if position in claimed or (
            position not in own and any(_is_copy(cell, c) for c in master.layout)
        ):
            break
        if (cell.kind == "code") == (tracked.kind == "code") and not tracked.is_unanswered(
            cell.source
        ):
            found[position] = cell.source
    return {position: text.strip() for position, text in found.items() if text.strip()}


def _is_copy(cell: Cell, original: Cell) -> bool:
    same_text = bool(original.source.strip()) and cell.source.strip() == original.source.strip()
    return same_text or bool(set(cell.ids) & set(original.ids))
