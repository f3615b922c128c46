"""Detect Python loops by counting steps, which, unlike timing, a busy machine cannot change."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# A loop over a handful of features stays below this; a loop over a case's rows goes past it.
MAX_REPEATS = 60
MIN_ROWS = 80


class StepCounter:
    """Counts how often each step of the student's code, or of NumPy's disguised loops, runs."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._steps: Counter[Any] = Counter()

    @property
    def looped(self) -> bool:
        return max(self._steps.values(), default=0) > MAX_REPEATS

    @contextmanager
    def watching(self) -> Iterator[None]:
        previous = sys.gettrace()
        # `map` loops in C, where no step is traced.
        own_map = self._namespace.setdefault("map", self._map) != self._map
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(previous)
            if not own_map:
                del self._namespace["map"]

    def _map(self, function: Callable[..., Any], *iterables: Any) -> Iterator[Any]:
        for result in map(function, *iterables):
            self._steps["map"] += 1
            yield result

    def _enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        name = frame.f_code.co_name
        if name == "_vectorize_call":
            self._steps[name] += MAX_REPEATS + 1
        # Other library code is left out: printing an array loops, and prints cost no marks.
        if frame.f_globals is self._namespace or name == "apply_along_axis":
            return self._step
        return None

    def _step(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            self._steps[frame.f_code, frame.f_lasti] += 1
        return self._step
