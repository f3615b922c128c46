"""Judge a lesson's answers on the hidden cases, once a kernel has run its last cell."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

from linlab_grader.engine.judge.calls import ask_for_facts, call_answer
from linlab_grader.sandbox.execution import Execution, OutOfTime
from linlab_grader.sandbox.watch import Stopped
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import TIMED_OUT, Verdict, failed, mark

MISSING = Problem("Nothing of this name was defined.", "Keep its name as it was handed out.")
_OUT_OF_TIME = Problem("The notebook as a whole ran past its limits before this could be tried.")
_MARGIN = 1.3  # over the limit that `check` holds, since this may be the slower machine
_SHARE_AFTER_A_TIME_OUT = 0.2
_STAND_IN_SLOWDOWN = 40  # a call to the judge takes this much longer than one to a small function


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    stood_in: list[str] = field(default_factory=list)  # earlier answers that the library replaced
    seconds: float = 0.0
    hit_a_limit: bool = False
    at_check: bool = False  # it was judged there, and not after the last cell
    cause: Problem | None = None  # a line that it needs, where that explains the verdict's problem

    @property
    def passed(self) -> bool:
        """With no help from the library."""
        return not (self.verdict.problem or self.stood_in)

    @property
    def merit(self) -> tuple[float, int, bool, bool]:
        verdict = self.verdict
        is_written = not (verdict.blank or verdict.problem is MISSING)
        return verdict.score, sum(verdict.passed), self.passed, is_written


@dataclass
class Judge:
    references: dict[str, Callable[..., Any]]
    seconds: float  # for one call
    touched: Collection[str] = ()  # answers whose cells were written in, if only a syntax error
    # Each answer's best in any run so far, with no stand-ins, in the lesson's order.
    _as_written: dict[str, Judgement] = field(default_factory=dict)

    @property
    def endless(self) -> set[str]:
        return {name for name, each in self._as_written.items() if each.verdict.timed_out}

    def judge(self, execution: Execution, sheets: list[Sheet]) -> dict[str, Judgement]:
        try:
            kernel = execution.kernel()
            kernel.watch.allow(self.seconds)
            facts = ask_for_facts(kernel, [sheet.name for sheet in sheets])
        except (Stopped, OutOfTime):
            return {sheet.name: _out_of_time(sheet) for sheet in sheets}
        own = {}
        for sheet in sheets:
            name = sheet.name
            own[name] = self._first_chance(execution, sheet, facts.get(name))
            before = self._as_written.get(name, own[name])
            self._as_written[name] = max(own[name], before, key=lambda each: each.merit)
        # Only now does any value from the library enter the student's process.
        return {n: self._second_chance(execution, own[n], facts.get(n, Facts())) for n in own}

    def _wrong_earlier(self, sheet: Sheet, facts: Facts) -> dict[str, Verdict]:
        wrong = {}
        for name, judgement in self._as_written.items():
            if name == sheet.name:
                break
            if name in facts.reaches and judgement.verdict.problem:
                wrong[name] = judgement.verdict
        return wrong

    def _first_chance(self, execution: Execution, sheet: Sheet, facts: Facts | None) -> Judgement:
        if facts is None:
            return Judgement(failed(sheet, MISSING))
        if endless := [
            n for n, each in self._wrong_earlier(sheet, facts).items() if each.timed_out
        ]:
            problem = Problem(f"It calls `{endless[0]}`, which runs past its time limit.")
            return Judgement(failed(sheet, problem))
        return self._try(execution, sheet, facts, [], self.seconds * _MARGIN)

    def _second_chance(self, execution: Execution, first: Judgement, facts: Facts) -> Judgement:
        """Try again with references in place of earlier answers that are attempted but wrong."""
        if not (first.verdict.problem and first.verdict.sheet.kind.takes_stand_ins):
            return first
        wrong = self._wrong_earlier(first.verdict.sheet, facts)
        attempted = [name for name, verdict in wrong.items() if self._is_attempt(verdict)]
        best = first
        if replaced := [name for name in attempted if name in self.references]:
            seconds = self.seconds * _MARGIN + first.seconds * _STAND_IN_SLOWDOWN
            if first.verdict.timed_out:
                seconds = self.seconds * _SHARE_AFTER_A_TIME_OUT
            second = self._try(execution, first.verdict.sheet, facts, replaced, seconds)
            best = max(second, first, key=lambda j: (j.verdict.score, sum(j.verdict.passed)))
        if best.verdict.blank and (blank := [name for name in wrong if name not in attempted]):
            problem = Problem(f"It calls `{blank[0]}`, which is not written yet.")
            return Judgement(replace(best.verdict, problem=problem))
        return best

    def _is_attempt(self, verdict: Verdict) -> bool:
        return (
            verdict.sheet.name in self.touched if verdict.problem is MISSING else not verdict.blank
        )

    def _try(
        self, execution: Execution, sheet: Sheet, facts: Facts, stand_ins: list[str], seconds: float
    ) -> Judgement:
        try:
            watch = execution.kernel().watch
            started = watch.elapsed
            references = {name: self.references[name] for name in stand_ins}
            outcomes, left_running = call_answer(execution, sheet, references, seconds)
        except OutOfTime:
            return _out_of_time(sheet)
        except Stopped as stop:
            execution.drop_kernel()
            problem = Problem(f"The function {stop}.", stop.hint)
            verdict = failed(sheet, TIMED_OUT if stop.reason == "time" else problem)
            return Judgement(verdict, stand_ins, hit_a_limit=True)
        if left_running:
            execution.drop_kernel()
        return Judgement(mark(sheet, outcomes, facts), stand_ins, watch.elapsed - started)


def _out_of_time(sheet: Sheet) -> Judgement:
    return Judgement(failed(sheet, _OUT_OF_TIME), hit_a_limit=True)
