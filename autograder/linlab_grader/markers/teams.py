"""Students who handed in the very same files, as a team's members do, are marked as one."""

from collections import defaultdict

from linlab_grader.course.course import Course
from linlab_grader.pages.rendering import points
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.standings import Item, Standing
from linlab_grader.records.store import Store

Team = list[Standing]  # most have one member


def teams_among(course: Course, assignment: str, standings: list[Standing]) -> list[Team]:
    store, teams = Store(course, assignment), defaultdict(list)
    for standing in standings:
        result = store.result(standing.student) if standing.has_marks else None
        teams[result.fingerprint.submission if result else standing.student].append(standing)
    return list(teams.values())


def answers_of(team: Team) -> dict[CellKey, dict[str, Item]]:
    """By cell, and then by member."""
    answers: dict[CellKey, dict[str, Item]] = defaultdict(dict)
    for standing in team:
        for item in standing.items:
            answers[item.mark.key][standing.student] = item
    return answers


def unequal_marks(teams: list[Team]) -> list[str]:
    """The instructor may have meant these, so they are only listed."""
    lines = []
    for items in (items for team in teams if team[1:] for items in answers_of(team).values()):
        scores = {student: i.score for student, i in items.items() if i.score is not None}
        if len(set(scores.values())) > 1:
            each = ", ".join(f"{student} {points(score)}" for student, score in scores.items())
            lines.append(f"{next(iter(items.values())).label}: {each}")
    return lines
