"""Call a student's function on one case, in the student's process, and say what happened."""

import builtins
import io
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any

import numpy as np

from linlab_kit.marking.arguments import Rng, build
from linlab_kit.marking.inspection import namespace_of
from linlab_kit.marking.loops import StepCounter
from linlab_kit.marking.placement import DeviceCall, Placed
from linlab_kit.marking.plain import identical, record, snapshot
from linlab_kit.marking.slips import slip_in

MAX_PRINTED = 2000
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


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)


def call(function: Callable[..., Any], args: tuple[Any, ...], no_loops: bool = False) -> Outcome:
    if device_call := DeviceCall.of(args):
        return _call_placed(function, args, no_loops, device_call)
    outcome = _call_once(function, args, no_loops)
    if outcome.error or not any(isinstance(arg, Rng) for arg in args):
        return outcome
    reseeded = tuple(Rng(arg.seed + 1) if isinstance(arg, Rng) else arg for arg in args)
    return replace(outcome, reruns=[_call_once(function, a, False).value for a in (args, reseeded)])


def _call_placed(
    function: Callable[..., Any], args: tuple[Any, ...], no_loops: bool, device_call: DeviceCall
) -> Outcome:
    given, placement_fault = list[Any](), list[str]()

    @wraps(function)
    def on_the_device(*built: Any) -> Any:
        given.extend(device_call.put_arguments(built))
        with device_call.watching():
            returned = function(*given)
        placement_fault.append(device_call.placement_fault(returned))
        return device_call.fetch(returned)

    outcome = _call_once(on_the_device, args, no_loops)
    changed = [
        position
        for position, (before, after) in enumerate(zip(args, given, strict=False))
        if position in outcome.changed
        or (isinstance(before, Placed) and not identical(before.values, device_call.fetch(after)))
    ]
    return replace(
        outcome, changed=changed, reads=device_call.reads, placement_fault="".join(placement_fault)
    )


def _call_once(function: Callable[..., Any], args: tuple[Any, ...], no_loops: bool) -> Outcome:
    given = build(args)
    counter = StepCounter(namespace_of(function))
    printed = _Printed()
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            with counter.watching() if no_loops else nullcontext():
                returned = function(*given)
            value = snapshot(returned)
    except (Exception, SystemExit) as error:
        text = traceback.format_exception_only(error)[-1].strip()[:MAX_PRINTED]
        line, in_own_code = _place_of(error, function)
        return Outcome(
            slip=slip_in(text, any(isinstance(arg, Placed) for arg in args), in_own_code),
            error=next(c.__name__ for c in type(error).__mro__ if ERRORS.get(c.__name__) is c),
            line=line,
            error_text=text,
            printed=printed.getvalue(),
        )
    changed = [
        position
        for position, (before, after) in enumerate(zip(args, given, strict=True))
        if isinstance(before, np.ndarray | list) and not identical(before, after)
    ]
    return Outcome(value, changed=changed, looped=counter.looped, printed=printed.getvalue())


def _place_of(error: BaseException, function: Callable[..., Any]) -> tuple[int, bool]:
    """The last line that ran in the answer's own cell, and whether the answer itself raised."""
    namespace, name = namespace_of(function), getattr(function, "__name__", "")
    frames = traceback.walk_tb(error.__traceback__)
    steps = [(frame.f_code, line) for frame, line in frames if frame.f_globals is namespace]
    if not steps:
        return 0, True
    lines = [line for code, line in steps if code.co_filename == steps[0][0].co_filename]
    return lines[-1] or 0, steps[-1][0].co_qualname.partition(".")[0] in (name, "<lambda>")
