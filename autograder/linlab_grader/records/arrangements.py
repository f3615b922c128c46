"""What course.toml grants to single students, each of whom it may name by any of their ids."""

from dataclasses import dataclass, field
from datetime import datetime

from linlab_grader.base.errors import CourseError
from linlab_grader.course.course import Course
from linlab_grader.records.origins import Origin, read_origins
from linlab_grader.records.people import comparable, participant_key
from linlab_grader.records.roster import Roster, read_roster


@dataclass
class Arrangements:
    """For one assignment, by student."""

    extensions: dict[str, datetime] = field(default_factory=dict)
    extra_days: dict[str, float] = field(default_factory=dict)
    excused: set[str] = field(default_factory=set)
    unclear: list[str] = field(default_factory=list)  # a sentence for each name that is no use


def read_arrangements(course: Course, assignment: str, origins: dict[str, Origin]) -> Arrangements:
    schedule, extra_days = course.settings.schedule(assignment), course.settings.extra_days
    found = Arrangements()
    if not (names := dict.fromkeys([*schedule.extensions, *extra_days, *schedule.excused])):
        return found
    roster = read_roster(course, [assignment])
    holders = _holders(roster, assignment, origins)
    for name in names:
        students = {name} if name in roster.people else holders.get(comparable(name), set())
        if len(students) != 1:
            who = f"could be {' or '.join(sorted(students))}" if students else "is no known student"
            found.unclear.append(f"course.toml names {name!r}, who {who}")
            continue
        (student,) = students
        if until := schedule.extensions.get(name):
            found.extensions[student] = max(until, found.extensions.get(student, until))
        if days := extra_days.get(name):
            found.extra_days[student] = max(days, found.extra_days.get(student, days))
        if name in schedule.excused:
            found.excused.add(student)
    return found


def student_named(course: Course, assignment: str, name: str) -> str:
    """The student who has this id, of any kind, and has handed in work."""
    if name in (students := course.students(assignment)):
        return name
    holders = _holders(
        read_roster(course, [assignment]), assignment, read_origins(course, assignment)
    )
    found = {student for student in students if comparable(student) == comparable(name)}
    found |= holders.get(comparable(name), set())
    if len(found) > 1:
        raise CourseError(f"{name!r} could be {' or '.join(map(repr, sorted(found)))}.")
    if not found.intersection(students):
        raise CourseError(f"Nobody with the id {name!r} has handed in {assignment}.")
    return found.pop()


def _holders(roster: Roster, assignment: str, origins: dict[str, Origin]) -> dict[str, set[str]]:
    """The students who have each id. Moodle's numbers for other assignments are no ids here."""
    holders: dict[str, set[str]] = {}
    for student, person in roster.people.items():
        ids = [key for kind, key in person.keys.items() if not kind.startswith("moodle")]
        known = origins.get(student, Origin()).ids
        if number := known.get("moodle") or person.keys.get(participant_key(assignment)):
            ids += [number, f"Participant {number}"]
        for id in (student, *ids, *known.values()):
            holders.setdefault(comparable(id), set()).add(student)
    return holders
