"""One way in which some students' work is alike."""

from dataclasses import dataclass

from linlab_grader.alike.tokens import Passage

CERTAIN = 100.0  # the surprise of what cannot come about by chance


@dataclass(frozen=True)
class Likeness:
    students: tuple[str, ...]  # one, where the other side is the model answer
    where: str  # the question, or empty for the whole submission
    what: str  # a plain statement of fact, which blames nobody
    surprise: float  # about minus the logarithm of its chance, by which findings are ranked
    sides: tuple[Passage, ...] = ()  # two, to be shown side by side: the first students', in order
