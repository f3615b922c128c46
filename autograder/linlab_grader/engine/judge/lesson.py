"""Judge a lesson's answers on the hidden cases, after its last cell has run."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

from linlab_grader.engine.judge.calls import ask_for_facts, call_answer
from linlab_grader.sandbox.execution import Execution, OutOfTime
from linlab_grader.sandbox.watch import Stopped
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import Verdict, failed, mark

MISSING = Problem("No function of this name was defined.", "Keep its name as it was handed out.")
_OUT_OF_TIME = Problem("The notebook as a whole ran past its limits before this could be tried.")
_STOP_HINTS = {
    "time": "Look for a loop that never ends.",
    "memory": "Look for an array or a list that grows far past what the result needs.",
}
_SHARE_AFTER_A_TIME_OUT = 0.25
_STAND_IN_SLOWDOWN = 40  # a call to the judge takes this much longer than one to a small function


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    stood_in: list[str] = field(default_factory=list)  # earlier answers that the library replaced
    timed_out: bool = False
    seconds: float = 0.0


@dataclass
class Judge:
    execution: Execution
    references: dict[str, Callable[..., Any]]
    seconds: float
    touched: Collection[str] = ()  # answers whose cells were written in, if only a syntax error

    def judge(self, sheets: list[Sheet]) -> dict[str, Judgement]:
        try:
            kernel = self.execution.kernel()
            kernel.watch.allow(self.seconds)
            facts = ask_for_facts(kernel, [sheet.name for sheet in sheets])
        except (Stopped, OutOfTime):
            return {sheet.name: Judgement(failed(sheet, _OUT_OF_TIME)) for sheet in sheets}
        own: dict[str, Judgement] = {}
        for sheet in sheets:
            own[sheet.name] = self._as_written(sheet, facts.get(sheet.name), own)
        # Only now does any value from the library enter the student's process.
        earlier: dict[str, Judgement] = {}
        final = {}
        for sheet in sheets:
            first = own[sheet.name]
            final[sheet.name] = self._second_chance(first, facts.get(sheet.name, Facts()), earlier)
            earlier[sheet.name] = first
        return final

    def _as_written(
        self, sheet: Sheet, facts: Facts | None, earlier: dict[str, Judgement]
    ) -> Judgement:
        if facts is None:
            return Judgement(failed(sheet, MISSING))
        used = {name: judgement for name, judgement in earlier.items() if name in facts.reaches}
        if endless := [name for name, judgement in used.items() if judgement.timed_out]:
            problem = Problem(f"It calls `{endless[0]}`, which runs past its time limit.")
            return Judgement(failed(sheet, problem))
        return self._try(sheet, facts, [], self.seconds)

    def _second_chance(
        self, first: Judgement, facts: Facts, earlier: dict[str, Judgement]
    ) -> Judgement:
        """Try again with the library in place of earlier answers that are attempted but wrong."""
        if not first.verdict.problem:
            return first
        wrong = {
            n: j.verdict for n, j in earlier.items() if n in facts.reaches and j.verdict.problem
        }
        attempted = [name for name, verdict in wrong.items() if self._is_attempt(verdict)]
        best = first
        if attempted:
            seconds = self.seconds + first.seconds * _STAND_IN_SLOWDOWN
            if first.timed_out:
                seconds = self.seconds * _SHARE_AFTER_A_TIME_OUT
            second = self._try(first.verdict.sheet, facts, attempted, seconds)
            best = max(second, first, key=lambda j: (j.verdict.score, sum(j.verdict.passed)))
        if best.verdict.blank and (blank := [name for name in wrong if name not in attempted]):
            problem = Problem(f"It calls `{blank[0]}`, which is not written yet.")
            return Judgement(replace(best.verdict, problem=problem))
        return best

    def _is_attempt(self, verdict: Verdict) -> bool:
        return (
            verdict.sheet.name in self.touched if verdict.problem is MISSING else not verdict.blank
        )

    def _try(self, sheet: Sheet, facts: Facts, stand_ins: list[str], seconds: float) -> Judgement:
        try:
            kernel = self.execution.kernel()
            kernel.watch.allow(seconds)
            started = kernel.watch.elapsed
            references = {name: self.references[name] for name in stand_ins}
            outcomes, left_running = call_answer(kernel, sheet, references)
        except OutOfTime:
            return Judgement(failed(sheet, _OUT_OF_TIME))
        except Stopped as stop:
            self.execution.drop_kernel()
            problem = Problem(f"The function {stop}.", _STOP_HINTS.get(stop.reason, ""))
            if stop.reason == "time":
                problem = replace(problem, what="Time-out: the function ran past its time limit.")
            return Judgement(failed(sheet, problem), stand_ins, stop.reason == "time")
        if left_running:
            self.execution.drop_kernel()
        return Judgement(
            mark(sheet, outcomes, facts), stand_ins, False, kernel.watch.elapsed - started
        )
