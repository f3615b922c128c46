"""Run a lesson's notebook as often as its answers call for, and keep each one's best verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from linlab_grader.base.files import Files
from linlab_grader.engine.judge.judging import MISSING, Judge, Judgement
from linlab_grader.engine.reruns import Reruns, Run
from linlab_grader.sandbox.execution import Execution, Raised, Step
from linlab_grader.sandbox.sandbox import Sandbox
from linlab_grader.sandbox.watch import Stopped
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import not_offered
from linlab_kit.needs import Line

_MAX_QUOTED = 70


@dataclass
class LessonRunner:
    sandbox: Sandbox
    files: Files
    sheets: list[Sheet]
    reruns: Reruns
    _spent: float = 0.0  # by all of its runs, which share the limit on a notebook

    def judge(self, judge: Judge) -> tuple[dict[str, Judgement], Run]:
        """Each exercise's judgement, and the run whose outputs the graded notebook keeps."""
        reruns = self.reruns
        shown = reruns.first
        first = self._judge_run(judge, shown, self.sheets)
        best = dict(first)
        for sheet in self.sheets:
            best |= self._at_its_checks(judge, sheet, best[sheet.name])
        definitions = [sheet.name for sheet in self.sheets if sheet.kind.is_definition]
        failing = [name for name in definitions if not best[name].passed]
        if failing or any(step.failures for step in shown.steps.values() if step.given):
            improved = any(best[name].merit > first[name].merit for name in best)
            if full := reruns.in_full(failing, improved):
                sheets = [sheet for sheet in self.sheets if sheet.name in full.needs]
                self._improve(best, self._judge_run(judge, full, sheets))
                shown = full if all(step.run for step in full.steps.values()) else shown
        return best, shown

    def _at_its_checks(self, judge: Judge, sheet: Sheet, first: Judgement) -> dict[str, Judgement]:
        best, runs = {sheet.name: first}, self.reruns.at_checks(sheet.name)
        if sheet.kind.is_guessable:  # only the answer at its last check counts, right or wrong
            run = next(runs, None)
            return self._judge_run(judge, run, [sheet]) if run else best
        while not best[sheet.name].passed and (run := next(runs, None)):
            self._improve(best, self._judge_run(judge, run, [sheet]))
        return best

    def executions(self, done: set[str]) -> Iterator[tuple[list[Sheet], Execution]]:
        """Every way in which an answer is run, until the caller adds its name to `done`."""
        yield self.sheets, self._execution(self.reruns.first)
        self.reruns.learn_from(self.reruns.first)
        for sheet in self.sheets:
            for run in self.reruns.at_checks(sheet.name) if sheet.name not in done else []:
                yield [sheet], self._execution(run)
        failing = [sheet for sheet in self.sheets if sheet.name not in done]
        if failing and (full := self.reruns.in_full([sheet.name for sheet in failing], False)):
            yield failing, self._execution(full)

    def _execution(self, run: Run) -> Execution:
        limits, is_first = self.sandbox.settings.limits, run is self.reruns.first
        steps = list(run.steps.values())
        if not run.at_check:  # a given cell puts the answers back under their names
            steps.append(Step("", given=True))
        return Execution(
            self.sandbox,
            self.files,
            steps,
            self.reruns.outline,
            limits.statement_seconds
            if is_first
            else max(limits.statement_seconds, limits.exercise_seconds),
            spent=self._spent,
            avoid=self.reruns.endless,
            keep_outputs=not run.at_check,
            retry_name_errors=not (is_first or run.at_check),
        )

    def _judge_run(self, judge: Judge, run: Run, sheets: list[Sheet]) -> dict[str, Judgement]:
        with self._execution(run) as execution:
            judgements = judge.judge(execution, sheets)
        self._spent = execution.spent
        self.reruns.learn_from(run)
        self.reruns.endless = judge.endless
        for name, judgement in judgements.items():
            if judgement.verdict.problem and any(step.failures for step in run.steps.values()):
                needs = run.needs[name] if name in run.needs else self.reruns.needs_in_first(name)
                judgement = _explained(judgement, run, needs)
            judgements[name] = replace(judgement, at_check=run.at_check)
        return judgements

    @staticmethod
    def _improve(best: dict[str, Judgement], further: dict[str, Judgement]) -> None:
        """Between equals, the words that the student saw under the check are kept."""
        for name, judgement in further.items():
            best[name] = max(judgement, best[name], key=lambda each: (each.merit, each.at_check))


def _explained(judgement: Judgement, run: Run, needs: list[Line]) -> Judgement:
    """Where a line that the answer needs did not finish, that is the cause to give."""
    verdict = judgement.verdict
    if verdict.timed_out or verdict.blank:
        return judgement
    lacks_a_name = verdict.problem is MISSING or bool(
        verdict.trial and verdict.trial.outcome.error == "NameError"
    )
    failures = [
        (line, failure)
        for line in needs
        if line.cell in run.steps and (failure := run.steps[line.cell].failures.get(line.index))
    ]
    for line, failure in failures:
        if isinstance(failure, Stopped):
            what = f"It needs the line {_quoted(line)}, which {failure}, and so was left out."
            return replace(judgement, cause=Problem(what, failure.hint), hit_a_limit=True)
    for line, failure in failures:
        if isinstance(failure, Raised) and failure.package:
            return replace(judgement, cause=not_offered(failure.package))
        if isinstance(failure, Raised) and lacks_a_name:
            what = f"It needs the line {_quoted(line)}, which raised {failure.error}."
            return replace(judgement, cause=Problem(what))
    return judgement


def _quoted(line: Line) -> str:
    text = line.statement.text.replace("`", "'")
    return f"`{text[:_MAX_QUOTED]}…`" if len(text) > _MAX_QUOTED else f"`{text}`"
