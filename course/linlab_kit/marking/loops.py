"""Watch the student's code as it runs, to find Python loops and to stop endless ones.

Tracing needs no signal or thread, so it works on every system. Loops are found by counting steps,
which, unlike timing, a busy machine cannot change.
"""

import dis
import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from types import CodeType, FrameType
from typing import Any

from linlab_kit.marking.imports import is_students

# A loop over a handful of features stays below this; a loop over a case's rows goes past it.
MAX_REPEATS = 60
MIN_ROWS = 80
_SECONDS_TO_FIND_THE_LOOP = 0.2
_LONGEST_WAIT = 2  # for a loop that mostly sleeps


class TooSlow(BaseException):
    """Raised in the student's code. It is no `Exception`, so that few handlers catch it."""

    def __init__(self, tracer: "Tracer") -> None:
        self._tracer = tracer

    def __del__(self) -> None:
        # Python stops tracing once a tracer has raised. If a bare `except:` drops this error,
        # tracing starts again, and the next one is raised outside that `try`.
        self._tracer.resume(sys._getframe().f_back)


class Tracer:
    def __init__(self, namespace: dict[str, Any], count_steps: bool, deadline: float) -> None:
        self._namespace, self._counting = namespace, count_steps
        self._deadline = deadline  # by `time.monotonic`
        self._steps: Counter[Any] = Counter()
        self._late: set[tuple[int, int, str]] = set()  # what ran after it: depth, line and file
        self._stop_at = math.inf
        self._is_students, self._active = cache(is_students), False

    @property
    def looped(self) -> bool:
        return max(self._steps.values(), default=0) > MAX_REPEATS

    @property
    def overran(self) -> bool:
        return time.monotonic() > self._deadline

    def running_loop(self) -> tuple[str, int]:
        """The file and first line of the outermost loop that went on after the deadline."""
        _, line, file = min(self._late, default=(0, 0, ""))
        return file, line

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not self._counting and self._deadline == math.inf:
            yield
            return
        previous, self._active = sys.gettrace(), True
        # `map` loops in C, where no step is traced.
        counts_map = self._counting and self._namespace.setdefault("map", self._map) == self._map
        sys.settrace(self._enter)
        try:
            yield
        finally:
            self._active = False
            sys.settrace(previous)
            if counts_map:
                self._namespace.pop("map", None)

    def resume(self, frame: FrameType | None) -> None:
        if self._active and frame:
            frame.f_trace = self._enter(frame, "call", None)
            sys.settrace(self._enter)

    def _map(self, function: Callable[..., Any], *iterables: Any) -> Iterator[Any]:
        for result in map(function, *iterables):
            self._steps["map"] += 1
            yield result

    def _enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        name = frame.f_code.co_name
        if name == "_vectorize_call" and self._counting:
            self._steps[name] += MAX_REPEATS + 1
        # Other library code is left out: printing an array loops, and prints cost no marks.
        in_notebook = frame.f_globals is self._namespace
        if not (in_notebook or self._is_students(frame.f_globals.get("__name__", "sys"))):
            return self._count if self._counting and name == "apply_along_axis" else None
        if _jumps_to_itself(frame.f_code):
            frame.f_trace_opcodes = True
        return self._count if self._counting and in_notebook else self._look_at_the_clock

    def _count(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            self._steps[frame.f_code, frame.f_lasti] += 1
        self._look_at_the_clock(frame, event, arg)
        return self._count

    def _look_at_the_clock(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event in ("line", "opcode") and self.overran:
            if not self._late:  # by the processor's clock, so that a busy machine changes nothing
                self._stop_at = time.process_time() + _SECONDS_TO_FIND_THE_LOOP
            self._late.add((_depth(frame), frame.f_lineno or 0, frame.f_code.co_filename))
            if (
                time.process_time() > self._stop_at
                or time.monotonic() > self._deadline + _LONGEST_WAIT
            ):
                raise TooSlow(self)
        return self._look_at_the_clock


@lru_cache(maxsize=256)
def _jumps_to_itself(code: CodeType) -> bool:
    """Before Python 3.12, `while True: pass` is one step, which starts no new line."""
    return any("JUMP" in i.opname and i.argval == i.offset for i in dis.get_instructions(code))


def _depth(frame: FrameType | None) -> int:
    depth = 0
    while frame := frame and frame.f_back:
        depth += 1
    return depth
