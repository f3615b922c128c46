"""A class's results as the gradebook now has them: as JSON, and as a table for the terminal."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from linlab_grader.course import Course
from linlab_grader.gradebook import CellKey, Register, StoredGrade, open_gradebook
from linlab_grader.grading import BATCH, Graded
from linlab_grader.plan import Plan
from linlab_grader.results import GRADED, RESULT_FILE, Result

_MAX_LISTED = 15


@dataclass
class _Exercise:
    points: float
    scores: Counter[float] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    by_hand: int = 0


class Summary:
    """Keeps little in memory: graded students' results are read again from autograded/."""

    def __init__(self, course: Course, plan: Plan) -> None:
        self._course, self._plan = course, plan
        self._students: list[str] = []
        self._noted: dict[str, list[str]] = {}
        self._exercises: dict[str, _Exercise] = {}
        self.ungraded: dict[str, Result] = {}
        self.unchanged = 0
        cells = [(name, c.points) for m in plan.masters for name, c in m.cells.items()]
        self._max_score = sum(points or 0 for _, points in cells)
        self._repeated = {n for n, count in Counter(n for n, _ in cells).items() if count > 1}

    def add(self, graded: Graded) -> None:
        student, result = graded.entry.student, graded.entry.result
        self._students.append(student)
        self.unchanged += graded.files is None
        if result.status != GRADED:
            self.ungraded[student] = result
        elif result.notes:
            self._noted[student] = result.notes[:3]
        for mark in result.marks:
            name = self._key(mark.notebook, mark.cell, mark.name)
            exercise = self._exercises.setdefault(name, _Exercise(mark.max_score))
            exercise.by_hand += mark.score is None
            exercise.scores.update([] if mark.score is None else [mark.score])
            exercise.mistakes.update(filter(None, [mark.mistake]))

    def failed_by_all(self) -> bool:
        return any(not e.scores[e.points] and not e.by_hand for e in self._exercises.values())

    def _key(self, notebook: str, cell: str, name: str) -> str:
        return f"{notebook}/{name}" if cell in self._repeated else name

    def write_json(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.write("{")
            for index, (student, entry) in enumerate(self._entries()):
                file.write(f"{',' if index else ''}\n{json.dumps(student)}: {json.dumps(entry)}")
            file.write("\n}\n")

    def _entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        students = sorted(self._students)
        with open_gradebook(self._course) as gradebook:
            register = Register(gradebook, self._plan.assignment)
            for start in range(0, len(students), BATCH):
                some = students[start : start + BATCH]
                grades, penalties = register.grades(some), register.penalties(some)
                for student in some:
                    yield student, self._entry(student, grades.get(student, {}), penalties[student])

    def _entry(
        self, student: str, grades: dict[CellKey, StoredGrade], penalty: float
    ) -> dict[str, Any]:
        path = self._course.autograded(self._plan.assignment, student) / RESULT_FILE
        result = self.ungraded.get(student) or Result.from_json(path.read_bytes())
        exercises = {
            self._key(mark.notebook, mark.cell, mark.name): {
                "score": grades[mark.notebook, mark.cell].score,
                "max_score": mark.max_score,
                "mistake": mark.mistake,
                "message": mark.message,
            }
            for mark in result.marks
        }
        total = sum(grade.score for grade in grades.values())
        return {
            "status": result.status,
            "score": max(0.0, total - penalty) if result.marks else None,
            "max_score": self._max_score,
            "notes": result.notes + [f"late: {penalty:g} points were taken off"] * bool(penalty),
            "exercises": exercises,
        }

    def show(self, console: Console, seconds: float) -> None:
        if self._exercises:
            console.print(self._table())
        with open_gradebook(self._course) as gradebook:
            roster = Register(gradebook, self._plan.assignment).roster()
        missing = sorted(set(roster) - set(self._students))
        _list(console, "Graded, with a note", self._noted, _MAX_LISTED)
        _list(console, "Not graded", {s: [r.status, *r.notes] for s, r in self.ungraded.items()})
        if missing:
            console.print(f"No submission from {len(missing)}: {printable(', '.join(missing))}")
        count = len(self._students) - len(self.ungraded)
        kept = f", {self.unchanged} of them unchanged," if self.unchanged else ""
        console.print(
            f"Graded {count} of {len(self._students)} submissions{kept} in {seconds:.1f} s."
        )

    def _table(self) -> Table:
        table = Table("exercise", title=Text(self._plan.assignment))
        for heading in ("points", "mean", "full marks", "by hand"):
            table.add_column(heading, justify="right")
        table.add_column("commonest mistake")
        for name, exercise in self._exercises.items():
            scores, by_hand = exercise.scores, exercise.by_hand
            mean = sum(s * n for s, n in scores.items()) / max(scores.total(), 1)
            table.add_row(
                Text(name),
                f"{exercise.points:g}",
                "" if by_hand else f"{mean:.2f}",
                "" if by_hand else str(scores[exercise.points]),
                str(by_hand or ""),
                "".join(f"{id} ({count})" for id, count in exercise.mistakes.most_common(1)),
            )
        return table


def _list(
    console: Console, title: str, notes: dict[str, list[str]], most: int | None = None
) -> None:
    if notes:
        console.print(f"{title}:", style="bold")
    for student in sorted(notes)[:most]:
        console.print(printable(f"  {student}: {'; '.join(notes[student])}"))
    if most and len(notes) > most:
        console.print(f"  and {len(notes) - most} more, which --json lists")


def printable(text: str) -> str:
    """Students choose file names, and a terminal obeys control characters."""
    return "".join(character if character.isprintable() else "?" for character in text)
