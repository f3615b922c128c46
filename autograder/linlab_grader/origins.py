"""What `collect` learned about each counted attempt, beyond its files and its time."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.files import write_atomically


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
    path = _path(course, assignment)
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    return {student: Origin(**fields) for student, fields in stored.items()}


def write_origins(course: Course, assignment: str, origins: dict[str, Origin]) -> None:
    stored = {student: asdict(origin) for student, origin in origins.items()}
    write_atomically(_path(course, assignment), json.dumps(stored, indent=1).encode())


def _path(course: Course, assignment: str) -> Path:
    return course.state / "origins" / f"{assignment}.json"
