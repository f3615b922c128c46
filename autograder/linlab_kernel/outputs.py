"""Turn what a cell prints and displays into messages for the grader."""

import base64
import io
import numbers
import traceback
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

_MAX_TRACEBACK_FRAMES = 20
_MAX_ERROR_CHARACTERS = 4000
_PICTURES = ("image/png", "image/jpeg")
_MARKUP = ("text/markdown", "text/latex", "text/html")


class Outputs:
    """Holds text back until a statement ends, and drops what is past the cell's allowance."""

    def __init__(self) -> None:
        self.send: Callable[..., None] = lambda *message: None
        self.muted = True
        self._room = 0
        self._stream = "stdout"
        self._pending: list[str] = []

    def begin_cell(self, room: int) -> None:
        self._room, self.muted = room, room == 0

    def write(self, stream: str, text: str) -> None:
        if self.muted or self._room < 0:
            return
        if stream != self._stream:
            self.flush()
            self._stream = stream
        self._pending.append(text[: self._room + 1])  # one too many tells the grader of the cut
        self._room -= len(text)

    def flush(self) -> None:
        pending, self._pending = self._pending, []
        if pending:
            self.send("stream", self._stream, "".join(pending))

    def clear(self) -> None:
        self._emit("clear")

    def display(self, data: dict[str, Any]) -> None:
        if self._room >= 0:
            self._emit("display", self._bundle(data))

    def result(self, data: dict[str, Any], value: Any) -> None:
        self._emit("result", self._bundle(data), _as_number(value))

    def error(self, error: BaseException) -> None:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_globals.get("__name__") != "__main__":
            trace = trace.tb_next  # the shell's own frames come first
        lines = traceback.format_exception(type(error), error, trace, limit=_MAX_TRACEBACK_FRAMES)
        text = "".join(line[:_MAX_ERROR_CHARACTERS] for line in lines[-50:])
        self._emit("error", type(error).__name__, str(error)[:_MAX_ERROR_CHARACTERS], text)

    def _emit(self, *message: Any) -> None:
        if not self.muted:
            self.flush()
            self.send(*message)

    def _bundle(self, data: dict[str, Any]) -> dict[str, str]:
        """Text and pictures only: markup could run a script in a marker's browser."""
        text = str(data.get("text/plain", ""))
        if not text or text.startswith("<IPython.core.display."):
            text = next((str(data[kind]) for kind in _MARKUP if kind in data), text)
        bundle = {"text/plain": text}
        for kind in _PICTURES:
            if picture := data.get(kind):
                bundle[kind] = (
                    base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
                )
        bundle = {kind: content[: max(self._room, 0) + 1] for kind, content in bundle.items()}
        self._room -= sum(map(len, bundle.values()))
        return bundle


def _as_number(value: Any) -> float | bool | None:
    """The number or truth value that a cell ends on, however it is wrapped."""
    if hasattr(value, "__array__") and getattr(value, "shape", None) in ((), (1,), (1, 1)):
        with suppress(Exception):
            value = np.asarray(value).item()
    if isinstance(value, bool):
        return value
    with suppress(OverflowError):
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
    return None


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outputs.write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""
