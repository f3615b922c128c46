"""Call a student's function on one case, in the student's process, and say what happened."""

import builtins
import io
import linecache
import math
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import wraps
from types import CodeType
from typing import Any

import numpy as np

from linlab_kit.marking.arguments import Rng, applied, build
from linlab_kit.marking.imports import NotOffered
from linlab_kit.marking.inspection import is_part_of, namespace_of
from linlab_kit.marking.loops import TooSlow, Tracer
from linlab_kit.marking.placement import DeviceCall, Placed
from linlab_kit.marking.plain import record
from linlab_kit.marking.slips import slip_in
from linlab_kit.marking.snapshots import identical, snapshot

MAX_PRINTED = 2000
TIME_OUT = "time-out"  # in place of an exception's name
ERRORS = {
    kind.__name__: kind
    for kind in [*vars(builtins).values(), np.linalg.LinAlgError]
    if isinstance(kind, type) and issubclass(kind, BaseException)
}


@record
@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: str = ""  # the exception's nearest type in ERRORS, if one was raised
    line: int = 0
    changed: list[int] = field(default_factory=list)  # positions of the arguments it changed
    looped: bool = False
    reruns: list[Any] = field(default_factory=list)  # given an `Rng`: the same seed, then another
    slip: str = ""  # what the exception gives away: a key of `slips.SLIPS`
    # Only `check` shows these two. On hidden cases they could spell out the inputs.
    error_text: str = ""
    printed: str = ""
    reads: int = 0  # numbers that it brought back from a device
    placement_fault: str = ""  # what its result failed to keep: a key of `placement.FAULTS`
    package: str = ""  # the one that it used, and that the lesson does not offer
    seconds: float = 0.0


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)


def call(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    no_loops: bool = False,
    seconds: float = math.inf,
) -> Outcome:
    """The grader gives no `seconds`, since it keeps the time from outside the process."""
    started = time.monotonic()
    outcome = _call(function, args, no_loops, started + seconds)
    return replace(outcome, seconds=time.monotonic() - started)


def _call(
    function: Callable[..., Any], args: tuple[Any, ...], no_loops: bool, deadline: float
) -> Outcome:
    tracer = Tracer(namespace_of(function), no_loops, deadline)
    if device_call := DeviceCall.of(args):
        return _call_placed(function, args, tracer, device_call)
    outcome = _call_once(function, args, tracer)
    if outcome.error or not any(isinstance(arg, Rng) for arg in args):
        return outcome
    reseeded = tuple(Rng(arg.seed + 1) if isinstance(arg, Rng) else arg for arg in args)
    reruns = [_call_once(function, each, tracer) for each in (args, reseeded)]
    if reruns[-1].error == TIME_OUT:
        return reruns[-1]
    return replace(outcome, reruns=[rerun.value for rerun in reruns])


def _call_placed(
    function: Callable[..., Any], args: tuple[Any, ...], tracer: Tracer, device_call: DeviceCall
) -> Outcome:
    given, placement_fault = list[Any](), list[str]()

    @wraps(function)
    def on_the_device(*built: Any, **by_name: Any) -> Any:
        given.extend(device_call.put_arguments(built))
        with device_call.watching():
            returned = function(*given, **by_name)
        placement_fault.append(device_call.placement_fault(returned))
        return device_call.fetch(returned)

    outcome = _call_once(on_the_device, args, tracer)
    changed = [
        position
        for position, (before, after) in enumerate(zip(args, given, strict=False))
        if position in outcome.changed
        or (isinstance(before, Placed) and not identical(before.values, device_call.fetch(after)))
    ]
    return replace(
        outcome, changed=changed, reads=device_call.reads, placement_fault="".join(placement_fault)
    )


def _call_once(function: Callable[..., Any], args: tuple[Any, ...], tracer: Tracer) -> Outcome:
    given = build(args)
    before = snapshot(given)
    printed = _Printed()
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            with tracer.watching():
                returned = applied(function, given)
            value = snapshot(returned)
    except (Exception, SystemExit, TooSlow) as error:
        if not tracer.overran:
            return replace(_raised(error, function, args), printed=printed.getvalue())
    if tracer.overran:
        file, line = tracer.running_loop()
        text = linecache.getline(file, line).strip()
        return Outcome(error=TIME_OUT, line=line, error_text=text, printed=printed.getvalue())
    changed = [at for at, after in enumerate(snapshot(given)) if not identical(before[at], after)]
    return Outcome(value, changed=changed, looped=tracer.looped, printed=printed.getvalue())


def _raised(error: BaseException, function: Callable[..., Any], args: tuple[Any, ...]) -> Outcome:
    text = traceback.format_exception_only(error)[-1].strip()[:MAX_PRINTED]
    namespace = namespace_of(function)
    raiser = _steps_of(error, namespace)[-1:]
    in_own_code = all(is_part_of(code, function) for code, _ in raiser)
    return Outcome(
        slip=slip_in(text, any(isinstance(arg, Placed) for arg in args), in_own_code),
        error=next(c.__name__ for c in type(error).__mro__ if ERRORS.get(c.__name__) is c),
        line=place_of(error, namespace)[1],
        error_text=text,
        package=str(error.name) if isinstance(error, NotOffered) else "",
    )


def place_of(error: BaseException, namespace: dict[str, Any]) -> tuple[str, int]:
    """The answer's own cell, and the last line that ran in it."""
    steps = [(code.co_filename, line) for code, line in _steps_of(error, namespace)]
    return next((step for step in reversed(steps) if step[0] == steps[0][0]), ("", 0))


def _steps_of(error: BaseException, namespace: dict[str, Any]) -> list[tuple[CodeType, int]]:
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame.f_code, line or 0) for frame, line in frames if frame.f_globals is namespace]
