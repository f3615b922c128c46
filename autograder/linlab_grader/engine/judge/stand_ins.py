"""Answer calls to a student's earlier, wrong function from the library, so a mistake costs once."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from linlab_grader.sandbox.watch import Watch
from linlab_kit.marking.plain import snapshot

# The student chooses the arguments and the judge does the work, so the work is bounded.
_MAX_LENGTH = 1000
_MAX_NUMBERS = 20_000
_MAX_COUNT = 20_000


def answer_from(
    reference: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], watch: Watch
) -> tuple[bool, Any]:
    """Whether the reference took the arguments, and what it returned."""
    started = time.thread_time()
    try:
        with np.errstate(all="ignore"):
            return True, snapshot(_evaluate(reference, args, kwargs))
    except Exception:
        return False, None
    finally:
        watch.charge(time.thread_time() - started)


def _evaluate(reference: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    for argument in [*args, *kwargs.values()]:
        _require_modest(argument)
    try:
        return reference(*args, **kwargs)
    except ValueError:
        # The library refuses nan and inf, but a descent that diverges passes them on.
        if all(np.isfinite(argument).all() for argument in [*args, *kwargs.values()]):
            raise
        result = reference(*map(_zeroed, args), **{k: _zeroed(v) for k, v in kwargs.items()})
        return tuple(p * np.nan for p in result) if isinstance(result, tuple) else result * np.nan


def _zeroed(argument: Any) -> Any:
    return argument if np.isfinite(argument).all() else np.zeros_like(argument)[()]


def _require_modest(argument: Any) -> None:
    if isinstance(argument, list | tuple) and len(argument) <= _MAX_LENGTH:
        for item in argument:
            _require_modest(item)
        return
    array = np.asarray(argument)
    too_big = array.size > _MAX_NUMBERS or max(array.shape, default=0) > _MAX_LENGTH
    if too_big or (array.shape == () and array.dtype.kind in "iu" and abs(array) > _MAX_COUNT):
        raise ValueError("too large to stand in for")
