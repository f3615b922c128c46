"""What lies behind each manual mark: who gave it, the rubric items, and a regrade's reason.

The gradebook has room for only a score and a comment. What is kept here counts only while the
answer is the same and the gradebook still has that score, so the formgrader has the last word.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from linlab_grader.assignment.plan import Plan
from linlab_grader.assignment.results import Mark
from linlab_grader.base.files import digest
from linlab_grader.base.stored import read_json, write_json
from linlab_grader.course.course import Course
from linlab_grader.notebooks.rubric import Criterion, earlier_places
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.rubrics import Rubrics


@dataclass(frozen=True)
class Reading:
    """What one marker made of one answer."""

    marker: str
    points: float  # on top of the items earned. With no rubric, the whole mark
    rubric: str = ""  # the key of the items as the marker saw them
    earned: list[int] = field(default_factory=list)  # places among those items
    # The rest is known only of marks that were given in a marker's page.
    comment: str = ""
    round: int = 0
    time: int = 0  # in milliseconds, by the marker's clock


@dataclass(frozen=True)
class Regrade:
    before: float | None
    score: float
    reason: str


@dataclass(frozen=True)
class Marking:
    answer: str  # as in its `Mark`
    first: Reading | None = None  # the one that counts
    saved: float | None = None  # the score that the gradebook was last given for `first`
    second: Reading | None = None  # only for comparing markers
    regrade: Regrade | None = None


@dataclass(frozen=True)
class Scored:
    """A reading under today's rubric."""

    score: float
    items: list[tuple[Criterion, bool]] = field(default_factory=list)  # and whether it was earned
    adjustment: float = 0.0
    is_stale: bool = False  # the rubric has an item that the marker never saw


@dataclass
class _MarkingsFile:
    students: dict[str, dict[str, Marking]] = field(default_factory=dict)  # by "notebook/cell"
    rubrics: dict[str, list[Criterion]] = field(default_factory=dict)
    announced: dict[str, list[Criterion]] = field(default_factory=dict)  # by "notebook/cell"
    format: Literal[1] = 1


class Markings:
    def __init__(self, course: Course, plan: Plan) -> None:
        self.rubrics = Rubrics(course, plan)
        self._path = _path(course, plan.assignment)
        self._file = _read(self._path)

    def of(self, student: str, mark: Mark) -> Marking:
        """An empty one, unless this very answer has been marked."""
        known = self._file.students.get(student, {}).get("/".join(mark.key))
        return known if known and known.answer == mark.answer else Marking(mark.answer)

    def __iter__(self) -> Iterator[tuple[str, CellKey, Marking]]:
        for student, cells in self._file.students.items():
            for name, marking in cells.items():
                notebook, _, cell = name.partition("/")
                yield student, (notebook, cell), marking

    def put(self, student: str, key: CellKey, marking: Marking) -> None:
        self._file.students.setdefault(student, {})["/".join(key)] = marking

    def keep_rubric(self, key: CellKey, criteria: list[Criterion]) -> str:
        """The key by which a reading names these items."""
        self._file.announced.setdefault("/".join(key), criteria)
        self._file.rubrics[name := digest({}, repr(criteria))[:12]] = criteria
        return name

    def note_rubric(self, key: CellKey) -> list[Criterion]:
        """Remember today's items, and give those that were remembered before."""
        name, now = "/".join(key), self.rubrics[key].criteria
        before = self._file.announced.get(name, now)
        self._file.announced[name] = now or before
        return before

    def scored(self, reading: Reading, key: CellKey, most: float) -> Scored:
        if not (seen := self._file.rubrics.get(reading.rubric)):
            return Scored(reading.points)
        # A rubric that can no longer be read as items must move nobody's mark.
        now = self.rubrics[key].criteria or self._file.announced.get("/".join(key), seen)
        places = earlier_places(seen, now)
        pairs = enumerate(seen) if places is None else zip(places, now, strict=True)
        items = [(criterion, place in reading.earned) for place, criterion in pairs]
        total = within(sum(criterion.points for criterion, earned in items if earned), most)
        return Scored(within(total + reading.points, most), items, reading.points, places is None)

    def write(self) -> None:
        write_json(self._path, self._file)


def within(score: float, most: float) -> float:
    return round(min(max(score, 0.0), most), 6)


def hand_over_markings(course: Course, assignment: str, new_owners: dict[str, str]) -> None:
    """For work that has proved to be another student's."""
    file = _read(path := _path(course, assignment))
    if moving := {s: file.students.pop(s) for s in new_owners if s in file.students}:
        file.students |= {new_owners[student]: cells for student, cells in moving.items()}
        write_json(path, file)


def _read(path: Path) -> _MarkingsFile:
    way_back = "Restore it from a backup, or delete it and read the markers' files again."
    return read_json(path, _MarkingsFile, way_back) or _MarkingsFile()


def _path(course: Course, assignment: str) -> Path:
    return course.state / "markings" / f"{assignment}.json"
