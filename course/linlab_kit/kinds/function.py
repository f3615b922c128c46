"""A function, judged on what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linlab_kit.kinds.kind import Function, Kind, Rows, Work
from linlab_kit.marking.arguments import split_keywords
from linlab_kit.marking.plain import record


@record
@dataclass(frozen=True)
class FunctionKind(Kind):
    subject = "The function"
    how_to_begin = "Replace `raise NotImplementedError()` with your code, and run its cell."
    is_definition = True

    def as_function(self, name: str, answer: Any, work: Work) -> Function | None:
        return self.adapted(answer) if callable(answer) else None

    def adapted(self, answer: Function) -> Function:
        return answer

    def stand_in(self, ask: Function, variables: Mapping[str, Any]) -> Any:
        return ask

    def example(self, name: str, parameters: list[str], args: tuple[Any, ...]) -> tuple[Rows, str]:
        by_position, by_name = split_keywords(args)
        rows = [*zip(parameters, by_position, strict=False), *by_name.items()]
        imported, given = "failing_input", "*failing_input()"
        if by_name:
            imported, given = f"{imported}, failing_keywords", f"{given}, **failing_keywords()"
        how = f"from linlab_kit import {imported}\n{name}({given})"
        return rows, f"To call your function on this input, run:\n{how}"
