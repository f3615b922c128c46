"""What one cell gave, rebuilt from a kernel's messages as notebook outputs of a bounded size."""

import re
from dataclasses import dataclass, field
from typing import Any

from linlab_grader.sandbox.watch import Stopped
from linlab_kernel.channel import MAX_TEXT, PICTURES, SVG

MAX_OUTPUTS = 1000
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
    _named: dict[str, dict[str, Any]] = field(default_factory=dict)  # displays that may be updated

    def add(self, message: Any) -> None:
        match message:
            case ("stream", "stdout" | "stderr" as name, str(text)):
                self._keep({"output_type": "stream", "name": name, "text": self._text(text)})
            case ("display", dict(data), bool(replaces), str(name)):
                self._display(data, replaces, name[:100])
            case ("result", dict(data), float() | bool() | None as number):
                self.result = number
                content = {"data": self._data(data), "metadata": {}, "execution_count": None}
                self._keep({"output_type": "execute_result", **content})
            case ("error", str(name), str(value), str(trace)):
                self.fail(name, value, trace)
            case ("clear",):
                self._clear()
            case _:
                raise Stopped("crash")

    def fail(self, name: str, value: str, trace: str = "") -> None:
        if not self.error or (self.room > 0 and len(self.outputs) < MAX_OUTPUTS):
            self.outputs.append(error_output(name[:100], value[:4000], trace[-20_000:]))
            self.room -= min(len(trace), 20_000)
        self.error = self.error or name[:100] or "Error"

    def _display(self, data: dict[Any, Any], replaces: bool, name: str) -> None:
        if replaces and (earlier := self._named.get(name)):
            self._refund(earlier)
            earlier["data"] = self._data(data)
            return
        output = {"output_type": "display_data", "data": self._data(data), "metadata": {}}
        if self._keep(output):
            self._named[name] = output

    def _clear(self) -> None:
        for output in self.outputs:
            self._refund(output)
        self.outputs = [output for output in self.outputs if output["output_type"] == "error"]
        self._named.clear()

    def _refund(self, output: dict[str, Any]) -> None:
        """Or the frames of an animation would use up the room for all later figures."""
        for kind, content in output.get("data", {"text/plain": output.get("text", "")}).items():
            size = len(content.removesuffix(_CUT))
            self.room += size
            if kind == "text/plain":
                self._text_room += size
            self._was_cut &= size == len(content)

    def _keep(self, output: dict[str, Any]) -> bool:
        if kept := len(self.outputs) < MAX_OUTPUTS and bool(
            output.get("text") or output.get("data")
        ):
            self.outputs.append(output)
        return kept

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
        for kind in PICTURES:
            picture = data.get(kind)
            # Viewers put SVG in an <img>, where it can neither run a script nor fetch anything.
            fits = isinstance(picture, str) and len(picture) <= self.room
            if picture and fits and (kind == SVG or _BASE64.fullmatch(picture)):
                kept[kind] = picture
                self.room -= len(picture)
        return kept


def error_output(name: str, value: str, trace: str = "") -> dict[str, Any]:
    lines = trace.splitlines() or [f"{name}: {value}"]
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
