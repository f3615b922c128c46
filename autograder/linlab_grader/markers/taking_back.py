"""Decide which of the returned marks are saved, and why each of the others is not."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from linlab_grader.assignment.plan import Plan
from linlab_grader.assignment.results import Mark
from linlab_grader.base.errors import CourseError
from linlab_grader.markers.codes import CODE, answer_code, place_code
from linlab_grader.markers.rounds import Holder
from linlab_grader.markers.sheets import SheetRow
from linlab_grader.markers.teams import Team, answers_of, both
from linlab_grader.pages.rendering import points
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.manual_marks import ManualMarks
from linlab_grader.records.markings import Markings, Reading, Scored, within
from linlab_grader.records.standings import Item, Standing

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")
_ADVICE = "--overwrite takes the marker's"


class Refused(CourseError):
    """Why a mark is not saved."""


@dataclass
class Returned:
    """Each mark is noted in `markings` as it is taken. Nothing is written yet."""

    plan: Plan
    markings: Markings
    out: dict[str, Holder]
    overwrite: bool
    marks: ManualMarks = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: int = 0
    blank: int = 0
    second_marks: int = 0

    def take(self, teams: list[Team], rows: list[SheetRow]) -> None:
        for (number, cell, is_second), alike in self._by_answer(teams, _latest(rows)).items():
            items = answers_of(teams[number])[cell]
            try:
                reading, score, comment = self._agreed(alike, next(iter(items.values())).mark)
                if is_second:
                    self._add_second(items, reading)
                else:
                    self._add(items, reading, score, comment)
            except Refused as reason:
                where = " and ".join(row.where for row in alike)
                self.flagged.append(f"{where} ({', '.join(items)}, {cell[1]}): {reason}")

    def _by_answer(
        self, teams: list[Team], rows: list[SheetRow]
    ) -> dict[tuple[int, CellKey, bool], list[SheetRow]]:
        plan = self.plan
        places = {
            place_code(plan.assignment, member.student, cell, second): (
                number,
                member,
                cell,
                second,
            )
            for cell in [(master.name, name) for master in plan.masters for name in master.cells]
            for number, team in enumerate(teams)
            for member in team
            for second in (False, True)
        }
        by_answer = defaultdict(list)
        for row in rows:
            if row.is_blank:
                self.blank += 1
            elif not (parts := CODE.fullmatch(row.code)) or parts[1] not in places:
                unknown = f"no answer in {plan.assignment} has the code {row.code!r}"
                self.flagged.append(f"{row.where}: {unknown}")
            else:
                number, member, cell, second = places[parts[1]]
                if change := _change_since(plan, member, cell, row.code, second):
                    self.flagged.append(f"{row.where} ({member.student}, {cell[1]}): {change}")
                else:
                    by_answer[number, cell, second].append(row)
        return by_answer

    def _agreed(self, rows: list[SheetRow], mark: Mark) -> tuple[Reading, float, str]:
        given = [(row, self._reading(row, mark)) for row in rows]
        # A file from before the rubric got a new item is no rival to one from after.
        given = [pair for pair in given if not self._scored(pair[1], mark).is_stale] or given
        rows, readings = [row for row, _ in given], [reading for _, reading in given]
        scores = [self._scored(reading, mark).score for reading in readings]
        if len(set(scores)) > 1:
            raise Refused(f"conflict: marked {' and '.join(map(points, scores))}")
        comment = "\n\n".join(dict.fromkeys(row.comment for row in rows if row.comment))
        return max(readings, key=lambda r: (bool(r.rubric), r.time)), scores[0], comment

    def _scored(self, reading: Reading, mark: Mark) -> Scored:
        return self.markings.scored(reading, mark.key, mark.max_score)

    def _reading(self, row: SheetRow, mark: Mark) -> Reading:
        page, most = row.page, mark.max_score
        if row.problem:
            raise Refused(row.problem)
        if not row.mark and not (page and page.earned is not None):
            raise Refused("there is a comment but no mark")
        if page is None:
            holder = self.out.get(row.code)
            return Reading(holder.marker if holder else "", read_score(row.mark, most))
        total = within(sum(page.criteria[place].points for place in page.earned or []), most)
        extra = round(read_score(row.mark, most) - total, 6) if row.mark else 0.0
        rubric = "" if page.earned is None else self.markings.keep_rubric(mark.key, page.criteria)
        earned = page.earned or []
        return Reading(page.marker, extra, rubric, earned, row.comment, page.round, page.time)

    def _add(self, items: dict[str, Item], reading: Reading, score: float, comment: str) -> None:
        """Take the mark for every member of a team, or raise and take it for none."""
        new = {s: self._to_save(item, reading, score, comment) for s, item in items.items()}
        for student, item in items.items():
            if (given := new[student]) is None:
                self.unchanged += 1
                continue
            marking, manual = self.markings.of(student, item.mark), item.grade.manual
            is_same = given == (manual, item.comment) and not item.outdated
            # A sheet that repeats a mark must not erase the rubric items behind it.
            keeps_items = item.by_marker and given[0] == manual and not item.outdated
            first = marking.first if keeps_items and not reading.time else reading
            marking = replace(marking, first=first, saved=given[0], regrade=None)
            self.markings.put(student, item.mark.key, marking)
            if is_same:
                self.unchanged += 1
            else:
                self.marks[student, item.mark.key] = given
            if manual not in (None, given[0]):
                self.replaced.append(f"{student}, {item.label}: {manual:g} → {score:g}")

    def _add_second(self, items: dict[str, Item], reading: Reading) -> None:
        student, item = min(items.items())  # a team's answer is compared once
        marking = self.markings.of(student, item.mark)
        if not _is_older(reading, marking.second):
            self.markings.put(student, item.mark.key, replace(marking, second=reading))
        self.second_marks += 1

    def _to_save(
        self, item: Item, reading: Reading, score: float, comment: str
    ) -> tuple[float, str] | None:
        """The score and comment for the gradebook, or None if it has later ones."""
        first, manual = item.marking.first, item.grade.manual
        if item.regrade and not item.outdated:
            if reading == first or score == item.regrade.before or _is_older(reading, first):
                return None
            raise Refused(f"it was set to {manual:g} with --student, and changes only that way")
        if manual is not None and not self.overwrite and _is_older(reading, first):
            return None
        if item.score is not None and self._scored(reading, item.mark).is_stale:
            return None
        if first and item.by_marker and (item.outdated or _is_older(first, reading)):
            # The marker has thought again, or the rubric has: the comment from before goes too.
            others = item.comment.replace(first.comment, "", 1).strip()
            return score, both(others, comment) if reading.time else comment or item.comment
        if self.overwrite or item.outdated:
            return score, comment or item.comment  # a blank comment never erases one
        if manual is None:
            return score, both(item.comment, comment)
        if not math.isclose(score, manual):
            raise Refused(
                f"conflict: marked {score:g}, but the gradebook has {manual:g}; {_ADVICE}"
            )
        if item.comment and both(item.comment, comment) != item.comment:
            raise Refused(f"conflict: the gradebook has this mark with another comment; {_ADVICE}")
        return manual, item.comment or comment


def read_score(text: str, most: float) -> float:
    if not _NUMBER.fullmatch(text):
        raise Refused(f"{text!r} is not a plain number, such as 1.5 or 1,5")
    score = float(text.replace(",", "."))
    if math.isclose(score, most):
        return most
    if not 0 <= score <= most:
        raise Refused(f"{text} is outside the range from 0 to {most:g}")
    return score


def _is_older(reading: Reading, other: Reading | None) -> bool:
    """Or the very same. Only what one marker did in their pages can be put in order."""
    return bool(other and other.marker == reading.marker and 0 < reading.time <= other.time)


def _latest(rows: list[SheetRow]) -> list[SheetRow]:
    """A marker may save many times, and their last word on each answer counts."""
    timed = sorted(((r.page, r) for r in rows if r.page), key=lambda pair: pair[0].time)
    latest = {(page.marker, row.code): row for page, row in timed}
    # The sheet that went out with a page comes back blank, which is no news.
    used = {row.code for row in latest.values()}
    others = [row for row in rows if not (row.page or (row.is_blank and row.code in used))]
    return [*others, *latest.values()]


def _change_since(plan: Plan, standing: Standing, cell: CellKey, code: str, second: bool) -> str:
    item = next((item for item in standing.items if item.mark.key == cell), None)
    if item is None:
        return f"the submission is now {'; '.join([standing.status, *standing.notes])}"
    if answer_code(plan.assignment, standing.student, item.mark, second) != code:
        return "the answer has changed since it was handed out"
    return ""
