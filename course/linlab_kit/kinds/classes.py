"""A class, judged on a script of calls and attribute reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from linlab_kit.kinds.function import FunctionKind
from linlab_kit.kinds.kind import Function, Rows
from linlab_kit.marking.plain import record, value_record
from linlab_kit.marking.snapshots import METHOD, Opaque, snapshot

NEW, DO, CALL, READ = "new", "do", "call", "read"


@value_record
@dataclass(frozen=True)
class Script:
    """What is done with one instance, step by step."""

    steps: list[tuple[str, str, tuple[Any, ...], dict[str, Any]]]  # action, name and arguments

    def do(self, method: str, /, *args: Any, **kwargs: Any) -> "Script":
        """Call a method, and take no notice of what it returns."""
        return Script([*self.steps, (DO, method, args, kwargs)])

    def call(self, method: str, /, *args: Any, **kwargs: Any) -> "Script":
        """Call a method, and compare what it returns."""
        return Script([*self.steps, (CALL, method, args, kwargs)])

    def read(self, attribute: str) -> "Script":
        """Compare an attribute."""
        return Script([*self.steps, (READ, attribute, (), {})])

    def subjects(self) -> list[str]:
        """How a message names each of the results."""
        words = {CALL: "What `{}` returns", READ: "The attribute `{}`"}
        return [words[action].format(name) for action, name, *_ in self.steps if action in words]

    def run(self, cls: Function) -> list[Any]:
        (_, _, args, kwargs), *steps = self.steps
        instance, results = cls(*args, **kwargs), []
        for action, name, args, kwargs in steps:
            found = getattr(instance, name)
            result = found if action == READ else found(*args, **kwargs)
            if action != DO:
                results.append(snapshot(result))  # now, since a later step may change it
        return results


def new_script(*args: Any, **kwargs: Any) -> Script:
    return Script([(NEW, "", args, kwargs)])


@record
@dataclass(frozen=True)
class ClassKind(FunctionKind):
    subject = "The class"
    changes_an_argument = "A method changes an array or a table that it was given."

    def adapted(self, answer: Function) -> Function:
        def follow(script: Script) -> Any:
            results = script.run(answer)
            return results[0] if len(results) == 1 else tuple(results)

        vars(follow)["__wrapped__"] = answer
        return follow

    def stand_in(self, ask: Function, variables: Mapping[str, Any]) -> Any:
        return partial(_RemoteInstance, ask)

    def example(self, name: str, parameters: list[str], args: tuple[Any, ...]) -> tuple[Rows, str]:
        rows, lines = Rows(), []
        for action, method, by_position, by_name in args[0].steps:
            given = []
            for keyword, value in [*(("", each) for each in by_position), *by_name.items()]:
                rows.append((f"arg{len(rows) + 1}", value))
                given.append(f"{keyword}={rows[-1][0]}" if keyword else rows[-1][0])
            head = f"it = {name}" if action == NEW else f"it.{method}"
            lines.append(head if action == READ else f"{head}({', '.join(given)})")
        return rows, "\n".join(["These steps were taken:", *lines])


class _RemoteInstance:
    """An instance of the reference. The judge keeps nothing, so each call repeats the script."""

    def __init__(self, ask: Function, /, *args: Any, **kwargs: Any) -> None:
        self._ask, self._script = ask, snapshot(new_script(*args, **kwargs))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = self._ask(self._script.read(name))
        is_method = isinstance(found, Opaque) and found.kind == METHOD
        return partial(self._call, name) if is_method else found

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call("__call__", *args, **kwargs)

    def _call(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        result = self._ask(self._script.call(method, *args, **kwargs))
        self._script = self._script.do(method, *snapshot(args), **snapshot(kwargs))
        return self if isinstance(result, Opaque) else result  # as from `return self`
