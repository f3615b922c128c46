"""Run a student's code again without their seeing it, and without changing their files."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

_CHANGES_A_FILE = {"os.remove", "os.rename", "os.truncate", "subprocess.Popen", "os.system"}
_protecting = ContextVar("protecting", default=False)


@contextmanager
def figures_unseen() -> Iterator[Callable[[], list[Any]]]:
    """Yield a function that lists the figures made so far. None is shown, or outlives the block."""
    import matplotlib.pyplot as plt

    before, own = plt.get_fignums(), {name: vars(plt)[name] for name in ("show", "close")}
    current = plt.gcf() if before else None

    def made() -> list[Any]:
        return [plt.figure(number) for number in plt.get_fignums() if number not in before]

    if current:  # or `plt.plot` would draw on it
        plt.figure()
    vars(plt).update(dict.fromkeys(own, lambda *args, **kwargs: None))
    try:
        yield made
    finally:
        vars(plt).update(own)
        for figure in made():
            plt.close(figure)
        if current:
            plt.figure(current)


@contextmanager
def files_protected() -> Iterator[None]:
    """A line that saves a table must not put other data in the student's own file."""
    _listen()
    token = _protecting.set(True)
    try:
        yield
    finally:
        _protecting.reset(token)


def is_replaying() -> bool:
    return _protecting.get()


@cache
def _listen() -> None:
    """Once, since an audit hook cannot be removed."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if _protecting.get():
            writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
            if (writes and args[0] != os.devnull) or event in _CHANGES_A_FILE:
                raise PermissionError("nothing is saved while cells are run on other data")

    sys.addaudithook(hook)
