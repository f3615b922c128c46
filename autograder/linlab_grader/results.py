"""What grading one submission comes to."""

import json
from dataclasses import asdict, dataclass, field

GRADED, PENDING, UNREADABLE = "graded", "pending", "unreadable"
RESULT_FILE = "linlab_result.json"


@dataclass(frozen=True)
class Mark:
    notebook: str
    cell: str  # the grade id that holds the points
    name: str  # what people call it: a judged exercise's function, or else the grade id
    score: float | None  # None where a person must mark it
    max_score: float
    message: str = ""
    mistake: str | None = None
    groups: list[tuple[str, float, float]] = field(default_factory=list)  # name, earned, points


@dataclass
class Result:
    status: str
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    untouched: list[tuple[str, str]] = field(default_factory=list)  # notebook and answer cell
    absent: list[str] = field(default_factory=list)  # notebooks that were not handed in
    fault: bool = False  # the grader failed, not the student
    fingerprint: str = ""  # of all that the marks depend on

    def to_json(self) -> bytes:
        return json.dumps(vars(self) | {"marks": [asdict(mark) for mark in self.marks]}).encode()

    @classmethod
    def from_json(cls, content: bytes) -> "Result":
        fields = json.loads(content)
        return cls(**fields | {"marks": [Mark(**mark) for mark in fields["marks"]]})
