"""Keep track of a lesson's answers, and call them for the judge."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from linlab_kernel.channel import Channel
from linlab_kit.kinds.kind import Kind, StandIn, Work
from linlab_kit.marking.calling import call
from linlab_kit.marking.inspection import Facts, facts_about, is_stub
from linlab_kit.marking.placement import DeviceCall
from linlab_kit.marking.snapshots import revived, snapshot
from linlab_kit.needs import Ran

_REPORT_SECONDS = 0.02


class Answers:
    """The last function or class that the student bound to each exercise's name, and what ran."""

    def __init__(self, kinds: dict[str, Kind], namespace: dict[str, Any]) -> None:
        self.names, self._kinds, self._namespace = list(kinds), kinds, namespace
        self.ran: list[Ran] = []
        self._functions: dict[str, Callable[..., Any]] = {}

    def notice(self) -> None:
        """Call after each statement. A number or an untouched stub does not replace an answer."""
        for name in (name for name in self.names if self._kinds[name].is_definition):
            value = self._namespace.get(name)
            if name in self._functions and value is not self._functions[name] and is_stub(value):
                self._namespace[name] = self._functions[name]
            elif callable(value):
                self._functions[name] = value

    def restore(self) -> None:
        """Undo a later `cost = cost(…)`."""
        self._namespace.update(self._functions)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return self._functions[name]

    def facts(self) -> dict[str, Facts]:
        functions = {name: self._as_function(name, {}) for name in self.names}
        return {name: facts_about(each) for name, each in functions.items() if each is not None}

    def _as_function(self, name: str, stand_ins: dict[str, StandIn]) -> Callable[..., Any] | None:
        kind, work = self._kinds[name], Work(self._namespace, tuple(self.ran), stand_ins)
        answer = (self._functions if kind.is_definition else self._namespace).get(name)
        return kind.as_function(name, answer, work)

    def serve(self, channel: Channel, name: str, groups: list[Any], replaced: list[str]) -> None:
        """Send the outcome of each call. The judge answers for those that are `replaced`."""
        stand_ins: dict[str, StandIn] = {
            each: partial(self._kinds[each].stand_in, _asking(channel, each)) for each in replaced
        }
        function = self._as_function(name, stand_ins)
        assert function is not None, "the judge asks only for answers that have facts"
        calls = [(args, no_loops) for no_loops, cases in groups for args in cases]
        outcomes, reported = [], time.monotonic()
        with self._standing_in(stand_ins):
            for number, (args, no_loops) in enumerate(calls, 1):
                outcome = call(function, args, no_loops)
                if outcome.error == "MemoryError":
                    channel.send("spoiled", "memory")
                outcomes.append(replace(outcome, error_text="", printed=""))
                # Each report restarts the judge's clock. Quick calls share one.
                if number == len(calls) or time.monotonic() - reported > _REPORT_SECONDS:
                    channel.send("outcomes", outcomes)
                    outcomes, reported = [], time.monotonic()

    @contextmanager
    def _standing_in(self, stand_ins: dict[str, StandIn]) -> Iterator[None]:
        made = {}
        for name, make in stand_ins.items():
            with suppress(KeyError, ValueError):  # the judge could not work it out
                made[name] = make(self._namespace)
        # By identity, so that a second name for an earlier answer is replaced too.
        made |= {
            alias: made[name]
            for name in self._functions.keys() & made.keys()
            for alias, value in self._namespace.items()
            if value is self._functions[name]
        }
        before = {alias: self._namespace.get(alias) for alias in made}
        self._namespace.update(made)
        try:
            yield
        finally:
            self._namespace.update(before)


def _asking(channel: Channel, name: str) -> Callable[..., Any]:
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
        return device_call.put(value) if device_call else revived(value)

    return ask_the_judge
