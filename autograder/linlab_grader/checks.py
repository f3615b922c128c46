"""The vocabulary of a lesson's checks.py: exercises, groups of inputs and known mistakes."""

import hashlib
import inspect
import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linlab_grader.base.errors import CourseError
from linlab_grader.course.settings import Limits
from linlab_kit.marking import sheet
from linlab_kit.marking.arguments import Formula, Rng, build
from linlab_kit.marking.calling import call
from linlab_kit.marking.loops import MIN_ROWS
from linlab_kit.marking.placement import Placed, unplaced
from linlab_kit.marking.plain import snapshot
from linlab_kit.marking.rules import RULES
from linlab_kit.marking.workloads import Folds, Table, Targets

__all__ = [
    "MIN_ROWS",
    "Exercise",
    "Folds",
    "Formula",
    "Inputs",
    "Placed",
    "Rng",
    "Table",
    "Targets",
]

VISIBLE_SEED = "visible"
SPEED_PREFIX = "speed_"

Function = Callable[..., Any]


class Inputs:
    """One case's arguments, where it needs more than its group's settings.

    `expected` replaces the reference's result, for a rule that needs something else. `reads` is how
    many numbers may come back to the host, where arguments are `Placed` on a device.
    """

    def __init__(
        self,
        *args: Any,
        expected: Any = None,
        rtol: float | None = None,
        atol: float | None = None,
        reads: int = 4,
    ) -> None:
        self.args, self.expected, self.rtol, self.atol = args, expected, rtol, atol
        self.reads = reads


Draw = Callable[[np.random.Generator], Iterable[tuple[Any, ...] | Inputs]]


@dataclass(frozen=True)
class _GroupSpec:
    name: str
    points: float
    draw: Draw
    rtol: float
    atol: float
    rule: str
    no_loops: bool


@dataclass(frozen=True)
class Mistake:
    id: str
    hint: str
    function: Function


@dataclass(frozen=True)
class SpeedTest:
    """How an exercise is timed on a GPU."""

    name: str
    args: tuple[Any, ...]
    tiers: dict[float, float]  # within this many times the library's time, this share of the points

    @property
    def cell(self) -> str:
        return SPEED_PREFIX + self.name


class Exercise:
    """How the student's function with the name of `reference` is marked."""

    def __init__(self, reference: Function) -> None:
        self.reference = reference
        self.name: str = reference.__name__
        self.mistakes: list[Mistake] = []
        self.optional, self.seconds = False, Limits().exercise_seconds  # course.toml may set these
        self.speed_test: SpeedTest | None = None
        self._groups: list[_GroupSpec] = []

    def group(
        self,
        name: str,
        points: float,
        *,
        rtol: float = 1e-6,
        atol: float = 1e-10,
        rule: str = "same_values",
        no_loops: bool = False,
    ) -> Callable[[Draw], Draw]:
        """Add a generator of argument tuples. The points need every one of its cases to pass."""
        if rule not in RULES:
            raise CourseError(f"{self.name}: there is no rule {rule!r}. Choose from {list(RULES)}.")
        if any(group.name == name for group in self._groups):
            raise CourseError(f"{self.name} has two groups named {name!r}.")

        def add(draw: Draw) -> Draw:
            self._groups.append(_GroupSpec(name, points, draw, rtol, atol, rule, no_loops))
            return draw

        return add

    def mistake(self, id: str, hint: str) -> Callable[[Function], Function]:
        """Add a wrong function, and the hint for a student whose answer acts like it."""

        def add(function: Function) -> Function:
            self.mistakes.append(Mistake(id, hint, function))
            return function

        return add

    def speed(self, *args: Any, tiers: dict[float, float]) -> None:
        """Give the points of the cell speed_NAME for a call with these arguments, on a GPU."""
        if not self.reference.__module__.startswith("linlab."):
            raise CourseError(
                f"{self.name}: only a function of the library can set the time to beat."
            )
        shares = [tiers[ratio] for ratio in sorted(tiers)]
        if shares[:1] != [1] or shares != sorted(shares, reverse=True) or shares[-1] <= 0:
            raise CourseError(
                f"{self.name}: tiers must fall from a share of 1, as {{10: 1, 50: 0.5}}."
            )
        self.speed_test = SpeedTest(self.name, args, dict(sorted(tiers.items())))

    def record(self, seed: str) -> sheet.Sheet:
        """Draw the cases for `seed`, with what the reference and each mistake return."""
        if not self._groups:
            raise CourseError(f"{self.name} has no group of inputs.")
        return sheet.Sheet(
            self.name,
            list(inspect.signature(self.reference).parameters),
            [self._record_group(group, seed) for group in self._groups],
            {mistake.id: mistake.hint for mistake in self.mistakes},
            self.seconds,
        )

    def _record_group(self, group: _GroupSpec, seed: str) -> sheet.Group:
        # A seed for each group: correcting one leaves the others' cases as they were.
        digest = hashlib.sha256(f"{seed}/{self.name}/{group.name}".encode()).digest()
        drawn = group.draw(np.random.default_rng(int.from_bytes(digest)))
        cases = [
            self._record_case(group, i if isinstance(i, Inputs) else Inputs(*i)) for i in drawn
        ]
        if not cases:
            raise CourseError(f"{self.name}: the group {group.name!r} yields no case.")
        return sheet.Group(group.name, 0 if self.optional else group.points, cases, group.no_loops)

    def _record_case(self, group: _GroupSpec, inputs: Inputs) -> sheet.Case:
        args = tuple(map(_frozen, inputs.args))
        expected = inputs.expected
        if expected is None:
            with np.errstate(all="ignore"):
                expected = snapshot(self.reference(*build(unplaced(args, float))))
        outcomes = {mistake.id: call(mistake.function, args) for mistake in self.mistakes}
        return sheet.Case(
            args,
            expected,
            group.rtol if inputs.rtol is None else inputs.rtol,
            group.atol if inputs.atol is None else inputs.atol,
            group.rule,
            {id: outcome.value for id, outcome in outcomes.items() if not outcome.error},
            inputs.reads,
        )


def _frozen(argument: Any) -> Any:
    """The argument as a student will get it: NumPy's scalars become Python's."""
    return argument if isinstance(argument, Rng | Formula | Placed) else snapshot(argument)


def load_exercises(path: Path) -> list[Exercise]:
    """The exercises that a checks.py defines, in its order."""
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        raise CourseError(f"{path} does not load: {error!r}") from error
    return list(dict.fromkeys(value for value in names.values() if isinstance(value, Exercise)))


def record_all(exercises: list[Exercise], seed: str) -> list[sheet.Sheet]:
    sheets = []
    for exercise in exercises:
        try:
            sheets.append(exercise.record(seed))
        except CourseError:
            raise
        except Exception as error:
            raise CourseError(f"The checks of {exercise.name} fail: {error!r}") from error
    return sheets
