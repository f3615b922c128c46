"""`check_speed`: the cell that holds an exercise's speed marks, which only a GPU runner gives."""

import os
from collections.abc import Callable
from typing import Any

from linlab_kit import messages
from linlab_kit.checking import CheckFailed
from linlab_kit.marking.verdict import mark_function
from linlab_kit.session import session
from linlab_kit.visible import sheets_of


def check_speed(function: Callable[..., Any]) -> None:
    """Say whether your function will be timed. Nothing is timed here."""
    if session.judged:
        return
    nbgrader = os.environ.get("NBGRADER_EXECUTION")
    if nbgrader == "autograde":
        raise CheckFailed("nbgrader alone cannot time this exercise. Run `linlab grade`.")
    sheet = sheets_of(session.lesson).get(getattr(function, "__name__", ""))
    if sheet and mark_function(sheet, function, sheet.seconds).problem is None:
        title = f"… `{sheet.name}` is ready to be timed on the grader's GPU."
    else:
        title = "… Speed: not yet. Only a function that passes its check is timed."
        if nbgrader == "validate":
            raise CheckFailed(title)
    messages.show(messages.Message(messages.WAITING, title))
