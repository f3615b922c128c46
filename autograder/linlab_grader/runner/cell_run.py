"""What one cell gave, rebuilt from a kernel's messages as notebook outputs of a bounded size."""

import re
from dataclasses import dataclass, field
from typing import Any

from linlab_grader.runner.watch import Stopped

MAX_TEXT = 100_000
MAX_OUTPUTS = 200
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")
_CUT = "\n... Output truncated ...\n"


@dataclass
class CellRun:
    room: int
    outputs: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""  # the name of the first exception, which stands even if its output is cut
    result: float | bool | None = None  # the number that the cell ends on, if it ends on one
    _text_room: int = MAX_TEXT
    _was_cut: bool = False

    def add(self, message: Any) -> None:
        match message:
            case ("stream", "stdout" | "stderr" as name, str(text)):
                self._keep({"output_type": "stream", "name": name, "text": self._text(text)})
            case ("display", dict(data)):
                self._keep(
                    {"output_type": "display_data", "data": self._data(data), "metadata": {}}
                )
            case ("result", dict(data), float() | bool() | None as number):
                self.result = number
                content = {"data": self._data(data), "metadata": {}, "execution_count": None}
                self._keep({"output_type": "execute_result", **content})
            case ("error", str(name), str(value), str(trace)):
                self.fail(name, value, trace)
            case ("clear",):
                self.outputs = [o for o in self.outputs if o["output_type"] == "error"]
            case _:
                raise Stopped("crash")

    def fail(self, name: str, value: str, trace: str = "") -> None:
        if not self.error or (self.room > 0 and len(self.outputs) < MAX_OUTPUTS):
            self.outputs.append(error_output(name[:100], value[:4000], trace[-20_000:]))
            self.room -= min(len(trace), 20_000)
        self.error = self.error or name[:100] or "Error"

    def _keep(self, output: dict[str, Any]) -> None:
        if len(self.outputs) < MAX_OUTPUTS and (output.get("text") or output.get("data")):
            self.outputs.append(output)

    def _text(self, text: str) -> str:
        if self._was_cut:
            return ""
        kept = text[: max(0, min(self.room, self._text_room))]
        self._text_room -= len(kept)
        self.room -= len(kept)
        self._was_cut = len(kept) < len(text)
        return kept + _CUT * self._was_cut

    def _data(self, data: dict[Any, Any]) -> dict[str, str]:
        text = self._text(str(data.get("text/plain", "")))
        kept = {"text/plain": text} if text else {}
        for kind in ("image/png", "image/jpeg"):
            picture = data.get(kind)
            if (
                isinstance(picture, str)
                and len(picture) <= self.room
                and _BASE64.fullmatch(picture)
            ):
                kept[kind] = picture
                self.room -= len(picture)
        return kept


def error_output(name: str, value: str, trace: str = "") -> dict[str, Any]:
    lines = trace.splitlines() or [f"{name}: {value}"]
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
