"""Decide which of the marks in returned sheets are saved, and why each of the others is not."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from linlab_grader.assignment.plan import Plan
from linlab_grader.markers.codes import CODE, answer_code, place_code
from linlab_grader.markers.sheets import SheetRow
from linlab_grader.markers.teams import Team, answers_of
from linlab_grader.pages.rendering import points
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.standings import Item, Standing

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")

ManualMarks = dict[tuple[str, CellKey], tuple[float, str]]  # by student and cell


class _Flagged(Exception):
    """Why a mark is not saved."""


@dataclass
class Returned:
    marks: ManualMarks = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: int = 0
    blank: int = 0

    def add(self, items: dict[str, Item], score: float, comment: str, overwrite: bool) -> None:
        """Take the mark for every member of a team, or raise and take it for none."""
        new = {s: _against_gradebook(item, score, comment, overwrite) for s, item in items.items()}
        for student, item in items.items():
            if new[student] == (item.grade.manual, item.comment) and not item.outdated:
                self.unchanged += 1
                continue
            self.marks[student, item.mark.key] = new[student]
            if item.grade.manual not in (None, new[student][0]):
                self.replaced.append(f"{student}, {item.label}: {item.grade.manual:g} → {score:g}")


def take_back(plan: Plan, teams: list[Team], rows: list[SheetRow], overwrite: bool) -> Returned:
    filled = [row for row in rows if row.mark or row.comment]
    returned = Returned(blank=len(rows) - len(filled))
    places = {
        place_code(plan.assignment, standing.student, cell): (number, standing, cell)
        for cell in [(master.name, name) for master in plan.masters for name in master.cells]
        for number, team in enumerate(teams)
        for standing in team
    }
    by_answer: dict[tuple[int, CellKey], list[SheetRow]] = defaultdict(list)
    for row in filled:
        if not (parts := CODE.fullmatch(row.code)) or parts[1] not in places:
            unknown = f"no answer in {plan.assignment} has the code {row.code!r}"
            returned.flagged.append(f"{row.where}: {unknown}")
            continue
        number, standing, cell = places[parts[1]]
        if change := _change_since(plan, standing, cell, row.code):
            returned.flagged.append(f"{row.where} ({standing.student}, {cell[1]}): {change}")
        else:
            by_answer[number, cell].append(row)
    for (number, cell), alike in by_answer.items():
        items = answers_of(teams[number])[cell]
        try:
            returned.add(items, *_agreed(alike, next(iter(items.values()))), overwrite)
        except _Flagged as reason:
            where = " and ".join(row.where for row in alike)
            returned.flagged.append(f"{where} ({', '.join(items)}, {cell[1]}): {reason}")
    return returned


def marks_to_share(teams: list[Team]) -> ManualMarks:
    """What one member was given in the formgrader, or before another joined the team."""
    shared = ManualMarks()
    for team in (team for team in teams if team[1:]):
        answers = answers_of(team)
        for student, item in ((m.student, item) for m in team for item in m.unmarked):
            marked = [other for other in answers[item.mark.key].values() if not other.outdated]
            given = {m.grade.manual: m.comment for m in marked if m.grade.manual is not None}
            if len(given) == 1:
                shared[student, item.mark.key] = _against_gradebook(item, *given.popitem(), False)
    return shared


def _change_since(plan: Plan, standing: Standing, cell: CellKey, code: str) -> str:
    item = next((item for item in standing.items if item.mark.key == cell), None)
    if item is None:
        return f"the submission is now {'; '.join([standing.status, *standing.notes])}"
    if answer_code(plan.assignment, standing.student, item.mark) != code:
        return "the answer has changed since this sheet was made"
    return ""


def _agreed(rows: list[SheetRow], item: Item) -> tuple[float, str]:
    scores = [_score(row, item.mark.max_score) for row in rows]
    if len(set(scores)) > 1:
        raise _Flagged(f"conflict: marked {' and '.join(map(points, scores))}")
    return scores[0], "\n\n".join(dict.fromkeys(row.comment for row in rows if row.comment))


def _score(row: SheetRow, most: float) -> float:
    if row.problem:
        raise _Flagged(row.problem)
    if not row.mark:
        raise _Flagged("there is a comment but no mark")
    if not _NUMBER.fullmatch(row.mark):
        raise _Flagged(f"{row.mark!r} is not a plain number, such as 1.5 or 1,5")
    score = float(row.mark.replace(",", "."))
    if math.isclose(score, most):
        return most
    if not 0 <= score <= most:
        raise _Flagged(f"{row.mark} is outside the range from 0 to {most:g}")
    return score


def _against_gradebook(
    item: Item, score: float, comment: str, overwrite: bool
) -> tuple[float, str]:
    """The score and comment to save. A blank comment never erases one."""
    says_nothing_new = " ".join(comment.split()) in " ".join(item.comment.split())
    advice = "--overwrite takes the sheet's"
    if overwrite or item.outdated:
        return score, comment or item.comment
    if item.grade.manual is None:
        both = "\n\n".join(filter(None, [item.comment, comment]))
        return score, item.comment if says_nothing_new else both
    if not math.isclose(score, item.grade.manual):
        raise _Flagged(
            f"conflict: marked {score:g}, but the gradebook has {item.grade.manual:g}; {advice}"
        )
    if item.comment and not says_nothing_new:
        raise _Flagged(f"conflict: the gradebook has this mark with another comment; {advice}")
    return item.grade.manual, item.comment or comment
