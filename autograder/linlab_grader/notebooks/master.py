"""The instructor's version of a notebook: the cells that nbgrader tracks, with hidden tests."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linlab_grader.notebooks.reading import Cell, Notebook

CHECK_PREFIX = "check_"
ILLUSTRATION = "illustration"  # the tag of a lesson's cell that nobody marks, so graders skip


@dataclass(frozen=True)
class Tracked:
    """A cell as nbgrader's gradebook records it."""

    grade_id: str
    kind: str
    source: str
    checksum: str | None
    locked: bool
    solution: bool
    task: bool
    points: float | None

    @property
    def is_test(self) -> bool:
        return self.points is not None and self.kind == "code" and not (self.solution or self.task)

    def is_unanswered(self, text: str) -> bool:
        return text.strip() in ("", self.source.strip())

    @classmethod
    def of(cls, cell: Any) -> "Tracked":
        """From a cell that nbgrader's `generate_assignment` is about to record."""
        flags = cell.metadata.nbgrader
        graded, task = flags.get("grade", False), flags.get("task", False)
        solution = flags.get("solution", False)
        return cls(
            flags.grade_id,
            cell.cell_type,
            cell.source,
            flags.get("checksum"),
            not solution and (graded or flags.get("locked", False)),
            solution,
            task,
            float(flags.points) if graded or task else None,
        )

    def metadata(self) -> dict[str, Any]:
        flags = {
            "cell_type": self.kind,
            "grade": self.points is not None and not self.task,
            "grade_id": self.grade_id,
            "locked": self.locked,
            "schema_version": 3,
            "solution": self.solution,
            "task": self.task,
        }
        optional = {"checksum": self.checksum, "points": self.points}
        return {"nbgrader": flags | {k: v for k, v in optional.items() if v is not None}}


@dataclass(frozen=True)
class Master:
    name: str
    kernelspec: dict[str, Any]
    cells: dict[str, Tracked]  # by grade id, in the notebook's order
    released: dict[str, Cell]  # the same cells as students got them
    lesson: str
    layout: list[Cell]  # every released cell, tracked or not

    @cached_property
    def code(self) -> list[str]:
        return [cell.source for cell in self.layout if cell.kind == "code"]

    def cell_before(self, grade_id: str) -> Cell | None:
        pairs = itertools.pairwise(self.layout)
        return next((before for before, cell in pairs if cell.grade_id == grade_id), None)

    @classmethod
    def of(
        cls, name: str, kernelspec: dict[str, Any], tracked: list[Tracked], layout: Notebook
    ) -> "Master":
        """The gradebook keeps no order or cell ids, so those come from the released `layout`."""
        shown = {cell.grade_id: cell for cell in layout.cells if cell.grade_id}
        order = {grade_id: index for index, grade_id in enumerate(shown)}
        cells = {t.grade_id: t for t in sorted(tracked, key=lambda t: order.get(t.grade_id, 1e9))}
        released = {i: shown.get(i) or Cell(t.kind, t.source, i) for i, t in cells.items()}
        return cls(name, kernelspec, cells, released, layout.lesson, layout.cells)
