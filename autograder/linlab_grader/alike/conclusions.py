"""Answers that are wrong for a student's own sample, and right for a classmate's."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from linlab_grader.alike.likeness import Likeness
from linlab_grader.alike.tokens import Passage
from linlab_grader.records.standings import Standing

_LEAST_CHANCE = 1 / 900  # answers are kept to three digits


def borrowed_conclusions(standings: list[Standing]) -> Iterator[Likeness]:
    """Only matches of which less than one is to be expected in this class by chance."""
    right_for, wrong = defaultdict(list), defaultdict[str, dict[str, str]](dict)
    for standing in standings:
        for mark in (item.mark for item in standing.items if item.mark.concluded):
            if mark.score == mark.max_score:
                right_for[mark.name, mark.concluded].append(standing.student)
            elif not mark.is_withheld:
                wrong[standing.student][mark.name] = mark.concluded
    chances = _chances_of_agreeing({key: len(students) for key, students in right_for.items()})
    for student, answers in wrong.items():
        shared = defaultdict(list)
        for name, answer in answers.items():
            for classmate in right_for.get((name, answer), []):
                shared[classmate].append(name)
        for classmate, names in shared.items():
            expected = len(wrong) * len(standings) * math.prod(chances[name] for name in names)
            if expected < 1:
                side = Passage(
                    "\n".join(f"{name} = {answers[name]}" for name in names), is_code=True
                )
                what = f"answers of {student} that are right only for the sample of {classmate}"
                yield Likeness(
                    (student, classmate), ", ".join(names), what, -math.log(expected), (side, side)
                )


def _chances_of_agreeing(counts: dict[tuple[str, str], int]) -> dict[str, float]:
    """By question, how often two students' right answers are the same."""
    students, pairs = Counter[str](), Counter[str]()
    for (name, _), count in counts.items():
        students[name] += count
        pairs[name] += count * (count - 1)
    return {n: max(pairs[n] / max(1, k * (k - 1)), _LEAST_CHANCE) for n, k in students.items()}
