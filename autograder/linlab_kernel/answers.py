"""Keep track of a lesson's answers, and call them for the judge."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from linlab_kernel.channel import Channel
from linlab_kit.marking.calling import call
from linlab_kit.marking.inspection import Facts, facts_about, is_stub
from linlab_kit.marking.placement import DeviceCall
from linlab_kit.marking.plain import snapshot

_REPORT_SECONDS = 0.02


class Answers:
    """The last function that the student bound to each exercise's name."""

    def __init__(self, names: list[str], namespace: dict[str, Any]) -> None:
        self.names = names
        self._namespace = namespace
        self._functions: dict[str, Callable[..., Any]] = {}

    def notice(self) -> None:
        """Call after each statement. A number or an untouched stub does not replace an answer."""
        for name in self.names:
            value = self._namespace.get(name)
            if is_stub(value) and name in self._functions:
                self._namespace[name] = self._functions[name]
            elif callable(value):
                self._functions[name] = value

    def restore(self) -> None:
        """Undo a later `cost = cost(…)`."""
        self._namespace.update(self._functions)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return self._functions[name]

    def facts(self) -> dict[str, Facts]:
        return {name: facts_about(function) for name, function in self._functions.items()}

    def serve(self, channel: Channel, name: str, groups: list[Any], stand_ins: list[str]) -> None:
        """Send the outcome of each call. The judge answers for the `stand_ins`."""
        calls = [(args, no_loops) for no_loops, cases in groups for args in cases]
        outcomes, reported = [], time.monotonic()
        with self._standing_in(channel, stand_ins):
            for number, (args, no_loops) in enumerate(calls, 1):
                outcome = call(self._functions[name], args, no_loops)
                if outcome.error == "MemoryError":
                    channel.send("spoiled", "memory")
                outcomes.append(replace(outcome, error_text="", printed=""))
                # Each report restarts the judge's clock. Quick calls share one.
                if number == len(calls) or time.monotonic() - reported > _REPORT_SECONDS:
                    channel.send("outcomes", outcomes)
                    outcomes, reported = [], time.monotonic()

    @contextmanager
    def _standing_in(self, channel: Channel, names: list[str]) -> Iterator[None]:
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
