"""The same wrong result from the code of only a few students."""

import math
from collections import defaultdict
from collections.abc import Iterator

from linlab_grader.alike.class_work import ClassAnswers
from linlab_grader.alike.likeness import Likeness
from linlab_grader.records.standings import Standing

_MOST_STUDENTS = 3


def same_wrong_results(standings: list[Standing], work: list[ClassAnswers]) -> Iterator[Likeness]:
    code = {each.label.rpartition("/")[2]: each.by_student for each in work if each.model.is_code}
    groups, told = defaultdict(list), set[tuple[str, ...]]()
    for standing in standings:
        for mark in (item.mark for item in standing.items):
            if mark.wrong_result:
                groups[mark.name, mark.wrong_result].append(standing.student)
    for (name, _), students in groups.items():
        # One slip also spoils the functions that call it, and is told once.
        if 2 <= len(students) <= _MOST_STUDENTS and tuple(students) not in told:
            told.add(tuple(students))
            answers = code.get(name, {})
            sides = tuple(answers[student] for student in students[:2] if student in answers)
            surprise = math.log(len(standings) / (len(students) - 1))
            yield Likeness(tuple(students), name, "the same rare wrong result", surprise, sides)
