"""The mark sheet of one exercise: its cases, recorded as data, with no code that solves them."""

import math
from dataclasses import dataclass
from typing import Any

from linlab_kit.marking.plain import record


@record
@dataclass(frozen=True)
class Case:
    args: tuple[Any, ...]
    expected: Any
    rtol: float
    atol: float
    rule: str  # a name in `rules.RULES`
    mistaken: dict[str, Any]  # what each known mistake returns; absent where it raises
    reads: int = 0  # how many numbers may come back from a device to the host


@record
@dataclass(frozen=True)
class Group:
    name: str
    points: float
    cases: list[Case]
    no_loops: bool


@record
@dataclass(frozen=True)
class Sheet:
    name: str
    parameters: list[str]
    groups: list[Group]
    hints: dict[str, str]  # by mistake id
    seconds: float = math.inf  # what is allowed for one call

    @property
    def points(self) -> float:
        return sum(group.points for group in self.groups)
