"""Share the unmarked answers among markers."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from linlab_grader.alike.ordering import like_together
from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import Files
from linlab_grader.course.course import Course
from linlab_grader.markers.codes import answer_code
from linlab_grader.markers.page import Stop, marker_page
from linlab_grader.markers.questions import AnswerView, MarkingMaterial, Waiting
from linlab_grader.markers.rounds import Holder, next_round, write_round
from linlab_grader.markers.sheets import blank_sheet
from linlab_grader.markers.teams import Team

_NAME = re.compile(r"\w[\w .'’-]{0,49}")


@dataclass(frozen=True)
class Sharing:
    markers: list[str]
    suffix: str  # of the sheets
    twice: int = 0  # how many answers also go to a second marker


def marker_names(words: list[str]) -> list[str]:
    names = [name.strip() for word in words for name in word.split(",") if name.strip()]
    if not names or not all(map(_NAME.fullmatch, names)):
        raise CourseError("Markers' names become file names: use letters, digits, - and spaces.")
    if max(Counter(name.casefold() for name in names).values()) > 1:
        raise CourseError("Two markers have the same name. Add an initial to one.")
    return names


def waiting_answers(plan: Plan, teams: list[Team], out: Container[str]) -> list[Waiting]:
    """By question. A team's answer is there once."""
    order = [(master.name, cell) for master in plan.masters for cell in master.cells]
    waiting: list[Waiting] = []
    for team in teams:
        copies = [
            Waiting(member.student, item, answer_code(plan.assignment, member.student, item.mark))
            for member in team
            for item in member.unmarked
            if not item.mark.is_withheld  # markers see no ids, so they could not decide that
        ]
        # The copy that stands for the others is the one that a marker has, if any has.
        copies.sort(key=lambda copy: copy.code in out)
        waiting += {copy.item.mark.key: copy for copy in copies}.values()
    return sorted(waiting, key=lambda w: (order.index(w.item.mark.key), w.code))


def who_has(answer: Waiting, out: dict[str, Holder]) -> str:
    """Nobody, if it has come back and a new rubric item has made it unmarked again."""
    holder, reading = out.get(answer.code), answer.item.marking.first
    return holder.marker if holder and not (reading and reading.round == holder.round) else ""


def hand_out(course: Course, plan: Plan, waiting: list[Waiting], sharing: Sharing) -> Path:
    stops = _stops(MarkingMaterial(course, plan), waiting)
    number, files, ledger = next_round(course, plan.assignment), Files(), dict[str, str]()
    for marker, share in _shares(plan.assignment, stops, sharing).items():
        sheet = f"{marker}{sharing.suffix}"
        files[f"{marker}.html"] = marker_page(course, plan.assignment, number, marker, sheet, share)
        files[sheet] = blank_sheet([stop.answers for stop in share], sharing.suffix)
        ledger |= {answer.code: marker for stop in share for answer in stop.answers}
    return write_round(course, plan.assignment, number, files, ledger)


def _stops(material: MarkingMaterial, waiting: list[Waiting]) -> list[Stop]:
    stops = []
    for _, group in groupby(waiting, lambda answer: answer.item.mark.key):
        answers = list(group)
        question, same = material.question(answers[0].item), defaultdict(list)
        for answer in answers:
            same[material.view(question, answer)].append(answer)
        views: list[AnswerView] = list(same)
        order = like_together([view.text for view in views])
        stops += [Stop(question, views[n], same[views[n]]) for n in order]
    return stops


def _shares(assignment: str, stops: list[Stop], sharing: Sharing) -> dict[str, list[Stop]]:
    """Unbroken shares give each marker few questions, which they then mark more evenly."""
    markers, shares = sharing.markers, defaultdict(list)
    rng = random.Random(assignment)
    sample = set(rng.sample(range(len(stops)), min(sharing.twice, len(stops))))
    for place, stop in enumerate(stops):
        shares[first := markers[place * len(markers) // len(stops)]].append(stop)
        if place in sample:
            one = stop.answers[0]  # identical answers would only repeat the comparison
            again = replace(one, code=answer_code(assignment, one.student, one.item.mark, True))
            second = rng.choice([marker for marker in markers if marker != first])
            shares[second].append(replace(stop, answers=[again]))
    return shares
