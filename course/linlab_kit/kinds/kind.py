"""What every kind of answer provides. Groups, marks and diagnoses are the same for all of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from linlab_kit.needs import Ran

Function = Callable[..., Any]
StandIn = Callable[[Mapping[str, Any]], Any]  # from the variables at hand, a correct answer
Rows = list[tuple[str, Any]]


@dataclass(frozen=True)
class Work:
    """A student's notebook as it stands."""

    names: dict[str, Any]
    ran: tuple[Ran, ...] = ()
    stand_ins: dict[str, StandIn] = field(default_factory=dict)  # for wrong earlier answers


class Kind:
    subject: ClassVar[str] = "Your code"  # how a message begins
    how_to_begin: ClassVar[str] = "Replace `...` with your answer, and run its cell."
    changes_an_argument: ClassVar[str] = "The function changes its argument `{}`."
    is_definition: ClassVar[bool] = False  # a function or a class, and not a variable
    is_guessable: ClassVar[bool] = False  # so it is marked once, and never on the best of two tries

    @property
    def takes_stand_ins(self) -> bool:
        """Whether it is tried again with correct earlier answers."""
        return True

    @property
    def is_secret(self) -> bool:
        """Whether `check` may confirm only its form."""
        return False

    def as_function(self, name: str, answer: Any, work: Work) -> Function | None:
        """It takes a case's arguments and gives the result. None where there is no such answer."""
        raise NotImplementedError

    def stand_in(self, ask: Function, variables: Mapping[str, Any]) -> Any:
        """What replaces a wrong answer. `ask` has the judge call the reference."""
        raise NotImplementedError

    def wrong_form(self, result: Any) -> tuple[str, str] | None:
        """What is wrong and what to try, where that shows without the right result."""
        return None

    def explain(self, results: list[Any]) -> tuple[str, str] | None:
        """The id and hint of a mistake that only this kind can make."""
        return None

    def example(self, name: str, parameters: list[str], args: tuple[Any, ...]) -> tuple[Rows, str]:
        """A failing case for the student: its inputs by name, and how to try them."""
        return [], ""
