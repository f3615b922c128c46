"""Let a notebook run from top to bottom before its exercises are written."""

from collections.abc import Iterator
from contextlib import contextmanager

from linlab_kit import messages
from linlab_kit.marking.side_effects import is_replaying
from linlab_kit.session import session


@contextmanager
def once_written() -> Iterator[None]:
    """Run a block that uses your functions, or say which one it is still waiting for."""
    try:
        yield
    except Exception as error:
        # Markers and `linlab verify` need to see the error, and a replay shows nothing.
        if session.judged or is_replaying():
            raise
        if not isinstance(error, NotImplementedError):
            hint = "This cell uses your functions. Do their checks pass?"
            messages.show(messages.Message(messages.WRONG, hint))
            raise
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        name = trace.tb_frame.f_code.co_name if trace else "your function"
        messages.show(
            messages.Message(messages.WAITING, f"… Not yet: this cell waits for `{name}`.")
        )
