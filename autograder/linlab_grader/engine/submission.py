"""Grade one submission: files in, marks and files out. It knows no folder and no gradebook."""

import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from linlab_grader.assignment.plan import Plan
from linlab_grader.assignment.results import GRADED, PENDING, UNREADABLE, Mark, Result
from linlab_grader.base.errors import GraderFault, Unreadable
from linlab_grader.base.files import Files, overlay, read_files
from linlab_grader.engine.judge.lesson import Judge, Judgement
from linlab_grader.engine.judge.marks import (
    judged_mark,
    judged_outputs,
    score_by_hand,
    score_of_test,
)
from linlab_grader.engine.speed_marks import speed_outputs, untimed_mark
from linlab_grader.notebooks.answers import answer_digests
from linlab_grader.notebooks.finding import find_notebooks
from linlab_grader.notebooks.master import CHECK_PREFIX, ILLUSTRATION, Master
from linlab_grader.notebooks.reading import Notebook
from linlab_grader.notebooks.rebuild import RebuiltCell, rebuild
from linlab_grader.notebooks.writing import graded_notebook
from linlab_grader.sandbox.cell_run import CellRun
from linlab_grader.sandbox.execution import Execution, OutOfTime, Step
from linlab_grader.sandbox.sandbox import Sandbox
from linlab_kit.marking.sheet import Sheet


def grade_submission(
    plan: Plan, sandbox: Sandbox, files: Files, illustrations: bool = False
) -> tuple[Result, Files]:
    """The result, and the contents of the student's folder in autograded/."""
    try:
        return _Grading(plan, sandbox, illustrations).grade(files)
    except Unreadable as cause:
        return Result(UNREADABLE, notes=[str(cause)]), {}
    except Exception as error:
        return fault(error), {}


def executions(
    plan: Plan, sandbox: Sandbox, files: Files
) -> Iterator[tuple[list[Sheet], Execution]]:
    """Each notebook of a lesson's submission, with its exercises, ready to run as it was graded."""
    grading = _Grading(plan, sandbox, illustrations=False)
    found = grading.unpack(files)
    for master in plan.masters:
        if master.name in found and (sheets := plan.sheets_in(master)):
            names = [sheet.name for sheet in sheets]
            _, steps = grading.rebuilt(master, found[master.name], names)
            yield sheets, grading.execution(list(steps.values()), names)


def fault(error: BaseException) -> Result:
    cause = str(error)
    if not isinstance(error, GraderFault):
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{error!r} in {PurePosixPath(place.filename).name}, line {place.lineno}"
    return Result(PENDING, notes=[f"grader fault, so there is no mark yet: {cause}"], fault=True)


@dataclass
class _Grading:
    plan: Plan
    sandbox: Sandbox
    illustrations: bool
    result: Result = field(default_factory=lambda: Result(GRADED))
    workspace: Files = field(default_factory=dict)

    def unpack(self, files: Files) -> dict[str, Notebook]:
        """Lay out the workspace, and give the notebook that was handed in for each master."""
        found = find_notebooks(files, self.plan.masters, self.result.notes)
        home = next(iter(found.values())).path.rpartition("/")[0]
        own = overlay(self.plan.defaults, _support_files(files, home))
        if not self.plan.sheets:  # one notebook may `%run` another
            own = overlay(own, {f"{name}.ipynb": files[each.path] for name, each in found.items()})
        self.workspace = overlay(own, self.plan.support)
        return {name: each.notebook for name, each in found.items()}

    def grade(self, files: Files) -> tuple[Result, Files]:
        found, notebooks = self.unpack(files), {}
        for master in self.plan.masters:
            if master.name in found:
                notebooks[f"{master.name}.ipynb"] = self._notebook(master, found[master.name])
            else:
                self._absent(master)
        if any(mark.pending for mark in self.result.marks):
            self.result.status = PENDING
        # The formgrader would take a notebook that the student's code wrote for a graded one.
        others = {name: c for name, c in self.workspace.items() if not name.endswith(".ipynb")}
        return self.result, overlay(others, notebooks)

    def _absent(self, master: Master) -> None:
        self.result.marks += [
            Mark(master.name, name, name, 0.0, cell.points, "The notebook was not handed in.")
            for name, cell in master.cells.items()
            if cell.points is not None
        ]

    def rebuilt(
        self, master: Master, notebook: Notebook, exercises: list[str]
    ) -> tuple[list[RebuiltCell], dict[RebuiltCell, Step]]:
        rebuilt = rebuild(notebook, master, is_lesson=bool(exercises))
        self.result.notes += rebuilt.notes
        steps = {
            placed: Step(placed.cell.source, given=bool(placed.tracked and placed.tracked.locked))
            for placed in rebuilt.cells
            if self._is_run(placed, exercises)
        }
        return rebuilt.cells, steps

    def _notebook(self, master: Master, notebook: Notebook) -> bytes:
        exercises = [sheet.name for sheet in self.plan.sheets_in(master)]
        cells, steps = self.rebuilt(master, notebook, exercises)
        judgements = self._run(master, steps, exercises)
        runs = {placed: step.run or _never_ran() for placed, step in steps.items()}
        outputs = {placed: run.outputs for placed, run in runs.items()}
        self.result.notes += [
            f"{f'cell {p.tracked.grade_id}' if p.tracked else 'a cell'} {step.stops[0]}"
            for p, step in steps.items()
            if step.stops
        ]
        self._mark_cells(master, cells, runs, judgements, outputs)
        return graded_notebook(master, cells, outputs)

    def _is_run(self, placed: RebuiltCell, exercises: list[str]) -> bool:
        if placed.cell.kind != "code":
            return False
        if not (exercises and placed.tracked and placed.tracked.locked):
            return True
        is_check = placed.tracked.grade_id in [
            *(CHECK_PREFIX + name for name in exercises),
            *self.plan.speed_tests,
        ]
        skipped = ILLUSTRATION in placed.cell.tags and not self.illustrations
        return not is_check and (placed.tracked.is_test or not skipped)

    def execution(self, steps: list[Step], exercises: list[str]) -> Execution:
        limits = self.sandbox.settings.limits
        seconds = limits.statement_seconds if exercises else self.plan.cell_seconds
        return Execution(self.sandbox, self.workspace, steps, exercises, seconds)

    def _run(
        self, master: Master, steps: dict[RebuiltCell, Step], exercises: list[str]
    ) -> dict[str, Judgement]:
        limits = self.sandbox.settings.limits
        with self.execution(list(steps.values()), exercises) as execution:
            if exercises:
                touched = [p.tracked.grade_id for p in steps if p.tracked and not p.untouched]
                judge = Judge(execution, self.plan.references, limits.exercise_seconds, touched)
                return judge.judge(self.plan.sheets_in(master))
            # As in nbgrader, what a notebook writes is there for the next one, and for markers.
            # A lesson's files are not kept: they could hold the hidden cases.
            with suppress(OutOfTime, PermissionError):
                kernel = execution.kernel()
                kernel.stop()
                self.workspace = read_files(kernel.scratch / "work", ["__pycache__"])
            return {}

    def _mark_cells(
        self,
        master: Master,
        cells: list[RebuiltCell],
        runs: dict[RebuiltCell, CellRun],
        judgements: dict[str, Judgement],
        outputs: dict[RebuiltCell, list[dict[str, Any]]],
    ) -> None:
        by_name = {placed.tracked.grade_id: placed for placed in cells if placed.tracked}
        answers = answer_digests(master, cells)
        for name, tracked in master.cells.items():
            placed, exercise = by_name[name], name.removeprefix(CHECK_PREFIX)
            if tracked.solution and placed.untouched:
                self.result.untouched.append((master.name, name))
            if tracked.points is None:
                continue
            if tracked.is_test and exercise in judgements:
                mark = judged_mark(
                    master.name, name, judgements[exercise], runs.get(by_name[exercise])
                )
                outputs[placed] = judged_outputs(mark)
            elif speed_test := self.plan.speed_tests.get(name):
                mark = untimed_mark(
                    master.name, speed_test, tracked.points, judgements[speed_test.name]
                )
                outputs[placed] = speed_outputs(mark)
            else:
                score, message = (
                    score_of_test(runs[placed], tracked.points)
                    if tracked.is_test
                    else score_by_hand(placed)
                )
                mark = Mark(master.name, name, name, score, tracked.points, message)
                if score is None and tracked.is_test:
                    self.result.notes.append(f"cell {name}: {message}")
            self.result.marks.append(replace(mark, answer=answers[name]))


def _support_files(files: Files, home: str) -> Files:
    """The student's other files, as seen from the folder that holds their notebook."""
    return {
        name.removeprefix(f"{home}/"): content
        for name, content in files.items()
        if not name.endswith(".ipynb") and "linlab_kit" not in name
    }


def _never_ran() -> CellRun:
    """nbgrader takes a test cell with no output for a pass."""
    run = CellRun(room=1)
    run.fail("TimeoutError", "The notebook ran past its limits before this cell.")
    return run
