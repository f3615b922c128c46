"""One page on a whole class: how it did, what to teach again, and who needs a person."""

import itertools
import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from linlab_grader.alike.findings import find_alike
from linlab_grader.assignment.plan import Plan
from linlab_grader.assignment.results import Mark
from linlab_grader.collect.teams import team_of_each
from linlab_grader.course.course import Course
from linlab_grader.pages.fairness import compare_markers
from linlab_grader.pages.rendering import render
from linlab_grader.records.standings import Item, Standing, Standings

_MOST_BINS = 16
_MOST_MISTAKES = 12
_MOST_SIDE_BY_SIDE = 200


@dataclass(frozen=True)
class Difficulty:
    """Of one exercise, among the students who have a mark for it."""

    label: str
    points: float
    scores: list[float]
    open: int
    is_known: bool  # not while only its blank answers have scores

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def counts(self) -> dict[str, int]:
        full = sum(score >= self.points - 1e-9 for score in self.scores)
        none = sum(score <= 0 for score in self.scores)
        return {"full": full, "part": len(self.scores) - full - none, "none": none}


@dataclass(frozen=True)
class CommonMistake:
    label: str
    name: str
    count: int
    hint: str


def report_page(course: Course, plan: Plan) -> bytes:
    roll = Standings(course, plan)
    standings = list(roll)
    counted = [s for s in standings if s.student not in roll.arrangements.excused]
    scores = [s.score for s in standings if s.score is not None]
    items = [item for standing in standings for item in standing.items]
    return render(
        "report.html",
        course=course.settings.title,
        assignment=plan.assignment,
        max_score=roll.max_score,
        submitted=len(standings),
        scores=scores,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=histogram(scores, roll.max_score),
        bin_width=bin_width(roll.max_score),
        provisional=sum(s.has_marks and not s.is_final for s in standings),
        exercises=hardest_first(items),
        mistakes=commonest_mistakes(items, plan),
        no_marks={s.student: s.notes for s in counted if not s.has_marks},
        late={s.student: [s.late_note] for s in counted if s.late_note},
        noted={s.student: s.to_decide for s in counted if s.has_marks and s.to_decide},
        unmarked=_waiting(counted),
        pending=[s.student for s in counted if any(map(_waits_for_a_gpu, s.items))],
        missing=roll.missing(),
        unclear=roll.arrangements.unclear,
        markers=compare_markers(standings, roll.markings),
        alike=find_alike(course, plan, standings),
        most_shown=_MOST_SIDE_BY_SIDE,
        in_teams=team_of_each(course, plan.assignment),
    )


def bin_width(max_score: float) -> float:
    round_numbers = (digit * 10.0**power for power in itertools.count(-1) for digit in (1, 2, 5))
    return next(width for width in round_numbers if max_score <= width * _MOST_BINS)


def histogram(scores: list[float], max_score: float) -> list[int]:
    """The last bin also holds full marks and extra credit."""
    width = bin_width(max_score)
    count = max(1, math.ceil(max_score / width - 1e-9))
    places = Counter(min(count - 1, int(score / width + 1e-9)) for score in scores)
    return [places[place] for place in range(count)]


def hardest_first(items: list[Item]) -> list[Difficulty]:
    by_label: dict[str, list[Item]] = defaultdict(list)
    for item in (item for item in items if item.mark.max_score):
        by_label[item.label].append(item)
    exercises = []
    for label, alike in by_label.items():
        scores = [item.score for item in alike if item.score is not None]
        waiting = len(alike) - len(scores)
        is_known = not waiting or any(item.is_assessed for item in alike)
        exercises.append(Difficulty(label, alike[0].mark.max_score, scores, waiting, is_known))
    return sorted(exercises, key=lambda e: e.mean / e.points if e.is_known else math.inf)


def commonest_mistakes(items: list[Item], plan: Plan) -> list[CommonMistake]:
    hints = {(sheet.name, id): hint for sheet in plan.sheets for id, hint in sheet.hints.items()}
    made: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for item in items:
        if item.mark.mistake:
            made[item.label, item.mark.mistake].append(item.mark)
    mistakes = [
        CommonMistake(label, id, len(marks), hints.get((marks[0].name, id), marks[0].message))
        for (label, id), marks in made.items()
    ]
    return sorted(mistakes, key=lambda m: (-m.count, m.label, m.name))[:_MOST_MISTAKES]


def _waiting(standings: list[Standing]) -> dict[str, list[str]]:
    students: dict[str, list[str]] = defaultdict(list)
    for standing in standings:
        for item in standing.unmarked:
            students[item.label].append(standing.student)
    return students


def _waits_for_a_gpu(item: Item) -> bool:
    return item.mark.pending and item.score is None
