"""Decide which of the marks in returned sheets are saved, and why each of the others is not."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from linlab_grader.gradebook import CellKey
from linlab_grader.markers.codes import CODE, answer_code, place_code
from linlab_grader.markers.sheets import Row
from linlab_grader.pages.rendering import points
from linlab_grader.plan import Plan
from linlab_grader.standings import Item, Standing

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")


class _Flagged(Exception):
    """Why a mark is not saved."""


@dataclass
class Returned:
    marks: dict[tuple[str, CellKey], tuple[float, str]] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: int = 0
    blank: int = 0


def take_back(plan: Plan, standings: list[Standing], rows: list[Row], overwrite: bool) -> Returned:
    filled = [row for row in rows if row.mark or row.comment]
    returned = Returned(blank=len(rows) - len(filled))
    cells = [(master.name, name) for master in plan.masters for name in master.cells]
    places = {place_code(plan.assignment, s.student, c): (s, c) for s in standings for c in cells}
    by_code: dict[str, list[Row]] = defaultdict(list)
    for row in filled:
        by_code[row.code].append(row)
    for code, alike in by_code.items():
        where = " and ".join(row.where for row in alike)
        if not (parts := CODE.fullmatch(code)) or parts[1] not in places:
            returned.flagged.append(
                f"{where}: no answer in {plan.assignment} has the code {code!r}"
            )
            continue
        standing, cell = places[parts[1]]
        where += f" ({standing.student}, {cell[1]})"
        try:
            item = _current_item(plan, standing, cell, code)
            score, comment = _against_gradebook(item, *_agreed(alike, item), overwrite)
        except _Flagged as reason:
            returned.flagged.append(f"{where}: {reason}")
            continue
        if (score, comment) == (item.grade.manual, item.comment) and not item.outdated:
            returned.unchanged += 1
            continue
        returned.marks[standing.student, cell] = score, comment
        if item.grade.manual not in (None, score):
            returned.replaced.append(f"{where}: {item.grade.manual:g} → {score:g}")
    return returned


def _current_item(plan: Plan, standing: Standing, cell: CellKey, code: str) -> Item:
    item = next((item for item in standing.items if item.mark.key == cell), None)
    if item is None:
        raise _Flagged(f"the submission is now {'; '.join([standing.status, *standing.notes])}")
    if answer_code(plan.assignment, standing.student, item.mark) != code:
        raise _Flagged("the answer has changed since this sheet was made")
    return item


def _agreed(rows: list[Row], item: Item) -> tuple[float, str]:
    scores = [_score(row, item.mark.max_score) for row in rows]
    if len(set(scores)) > 1:
        raise _Flagged(f"conflict: marked {' and '.join(map(points, scores))}")
    return scores[0], "\n\n".join(dict.fromkeys(row.comment for row in rows if row.comment))


def _score(row: Row, most: float) -> float:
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
