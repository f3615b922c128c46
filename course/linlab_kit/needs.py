"""Which of a notebook's statements an answer depends on, found by the names that they share.

It errs toward too many, which costs only time.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from linlab_kit.marking.imports import is_offered
from linlab_kit.statements import (
    ANY_NAME,
    ARGUMENTS,
    FILES,
    INSTANCE,
    Effects,
    Statement,
    statements_of,
)

_MAX_STATEMENTS = 2000  # past this, a notebook is not analysed, and everything counts as needed


class Ran(NamedTuple):
    """A statement that a kernel came to."""

    source: str  # of its cell
    position: int
    finished: bool


@dataclass(frozen=True, eq=False)
class Line:
    """A top-level statement, and where it stands."""

    cell: int
    source: str  # of its cell
    index: int
    statement: Statement
    finished: bool = True

    @property
    def key(self) -> tuple[str, int]:
        """The same in every run, wherever its cell is put."""
        return self.source, self.index


@dataclass(frozen=True)
class ReplayStep:
    line: Line
    is_run: bool
    changes: set[str]  # the names that it binds or alters in plain sight
    supplies: set[str]  # the given variables that take other data after it


def lines_of(sources: list[str]) -> list[Line]:
    return [
        Line(cell, source, index, statement)
        for cell, source in enumerate(sources)
        for index, statement in enumerate(statements_of(source))
    ]


@lru_cache(maxsize=4)
def needs_of(ran: tuple[Ran, ...]) -> "Needs":
    return Needs(
        [
            Line(order, source, position, statement, finished)
            for order, (source, position, finished) in enumerate(ran)
            for statement in statements_of(source)[position : position + 1]
            if statement.node or not finished  # what ran but cannot be read is taken as it stands
        ]
    )


class Needs:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self._too_long = len(self.lines) > _MAX_STATEMENTS
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        for line in self.lines:
            for name in line.statement.now.binds:
                self._binders[name].append(line.statement)
        self._views: dict[str, set[str]] = defaultdict(set)
        for line in self.lines:
            for name, wholes in line.statement.now.views.items():
                self._views[name] |= wholes
        self._modules = {name for line in self.lines for name in line.statement.now.imports}
        self._functions = {name for line in self.lines for name in line.statement.functions}

    def of(self, name: str, among: list[Line]) -> list[Line]:
        """The lines that give `name` its value, or give one to anything that it reads."""
        if self._too_long:
            return among
        changers = defaultdict(list)
        for line in among:
            for changed in self._changes[line]:
                changers[changed].append(line)
        names = _closure([name, ANY_NAME], lambda n: (line.statement for line in changers[n]))
        return [line for line in among if self._changes[line] & names]

    def until_settled(self, name: str, lines: list[Line]) -> list[Line]:
        """Up to the last one that may change `name`."""
        ends = (at for at in range(len(lines), 0, -1) if name in self._changes[lines[at - 1]])
        return lines if self._too_long else lines[: next(ends, 0)]

    def steps_to(self, name: str, origins: dict[str, str]) -> tuple[list[ReplayStep], set[str]]:
        """The lines that gave `name` its last value, in their order, and all names that they read.

        A variable in `origins` is not followed back past the statement with that code.
        """
        wanted, read, steps = {name}, set[str](), []
        for line in reversed(self.lines):
            now, called = line.statement.now, self._called_by(line)
            supplies = {n for n in wanted & origins.keys() if origins[n] == line.statement.code}
            wanted -= supplies
            is_run = ANY_NAME in now.binds or bool(self._changed_by(line, called) & wanted)
            if is_run:
                wanted -= now.binds if _surely_binds(line) else set()
                wholes = {whole for each in called for whole in self._views.get(each, ())}
                wanted |= (called | wholes | line.statement.type_hints) - {FILES}
                read |= called
            if is_run or supplies:
                steps.append(ReplayStep(line, is_run, now.binds | now.alters, supplies))
        return steps[::-1], read

    def binds(self, name: str) -> bool:
        return bool(self._binders.get(name))

    def _called_by(self, line: Line) -> set[str]:
        """Like `reached_by`, less what only went into making the values that it reads."""
        found, waiting = set[str](), set(line.statement.now.reads)
        while waiting:
            found.add(name := waiting.pop())
            for binder in self._binders.get(name, []):
                waiting |= (binder.when_called.reads | binder.now.reads & self._functions) - found
        return found

    def reached_by(self, line: Line) -> set[str]:
        """The names that it reads as it runs, itself or through the functions that it calls."""
        reads = line.statement.now.reads
        return reads if self._too_long else _closure(reads, lambda n: self._binders.get(n, []))

    @cached_property
    def _changes(self) -> dict[Line, set[str]]:
        return {line: self._changed_by(line, self.reached_by(line)) for line in self.lines}

    def _changed_by(self, line: Line, reached: set[str]) -> set[str]:
        now = line.statement.now
        changed = self._changed_in(now)
        for name in reached:
            for binder in self._binders.get(name, []):
                changed |= self._changed_in(binder.when_called)
        if ARGUMENTS in changed:
            changed |= now.reads - self._modules - self._functions
        if INSTANCE in changed:
            changed |= {name for name in now.reads if self._may_be_an_instance(name)}
        return changed

    def _may_be_an_instance(self, name: str) -> bool:
        return any(binder.now.reads & self._functions for binder in self._binders.get(name, []))

    def _changed_in(self, effects: Effects) -> set[str]:
        """A call such as `plt.show()` changes nothing that an answer reads."""
        altered = effects.alters | (effects.commands - self._modules)
        wholes = {whole for name in altered for whole in self._views.get(name, ())}
        return effects.binds | altered | (wholes - self._modules)


def _surely_binds(line: Line) -> bool:
    kinds = ast.Assign | ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
    return line.finished and isinstance(line.statement.node, kinds)


def only_define(lines: Iterable[Line], exercises: Iterable[str], packages: Collection[str]) -> bool:
    """Whether they make nothing that could be changed afterwards, except by binding its name."""
    return all(
        statement.is_definition
        and all(is_offered(each) or each in packages for each in statement.now.imports.values())
        # The first run puts an answer's function back over any other value of its name.
        and (statement.now.binds - statement.functions).isdisjoint(exercises)
        for statement in (line.statement for line in lines)
    )


def _closure(names: Iterable[str], makers: Callable[[str], Iterable[Statement]]) -> set[str]:
    found, waiting = set[str](), set(names)
    while waiting:
        found.add(name := waiting.pop())
        for statement in makers(name):
            waiting |= _read_by(statement) - found
    return found


def _read_by(statement: Statement) -> set[str]:
    names = statement.now.reads | statement.when_called.reads | statement.type_hints
    packages = [*statement.now.imports.values(), *statement.when_called.imports.values()]
    return names if all(map(is_offered, packages)) else names | {FILES}
