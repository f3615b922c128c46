"""What `collect` learned about each counted attempt, beyond its files and its time."""

from dataclasses import dataclass, field
from pathlib import Path

from linlab_grader.base.stored import read_json, write_json
from linlab_grader.course.course import Course


@dataclass(frozen=True)
class Origin:
    platform: str = ""  # canvas, moodle, blackboard, brightspace or plain
    late: bool = False  # the platform's own flag
    feedback_name: str = ""  # the entry under which its bulk upload takes this student's page
    ids: dict[str, str] = field(default_factory=dict)  # the platform's names for the student
    notes: list[str] = field(default_factory=list)  # for the instructor
    time: str = ""  # the platform's own, where it has no zone
    zone: str = ""  # the course's, when that time was turned into timestamp.txt


def read_origins(course: Course, assignment: str) -> dict[str, Origin]:
    way_back = f"Delete it, and run `linlab collect {assignment}`."
    return read_json(_path(course, assignment), dict[str, Origin], way_back) or {}


def write_origins(course: Course, assignment: str, origins: dict[str, Origin]) -> None:
    write_json(_path(course, assignment), origins)


def _path(course: Course, assignment: str) -> Path:
    return course.state / "origins" / f"{assignment}.json"
