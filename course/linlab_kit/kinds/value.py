"""A variable, judged by running the statements that compute it on other data of the same kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linlab_kit.kinds.kind import Function, Kind, Rows, Work
from linlab_kit.marking.plain import record
from linlab_kit.marking.side_effects import figures_unseen, files_protected
from linlab_kit.marking.snapshots import identical
from linlab_kit.replay import Replay


@record
@dataclass(frozen=True)
class ValueKind(Kind):
    origins: dict[str, str]  # for each given variable, the lesson's statement that makes it

    how_to_begin = "Replace `...` with code that computes it, and run its cell."

    def as_function(self, name: str, answer: Any, work: Work) -> Function | None:
        replay = Replay(name, self.origins, work)
        return Unseen(replay) if replay.steps or name in work.names else None

    def stand_in(self, ask: Function, variables: Mapping[str, Any]) -> Any:
        return ask(*(variables[name] for name in self.origins))

    def explain(self, results: list[Any]) -> tuple[str, str] | None:
        if len(results) < 2 or not all(identical(results[0], each) for each in results):
            return None
        given = " and ".join(f"`{name}`" for name in self.origins)
        return "typed-in", (
            f"Your lines are run again with other data in {given}, and the result stays the same. "
            "Compute it from there: a typed result, or a new copy from a file, does not follow."
        )

    def example(self, name: str, parameters: list[str], args: tuple[Any, ...]) -> tuple[Rows, str]:
        others = ", ".join(f"other_{each}" for each in parameters)
        how = f"from linlab_kit import failing_input\n[{others}] = failing_input()"
        rows = list(zip(parameters, args, strict=True))
        return rows, f"Your lines were run again on this data. To look at it, run:\n{how}"


class Unseen:
    """A replay as a function that leaves nothing behind."""

    def __init__(self, replay: Replay) -> None:
        self._replay, self.facts = replay, replay.facts
        self.__globals__: dict[str, Any] = {}  # as a function has, to tell its lines from others

    def __call__(self, *given: Any) -> Any:
        self.__globals__.clear()
        with figures_unseen(), files_protected():
            return self._replay.run(self.__globals__, given)
