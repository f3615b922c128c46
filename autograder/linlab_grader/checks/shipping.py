"""Pack a function of a checks file for the handout, unless it would take an answer along."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from linlab_grader.base.errors import CourseError
from linlab_grader.checks.carrying import as_argument
from linlab_kit.marking.shipped import Shipped
from linlab_kit.statements import statements_of

_HOLD_ANSWERS = ("linlab", "linlab_grader")


def ship(function: Callable[..., Any], references: list[Callable[..., Any]]) -> Shipped:
    name = getattr(function, "__name__", repr(function))
    if not isinstance(function, FunctionType) or not name.isidentifier():
        raise CourseError(f"{name} goes into the handout as text, so write it with `def`.")
    parcel = _Parcel(name, function.__globals__, references)
    parcel.add(name, function)
    return Shipped(name, "\n\n".join(parcel.sources.values()), parcel.constants)


class _Parcel:
    def __init__(self, name: str, home: dict[str, Any], references: list[Any]) -> None:
        self._name, self._home, self._references = name, home, references
        self.sources: dict[str, str] = {}
        self.constants: dict[str, Any] = {}
        self._seen: set[str] = set()

    def add(self, name: str, value: Any) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        if any(value is reference for reference in self._references):
            raise self._gives_away(name)
        if isinstance(value, FunctionType) and value.__globals__ is self._home:
            self._add_function(name, value)
        elif isinstance(value, ModuleType):
            self.sources[name] = f"import {self._importable(name, value.__name__)} as {name}"
        elif callable(value):
            module = self._importable(name, getattr(value, "__module__", type(value).__module__))
            self.sources[name] = f"from {module} import {value.__name__} as {name}"
        else:
            self.constants[name] = as_argument(value, f"`{name}`, which {self._name} uses,")

    def _add_function(self, name: str, function: FunctionType) -> None:
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        if not isinstance(node, ast.FunctionDef):
            raise CourseError(f"{self._name} uses `{name}`. Write that with `def`.")
        node.name, node.decorator_list = name, []
        (statement,) = statements_of(source := ast.unparse(node))
        for package in statement.when_called.imports.values():
            if package in _HOLD_ANSWERS:
                raise self._gives_away(package)
        known = {**self._home, **inspect.getclosurevars(function).nonlocals}
        used = statement.now.reads | statement.when_called.reads | statement.type_hints
        for other in sorted(used & known.keys()):
            self.add(other, known[other])
        self.sources[name] = source

    def _importable(self, name: str, module: str) -> str:
        package = module.partition(".")[0]
        if package in _HOLD_ANSWERS:
            raise self._gives_away(name)
        file = getattr(sys.modules.get(package), "__file__", None)
        is_installed = package in sys.stdlib_module_names or package == "linlab_kit"
        if not (
            is_installed or (file and {"site-packages", "dist-packages"} & {*Path(file).parts})
        ):
            raise CourseError(f"{self._name} uses `{name}`, which students cannot import.")
        return module

    def _gives_away(self, name: str) -> CourseError:
        return CourseError(
            f"{self._name} goes into the handout, and uses `{name}`, which would give an answer "
            "away. Give a rule what it needs with `Inputs(…, expected=…)`."
        )
