"""What a lesson asks for and offers. The handout and the grader's kernel both hold it."""

from dataclasses import dataclass, field

# Importing a kind lets `loads` read it.
from linlab_kit.kinds import classes, figure, function, question, value  # noqa: F401
from linlab_kit.kinds.kind import Kind
from linlab_kit.marking.plain import record
from linlab_kit.marking.shipped import Shipped


@record
@dataclass(frozen=True)
class Outline:
    kinds: dict[str, Kind] = field(default_factory=dict)  # by exercise; none in other notebooks
    packages: list[str] = field(default_factory=list)  # beyond those that every lesson offers
    sample: Shipped | None = None  # given a generator, it draws a student's own sample


NO_LESSON = Outline()
