"""Run again the statements that compute one variable, with other data in place of the lesson's."""

import ast
import linecache
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from types import CodeType
from typing import Any

from linlab_kit.kinds.kind import StandIn, Work
from linlab_kit.marking.inspection import Facts
from linlab_kit.needs import Line, needs_of
from linlab_kit.statements import statements_of, unwrapped


class Replay:
    """`origins` has, for each given variable, the statement after which it takes the other data."""

    def __init__(self, name: str, origins: dict[str, str], work: Work) -> None:
        self.name, self._given, self._work = name, list(origins), work
        self._needs = needs_of(work.ran)
        codes = {variable: statements_of(text)[0].code for variable, text in origins.items()}
        self.steps, read = self._needs.steps_to(name, codes)
        self.facts = Facts(reaches=sorted(read))

    def run(self, names: dict[str, Any], values: tuple[Any, ...]) -> Any:
        """It fills `names`. A line that fails matters only if the variable then has no value."""
        given, errors = dict(zip(self._given, values, strict=True)), list[Exception]()
        # What no statement shows the source of, as after `%run`, is taken as it stands.
        names.update({n: v for n, v in self._work.names.items() if not self._needs.binds(n)})
        names.update(__name__="__main__", print=_nothing, display=_nothing)
        self._stand_in(self._work.stand_ins, names, given)
        for step in self.steps:
            try:
                if step.is_run:
                    exec(_compiled(step.line), names)
            except (MemoryError, RecursionError):
                raise
            except Exception as error:
                if self.name in step.changes:
                    raise (
                        errors[0] if errors and isinstance(error, NameError) else error
                    ) from None
                errors.append(error)
            names.update({variable: deepcopy(given[variable]) for variable in step.supplies})
            stand_ins = self._work.stand_ins
            self._stand_in({n: stand_ins[n] for n in step.changes & stand_ins.keys()}, names, given)
        if names.get(self.name, ...) is ...:
            raise NotImplementedError
        return names[self.name]

    def _stand_in(
        self,
        stand_ins: Mapping[str, StandIn],
        names: dict[str, Any],
        given: dict[str, Any],
    ) -> None:
        for name, make in stand_ins.items():
            with suppress(KeyError, ValueError):  # the judge could not work it out
                names[name] = make(ChainMap(given, names, self._work.names))


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


@lru_cache(maxsize=1024)
def _compiled(line: Line) -> CodeType:
    if line.statement.node is None:
        raise SyntaxError("its cell is not valid Python")
    text, file = unwrapped(line.source), f"<cell {hash(line.source)}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    return compile(ast.Module([line.statement.node], []), file, "exec")
