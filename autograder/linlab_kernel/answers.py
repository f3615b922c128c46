"""Keep track of a lesson's answers, and call them for the judge."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import ModuleType
from typing import Any

from linlab_kernel.channel import Channel
from linlab_kit.marking.calling import call
from linlab_kit.marking.inspection import Facts, facts_about, is_stub, mentioned
from linlab_kit.marking.placement import DeviceCall
from linlab_kit.marking.plain import snapshot


class Answers:
    """The last function that the student bound to each exercise's name."""

    def __init__(self, names: list[str], namespace: dict[str, Any]) -> None:
        self.names = names
        self._namespace = namespace
        self._functions: dict[str, Callable[..., Any]] = {}
        self._tools: dict[str, Any] = {}  # the functions and modules that answers use

    def notice(self) -> None:
        """Call after each statement. A number or an untouched stub does not replace an answer."""
        for name in self.names:
            value = self._namespace.get(name)
            if is_stub(value) and name in self._functions:
                self._namespace[name] = self._functions[name]
            elif callable(value):
                self._functions[name] = value
        for name in mentioned(self.names, self._namespace):
            value = self._namespace.get(name, vars(builtins).get(name))
            if _is_tool(value):
                self._tools[name] = value

    def restore(self) -> None:
        """Also undoes a later `cost = cost(…)` or `sum = 0`, where an answer calls that name."""
        for name, tool in self._tools.items():
            if not _is_tool(self._namespace.get(name, vars(builtins).get(name))):
                self._namespace[name] = tool
        self._namespace.update(self._functions)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        self.restore()
        return self._functions[name]

    def facts(self) -> dict[str, Facts]:
        self.restore()
        return {name: facts_about(function) for name, function in self._functions.items()}

    def serve(self, channel: Channel, name: str, groups: list[Any], stand_ins: list[str]) -> None:
        """Send the outcomes of each group of calls. The judge answers for the `stand_ins`."""
        with self._standing_in(channel, stand_ins):
            for no_loops, cases in groups:
                outcomes = []
                for args in cases:
                    outcome = call(self._functions[name], args, no_loops)
                    if outcome.error == "MemoryError":
                        channel.send("spoiled", "memory")
                    outcomes.append(replace(outcome, error_text="", printed=""))
                channel.send("outcomes", outcomes)

    @contextmanager
    def _standing_in(self, channel: Channel, names: list[str]) -> Iterator[None]:
        self.restore()
        # By identity, so that a second name for an earlier answer is replaced too.
        replaced = {name: name for name in names} | {
            alias: name
            for name in self._functions.keys() & names
            for alias, value in self._namespace.items()
            if value is self._functions[name]
        }
        before = {alias: self._namespace.get(alias) for alias in replaced}
        self._namespace.update({alias: _stand_in(channel, n) for alias, n in replaced.items()})
        try:
            yield
        finally:
            self._namespace.update(before)


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _stand_in(channel: Channel, name: str) -> Callable[..., Any]:
    def ask_the_judge(*args: Any, **kwargs: Any) -> Any:
        if device_call := DeviceCall.current:
            args, kwargs = (
                device_call.fetch(args),
                {k: device_call.fetch(v) for k, v in kwargs.items()},
            )
        channel.send("ask", name, snapshot(args), {k: snapshot(v) for k, v in kwargs.items()})
        answered, value = channel.receive()
        if not answered:
            raise ValueError(f"{name} was called with arguments that it does not take")
        return device_call.put(value) if device_call else value

    return ask_the_judge
