"""Every kind of likeness in a class, gathered by the students whom it concerns."""

from collections import defaultdict
from dataclasses import dataclass

from linlab_grader.alike.answers import alike_answers
from linlab_grader.alike.class_work import read_class_work
from linlab_grader.alike.conclusions import borrowed_conclusions
from linlab_grader.alike.likeness import Likeness
from linlab_grader.alike.same_files import same_files
from linlab_grader.alike.wrong_results import same_wrong_results
from linlab_grader.assignment.plan import Plan
from linlab_grader.collect.teams import team_of_each
from linlab_grader.course.course import Course
from linlab_grader.records.standings import Standing
from linlab_grader.records.store import Store


@dataclass(frozen=True)
class Finding:
    students: tuple[str, ...]
    likenesses: list[Likeness]  # the most unusual first


def find_alike(course: Course, plan: Plan, standings: list[Standing]) -> list[Finding]:
    """The most unusual first. One member stands for a team, whose work is alike by design."""
    team_of = team_of_each(course, plan.assignment)
    teams = {team_of.get(s.student, s.student): s for s in reversed(standings) if s.has_marks}
    students = sorted(standing.student for standing in teams.values())
    work = read_class_work(course, plan, students)
    found = list(same_files(Store(course, plan.assignment), students, work))
    # With identical files, all else is the same too, and needs no telling.
    repeats = {student for likeness in found for student in likeness.students[1:]}
    distinct = [s for s in reversed(teams.values()) if s.student not in repeats]
    for question in work:
        question.by_student = {s: a for s, a in question.by_student.items() if s not in repeats}
        found += alike_answers(question)
    found += same_wrong_results(distinct, work)
    found += borrowed_conclusions(distinct)
    return _ranked(found)


def _ranked(likenesses: list[Likeness]) -> list[Finding]:
    by_students = defaultdict(list)
    for likeness in sorted(likenesses, key=lambda likeness: -likeness.surprise):
        by_students[tuple(sorted(likeness.students))].append(likeness)
    findings = [Finding(students, theirs) for students, theirs in by_students.items()]
    return sorted(
        findings, key=lambda f: (-sum(each.surprise for each in f.likenesses), f.students)
    )
