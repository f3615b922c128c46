"""Rebuild a submission on its master: the student's answers, amid the instructor's locked cells."""

from collections import defaultdict
from dataclasses import dataclass, replace

from linlab_grader.notebooks.code import additions, defined_functions
from linlab_grader.notebooks.master import Master, Tracked
from linlab_grader.notebooks.reading import Cell, Notebook


@dataclass(frozen=True, eq=False)
class Placed:
    cell: Cell
    tracked: Tracked | None = None  # None for a cell that nbgrader does not track

    @property
    def untouched(self) -> bool:
        return bool(self.tracked and self.cell.source.strip() in ("", self.tracked.source.strip()))


@dataclass(frozen=True)
class Rebuilt:
    cells: list[Placed]
    notes: list[str]


def match_cells(notebook: Notebook, master: Master) -> dict[str, list[int]]:
    """For each grade id, the positions of the cells that claim it, by the best evidence."""
    by_id = {id: name for name, cell in master.released.items() for id in cell.ids}
    claims: dict[str, list[int]] = defaultdict(list)
    unclaimed = {}
    for position, cell in enumerate(notebook.cells):
        names = [cell.grade_id, *(by_id.get(id, "") for id in cell.ids)]
        if name := next((name for name in names if name in master.cells), None):
            claims[name].append(position)
        else:
            unclaimed[position] = cell
    for name, tracked in master.cells.items():
        if name not in claims:
            alike = [p for p, cell in unclaimed.items() if _resembles(cell, tracked, master)]
            for position in alike[:1] if tracked.locked else alike[-1:]:
                claims[name].append(position)
                del unclaimed[position]
    return dict(claims)


def _resembles(cell: Cell, tracked: Tracked, master: Master) -> bool:
    if tracked.locked:
        return cell.source.strip() == master.released[tracked.grade_id].source.strip()
    if tracked.kind == cell.kind == "code" and (asked := defined_functions(tracked.source)):
        return asked[0] in defined_functions(cell.source)
    return False


def rebuild(notebook: Notebook, master: Master, is_lesson: bool) -> Rebuilt:
    claims, notes = match_cells(notebook, master), list[str]()
    slots = [[Placed(replace(cell, grade_id=""))] for cell in notebook.cells]
    for name, positions in claims.items():
        tracked, released = master.cells[name], master.released[name].source.strip()
        edited = [p for p in positions if notebook.cells[p].source.strip() not in ("", released)]
        # Of copies, the last attempt is the answer, and an intact one is the locked cell.
        preferred = [p for p in positions if (p in edited) != tracked.locked]
        chosen = (preferred or positions)[-1]
        for position in set(positions) - set(edited):
            slots[position] = []
        slots[chosen] = _place(notebook.cells[chosen], tracked, master, is_lesson, notes)
        if len(positions) > 1:
            notes.append(f"cell {name} was copied")
    cells = [placed for slot in slots for placed in slot]
    if any(notebook.cells[p].grade_id != name for name, at in claims.items() for p in at[-1:]):
        notes.append("cells had lost their nbgrader metadata, and were matched by id or content")
    _restore_order(cells, master, notes)
    return Rebuilt(cells, notes)


def _place(
    cell: Cell, tracked: Tracked, master: Master, is_lesson: bool, notes: list[str]
) -> list[Placed]:
    name, released = tracked.grade_id, master.released[tracked.grade_id]
    if cell.kind != tracked.kind:
        notes.append(f"cell {name} had changed type, and was changed back")
    if not tracked.locked:
        return [Placed(replace(cell, kind=tracked.kind, ids=released.ids, tags=()), tracked)]
    original = [_original(tracked, master)]
    if cell.source.strip() in (released.source.strip(), tracked.source.strip()):
        return original
    added = additions(cell.source, released.source, is_lesson) if tracked.kind == "code" else ""
    notes.append(
        f"locked cell {name} was edited, and was restored" + "; additions kept" * bool(added)
    )
    return [Placed(Cell("code", added)), *original] if added else original


def _original(tracked: Tracked, master: Master) -> Placed:
    released = master.released[tracked.grade_id]
    return Placed(replace(released, kind=tracked.kind, source=tracked.source), tracked)


def _restore_order(cells: list[Placed], master: Master, notes: list[str]) -> None:
    """Put back missing cells, and locked ones that were moved. Answers keep their order."""
    present = {placed.tracked.grade_id: placed for placed in cells if placed.tracked}
    in_order = _longest_ordered(list(present), list(master.cells), master)
    for name, placed in present.items():
        if master.cells[name].locked and name not in in_order:
            cells.remove(placed)
    end = 0  # just past every cell that the master has earlier
    for name, tracked in master.cells.items():
        if name in in_order or (name in present and not tracked.locked):
            position = cells.index(present[name])
            if position >= end or not tracked.locked:
                end = max(end, position + 1)
                continue
            cells.pop(position)
            end -= 1
        notes.append(
            f"cell {name} was {'moved' if name in present else 'missing'}, and was put back"
        )
        # A test waits for the cells that the student added, and a stub must not override them.
        while tracked.is_test and end < len(cells) and cells[end].tracked is None:
            end += 1
        cells.insert(end, _original(tracked, master))
        end += 1


def _longest_ordered(found: list[str], order: list[str], master: Master) -> set[str]:
    """The most cells that are still in the master's order, with answers counting for more."""
    rank = {name: index for index, name in enumerate(order)}
    chains: list[tuple[int, list[str]]] = []
    for name in found:
        weight, chain = max((c for c in chains if rank[c[1][-1]] < rank[name]), default=(0, []))
        chains.append((weight + (1 if master.cells[name].locked else len(order)), [*chain, name]))
    return set(max(chains, default=(0, []))[1])
