"""Answers to one question that are close to each other, or to the model answer."""

import math
from collections import defaultdict
from collections.abc import Iterator

from linlab_grader.alike.class_work import ClassAnswers
from linlab_grader.alike.closeness import FEW, Standard, close_pairs
from linlab_grader.alike.likeness import CERTAIN, Likeness
from linlab_grader.alike.tokens import Passage

_WORDS = Standard(
    (1, 2, 3), 18, least_share=0.3, least_share_unfitted=0.5, pairs_by_chance=1, caution=1.8
)
_CODE = Standard(
    (3, 7, 12), 40, least_share=0.7, least_share_unfitted=0.85, pairs_by_chance=0.05, caution=1.2
)
_LONG_WORDS = 40  # so many words in the same order are no accident, however many students have them
_PASTED_SHARE = 0.4


def alike_answers(question: ClassAnswers) -> Iterator[Likeness]:
    answers = dict(question.by_student)
    if not question.model.is_code:
        for likeness in (*_pasted(question), *_widely_shared(question)):
            if all(student in answers for student in likeness.students):
                yield likeness
                answers = {s: a for s, a in answers.items() if s not in likeness.students}
    yield from _close(question, answers)


def is_long(passage: Passage) -> bool:
    return not passage.is_code and len(passage.tokens) >= _LONG_WORDS


def _pasted(question: ClassAnswers) -> Iterator[Likeness]:
    """Apart from `_close`, which would take a model answer that many paste for a usual one."""
    given = set(question.given.runs(3))
    model = set(question.model.runs(3)) - given
    for student, answer in question.by_student.items():
        own = set(answer.runs(3)) - given
        shared = len(own & model)
        if shared >= _WORDS.least_runs and shared >= _PASTED_SHARE * min(len(own), len(model)):
            yield _near_the_model(question, student, min(CERTAIN, shared))


def _near_the_model(question: ClassAnswers, student: str, surprise: float) -> Likeness:
    sides = question.by_student[student], question.model
    return Likeness((student,), question.label, "close to the model answer", surprise, sides)


def _widely_shared(question: ClassAnswers) -> Iterator[Likeness]:
    given, groups = set(question.given.runs(3)), defaultdict(list)
    for student, answer in question.by_student.items():
        groups[answer.tokens].append(student)
    for students in (students for students in groups.values() if len(students) > FEW):
        sides = tuple(question.by_student[student] for student in students[:2])
        if len(set(sides[0].runs(3)) - given) >= _LONG_WORDS:
            surprise = _LONG_WORDS / math.log(len(students))
            yield Likeness(tuple(students), question.label, "the same long answer", surprise, sides)


def _close(question: ClassAnswers, answers: dict[str, Passage]) -> Iterator[Likeness]:
    students, passages = list(answers), list(answers.values())
    if question.model.is_code:  # the solution is the usual way to write it, so it counts as given
        standard, known, what = (
            _CODE,
            [question.given, question.model],
            "code that matches after renaming",
        )
    else:
        standard, known, what = _WORDS, [question.given], "written answers that are close"
        passages.append(question.model)
    given = {run for passage in known for n in standard.lengths[1:] for run in passage.runs(n)}
    for (first, second), surprise in close_pairs(passages, given, standard).items():
        if second == len(students):
            yield _near_the_model(question, students[first], surprise)
        else:
            pair, sides = (students[first], students[second]), (passages[first], passages[second])
            yield Likeness(pair, question.label, what, surprise, sides)
