"""One student's marks in the terminal, and a change to one of them with its reason."""

from dataclasses import replace

from linlab_grader.base.errors import CourseError
from linlab_grader.base.terminal import console, printable, show_list
from linlab_grader.markers.taking_back import read_score
from linlab_grader.pages.rendering import points
from linlab_grader.records.manual_marks import save_marks
from linlab_grader.records.markings import Regrade
from linlab_grader.records.standings import Item, Standing, Standings


def change_mark(standings: Standings, setting: str, reason: str) -> str:
    """`setting` is NAME=MARK, for the one student in `standings`. Says what was changed."""
    (standing,) = standings
    name, _, typed = (part.strip() for part in setting.rpartition("="))
    if not standing.has_marks:
        raise CourseError(
            printable(f"{standing.student} has no marks: {'; '.join(standing.notes)}")
        )
    found = [item for item in standing.items if item.label == name]
    found = found or [item for item in standing.items if item.mark.cell == name]
    if len(found) != 1:
        names = ", ".join(item.label for item in standing.items)
        raise CourseError(f"--set takes NAME=MARK, where NAME is one of: {names}")
    (item,) = found
    score = read_score(typed, item.mark.max_score)
    before = None if item.score is None else item.score - (item.grade.extra or 0.0)
    # Mending a slip in a regrade is no second regrade.
    regrade = Regrade(item.regrade.before if item.regrade else before, score, reason)
    place = standing.student, item.mark.key
    standings.markings.put(*place, replace(item.marking, regrade=regrade))
    save_marks(standings.course, standings.plan, {place: (score, item.comment)}, standings.markings)
    return f"{item.label}: {_shown(before)} → {points(score)}"


def show_marks(standing: Standing) -> None:
    total = f"{_shown(standing.score)} of {points(standing.max_score)}"
    lines = [line for item in standing.items for line in _lines(item)] + standing.notes
    so_far = " so far" if standing.has_marks and not standing.is_final else ""
    show_list(f"{standing.student} has {total}{so_far}", lines)
    if not lines:
        console.print(printable(f"{standing.student} has nothing to mark."))


def _lines(item: Item) -> list[str]:
    details, reading = [], item.marking.first
    if item.grade.manual is None or item.grade.auto is not None:
        details.append(item.mark.message)
    if item.grade.manual is not None and item.grade.auto is not None:
        details.append(f"The grader gave {points(item.grade.auto)}.")
    if item.by_marker and reading:
        details += [
            f"{'✓' if has else '✗'} {c.points:g}: {c.text}" for c, has in item.by_marker.items
        ]
        details.append(reading.marker and f"Marked by {reading.marker}.")
    if item.grade.extra:
        details.append(f"Extra credit: {points(item.grade.extra)}")
    details.append(item.comment and f"Comment: {item.comment}")
    if item.regrade:
        details.append(f"Changed from {_shown(item.regrade.before)}: {item.regrade.reason}")
    head = f"{item.label}: {_shown(item.score)} of {points(item.mark.max_score)}"
    return [head, *(f"    {' '.join(line.split())}" for line in details if line)]


def _shown(score: float | None) -> str:
    return "no mark" if score is None else points(score)
