"""Ways in which marks could be had from the handout, from a classmate, or by typing a result."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from linlab_grader.checks.exercise import Exercise
from linlab_grader.checks.kinds import Value
from linlab_grader.checks.questions import Question
from linlab_kit.marking.calling import Outcome
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.sheet import Group, Sheet
from linlab_kit.marking.snapshots import identical
from linlab_kit.marking.verdict import mark

_SIMULATED_STUDENTS = 40
_MOST_ALIKE = 0.75  # the share of a class for whom one answer may be right


def giveaways(exercise: Exercise, hidden: Sheet, visible: Sheet, code: list[str]) -> Iterator[str]:
    """`code` is that of the cells that students get."""
    name = exercise.name
    if isinstance(exercise, Question):
        yield from _of_a_question(exercise, code)
        return
    for secret, shown in zip(hidden.groups, visible.groups, strict=True):
        where = f"{name}: in the group {secret.name!r},"
        if not secret.points:
            continue
        if identical([case.args for case in secret.cases], [case.args for case in shown.cases]):
            yield f"{where} `check` shows the very cases that are marked. Draw them from `rng`"
        elif isinstance(exercise, Value) and _is_constant(hidden, secret):
            yield f"{where} one typed result passes every case. Yield cases whose results differ"


def _is_constant(sheet: Sheet, group: Group) -> bool:
    return any(_passes(replace(sheet, groups=[group]), case.expected) for case in group.cases)


def _passes(sheet: Sheet, result: Any) -> bool:
    outcomes = [[Outcome(result) for _ in group.cases] for group in sheet.groups]
    return all(mark(sheet, outcomes, Facts()).passed)


def _of_a_question(question: Question, code: list[str]) -> Iterator[str]:
    name = question.name
    if not question.is_marked:
        if not any(f"check({name})" in source for source in code):
            yield f"{name}: no cell calls check({name})"
        for option in question.unexplained():
            yield f"{name}: the wrong option {option} has no reason"
        return
    for source in code:
        if line := re.search(rf"^{name} *=(?! *\.\.\.)[^=].*", source, re.MULTILINE):
            yield f"{name}: the handout has the line `{line[0]}`. Put it inside the solution"
    if question.kind.is_personal:
        yield from _if_too_alike(question)


def _if_too_alike(question: Question) -> Iterator[str]:
    sheets = [question.sheet_for(f"simulated{n}") for n in range(_SIMULATED_STUDENTS)]
    answers = [sheet.groups[0].cases[0].expected for sheet in sheets]
    if question.kind.options and not question.kind.several:
        answers = list(question.kind.options)
    most = max(sum(_passes(sheet, answer) for sheet in sheets) for answer in set(answers))
    if most > _MOST_ALIKE * len(sheets):
        yield (
            f"{question.name}: one answer is right for {most} of {len(sheets)} simulated students' "
            "samples, so it can be passed round. Let the samples differ more"
        )
