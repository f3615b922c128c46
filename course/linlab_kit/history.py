"""What `check` learns from the cells that the student has run so far."""

import re
import sys
from typing import Any

_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


class History:
    """Outside IPython it stays empty."""

    def __init__(self) -> None:
        self._shell: Any = None
        self._before: dict[str, Any] = {}
        self._left_over: dict[str, tuple[Any, str]] = {}  # by name: an old value, and the error

    def follow(self) -> None:
        ipython = sys.modules.get("IPython")
        if not self._shell and ipython and (shell := ipython.get_ipython()):
            self._shell = shell
            shell.events.register("pre_run_cell", self._cell_begins)
            shell.events.register("post_run_cell", self._cell_ends)

    def cells(self) -> list[str]:
        return list(self._shell.history_manager.input_hist_raw) if self._shell else []

    def failed_definition(self, names: list[str]) -> tuple[str, str] | None:
        """One of `names` that is left over from before a cell failed to define it, and why."""
        for name in names:
            if name in self._left_over:
                value, error = self._left_over[name]
                if value is self._shell.user_ns.get(name):
                    return name, error
        return None

    def _cell_begins(self, cell: Any) -> None:
        names, notebook = _DEFINITION.findall(cell.raw_cell), self._shell.user_ns
        self._before = {name: notebook[name] for name in names if name in notebook}

    def _cell_ends(self, result: Any) -> None:
        before, self._before = self._before, {}
        if result and (error := result.error_before_exec or result.error_in_exec):
            self._left_over |= {name: (old, type(error).__name__) for name, old in before.items()}
