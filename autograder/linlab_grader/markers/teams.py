"""A team's one piece of work is marked once. Equal files alone do not make a team."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from linlab_grader.collect.teams import team_of_each
from linlab_grader.course.course import Course
from linlab_grader.pages.rendering import points
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.manual_marks import ManualMarks
from linlab_grader.records.markings import Markings
from linlab_grader.records.standings import Item, Standing
from linlab_grader.records.store import Store

Team = list[Standing]  # most have one member


def with_the_same_files(
    course: Course, assignment: str, standings: Iterable[Standing]
) -> list[list[Standing]]:
    store, groups = Store(course, assignment), defaultdict(list)
    for standing in standings:
        result = store.result(standing.student) if standing.has_marks else None
        groups[result.fingerprint.submission if result else standing.student].append(standing)
    return list(groups.values())


def teams_among(course: Course, assignment: str, groups: list[list[Standing]]) -> list[Team]:
    """Members whose files differ, as when one's were repaired by hand, are marked apart."""
    team_of, teams = team_of_each(course, assignment), defaultdict(list)
    for number, group in enumerate(groups):
        for standing in group:
            teams[number, team_of.get(standing.student, standing.student)].append(standing)
    return list(teams.values())


def answers_of(team: Team) -> dict[CellKey, dict[str, Item]]:
    """By cell, and then by member."""
    answers: dict[CellKey, dict[str, Item]] = defaultdict(dict)
    for standing in team:
        for item in standing.items:
            answers[item.mark.key][standing.student] = item
    return answers


def share_marks(
    groups: list[list[Standing]],
    markings: Markings,
    may_share: Callable[[str, str, Item], bool] = lambda giver, taker, item: True,
) -> ManualMarks:
    """For each unmarked answer, the mark that the others in its group agree on."""
    shared = ManualMarks()
    for group in (group for group in groups if group[1:]):
        answers = answers_of(group)
        for taker, item in ((m.student, item) for m in group for item in m.unmarked):
            given = {
                other.grade.manual: other
                for giver, other in answers[item.mark.key].items()
                if other.grade.manual is not None
                and not other.outdated
                and may_share(giver, taker, item)
            }
            if len(given) == 1:
                score, other = given.popitem()
                shared[taker, item.mark.key] = score, both(item.comment, other.comment)
                marking = replace(other.marking, answer=item.mark.answer, second=None)
                markings.put(taker, item.mark.key, marking)
    return shared


def both(comment: str, new: str) -> str:
    """The two comments, unless the new one says nothing more."""
    is_said = " ".join(new.split()) in " ".join(comment.split())
    return comment if is_said else "\n\n".join(filter(None, [comment, new]))


def unequal_marks(teams: list[Team]) -> list[str]:
    """The instructor may have meant these, so they are only listed."""
    lines = []
    for items in (items for team in teams if team[1:] for items in answers_of(team).values()):
        scores = {student: i.score for student, i in items.items() if i.score is not None}
        if len(set(scores.values())) > 1:
            each = ", ".join(f"{student} {points(score)}" for student, score in scores.items())
            lines.append(f"{next(iter(items.values())).label}: {each}")
    return lines
