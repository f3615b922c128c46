"""Answer for a student's earlier, wrong answer from its reference, so a mistake costs once."""

import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from linlab_grader.sandbox.watch import Watch
from linlab_kit.marking.frames import Frame
from linlab_kit.marking.snapshots import Opaque, revived, snapshot, walk

# The student chooses the arguments and the judge does the work, so the work is bounded.
_MAX_LENGTH = 1000
_MAX_NUMBERS = 20_000
_MAX_COUNT = 20_000
_HARMLESS_TEXT = re.compile(r"[\w -]{0,100}")  # so that it names no path, and spells no code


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
    taken = snapshot((args, kwargs))
    if not all(map(_is_modest, walk(taken))):
        raise ValueError("not fit to stand in for")
    args, kwargs = revived(taken)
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


def _is_modest(part: Any) -> bool:
    if isinstance(part, np.ndarray):
        return (
            part.size <= _MAX_NUMBERS
            and max(part.shape, default=0) <= _MAX_LENGTH
            and (part.ndim > 0 or _is_modest(part.item()))
        )
    if isinstance(part, Frame):
        return len(part) <= _MAX_LENGTH and len(part) * len(part.columns) <= _MAX_NUMBERS
    if isinstance(part, list | tuple | dict | frozenset):
        return len(part) <= _MAX_LENGTH
    if isinstance(part, str):
        return bool(_HARMLESS_TEXT.fullmatch(part))
    return abs(part) <= _MAX_COUNT if isinstance(part, int) else not isinstance(part, Opaque)
