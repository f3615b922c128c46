"""A function of the lesson's author that travels in the handout, as source text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linlab_kit.marking.plain import record
from linlab_kit.marking.snapshots import revived


@record
@dataclass(frozen=True)
class Shipped:
    name: str
    source: str  # with the imports and the other functions that it uses
    constants: dict[str, Any]

    @cached_property
    def _code(self) -> Any:
        return compile(self.source, f"<{self.name}>", "exec")

    def __call__(self, *args: Any) -> Any:
        """Each call gets its own constants, so that none depends on an earlier one."""
        names = {"__name__": __name__, **revived(self.constants)}
        exec(self._code, names)
        function: Callable[..., Any] = names[self.name]
        return function(*args)
