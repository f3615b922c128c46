"""Which of a notebook's statements an answer depends on, found by the names that they share.

It errs toward too many, which costs only time.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from linlab_kit.marking.imports import is_offered
from linlab_kit.statements import ANY_NAME, ARGUMENTS, FILES, Effects, Statement, statements_of

_MAX_STATEMENTS = 2000  # past this, a notebook is not analysed, and everything counts as needed


@dataclass(frozen=True, eq=False)
class Line:
    """A top-level statement, and where it stands."""

    cell: int
    source: str  # of its cell
    index: int
    statement: Statement

    @property
    def key(self) -> tuple[str, int]:
        """The same in every run, wherever its cell is put."""
        return self.source, self.index


class Needs:
    def __init__(self, sources: list[str]) -> None:
        self.lines = [
            Line(cell, source, index, statement)
            for cell, source in enumerate(sources)
            for index, statement in enumerate(statements_of(source))
        ]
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

    def reached_by(self, line: Line) -> set[str]:
        """The names that it reads as it runs, itself or through the functions that it calls."""
        reads = line.statement.now.reads
        return reads if self._too_long else _closure(reads, lambda n: self._binders.get(n, []))

    @cached_property
    def _changes(self) -> dict[Line, set[str]]:
        return {line: self._changed_by(line) for line in self.lines}

    def _changed_by(self, line: Line) -> set[str]:
        now = line.statement.now
        changed = self._changed_in(now)
        for name in self.reached_by(line):
            for binder in self._binders.get(name, []):
                changed |= self._changed_in(binder.when_called)
        if ARGUMENTS in changed:
            changed |= now.reads - self._modules - self._functions
        return changed

    def _changed_in(self, effects: Effects) -> set[str]:
        """A call such as `plt.show()` changes nothing that an answer reads."""
        altered = effects.alters | (effects.commands - self._modules)
        wholes = {whole for name in altered for whole in self._views.get(name, ())}
        return effects.binds | altered | (wholes - self._modules)


def only_define(lines: Iterable[Line], exercises: Iterable[str]) -> bool:
    """Whether they make nothing that could be changed afterwards, except by binding its name."""
    return all(
        statement.is_definition
        and all(map(is_offered, statement.now.imports.values()))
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
