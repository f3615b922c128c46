"""Time submissions on one card, after calibrating it with the library and the model answer."""

import os
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import GraderFault
from linlab_grader.base.files import Files, digest, read_files
from linlab_grader.base.locations import package_folder
from linlab_grader.course.settings import Settings
from linlab_grader.engine.speed_marks import Timing
from linlab_grader.engine.submission import executions
from linlab_grader.gpu.cards import Card
from linlab_grader.gpu.sandbox import CardSandbox
from linlab_grader.gpu.timed_runs import Baseline, Measurement, time_answer
from linlab_grader.sandbox.execution import Execution, Step
from linlab_grader.sandbox.sandbox import CannotConfine
from linlab_kit.kinds.function import FunctionKind
from linlab_kit.outline import Outline

TIMED_RUNS = 4  # after the warm-up
MIN_UNIT_SECONDS = 0.01  # below this, the clock measures the host's scheduling more than the card
MODEL_MARGIN = 2  # the top tier always allows this many times the model answer's time
BUSY_FACTOR = 3  # if the library slows by this much, the card is no longer ours alone
_FAULTS_TO_RETIRE = 3
_LIBRARY_START_SECONDS = 60


class CardTimer:
    def __init__(
        self, card: Card, plan: Plan, settings: Settings, hidden: list[Path], mechanisms: list[str]
    ) -> None:
        self.card, self._plan = card, plan
        self._settings, self._hidden, self._mechanisms = settings, hidden, mechanisms
        self._stack = ExitStack()
        self._sandbox: CardSandbox | None = None
        self._baselines: dict[str, Baseline] = {}
        self._library_seconds: dict[str, float] = {}
        self._faults: list[str] = []  # in a row
        # Another `linlab grade`, or another worker, may be on this machine.
        lock = f"linlab-card-{os.getuid()}-{digest({}, card.slot)[:16]}.lock"
        self._lock = FileLock(Path(tempfile.gettempdir(), lock))

    def close(self) -> None:
        self._stack.close()

    @property
    def retired(self) -> bool:
        return len(self._faults) >= _FAULTS_TO_RETIRE

    def time(self, files: Files, names: list[str]) -> dict[str, Timing]:
        """Raises GraderFault unless the card is known to have worked properly."""
        if self.retired:
            raise GraderFault(self._faults[-1])
        try:
            with self._lock:
                timings = self._time(self._open(), files, names)
        except Exception as error:
            cause = error if isinstance(error, GraderFault) else repr(error)
            self._faults.append(f"{self.card.name}: {cause}")
            raise GraderFault(self._faults[-1]) from error
        self._faults.clear()
        return timings

    def _open(self) -> CardSandbox:
        if self._sandbox is None:
            with ExitStack() as stack:
                sandbox = stack.enter_context(CardSandbox(self._settings, self.card))
                try:
                    sandbox.open(self._hidden, self._mechanisms)
                except CannotConfine as error:
                    raise GraderFault(f"no kernel starts ({'; '.join(error.reasons)})") from error
                sandbox.preload(self._plan.imports(), self._plan.outline.packages)
                self._calibrate(sandbox)
                self._sandbox, self._stack = sandbox, stack.pop_all()
        return self._sandbox

    def _time(self, sandbox: CardSandbox, files: Files, names: list[str]) -> dict[str, Timing]:
        timings = self._timings(self._measure(sandbox, files, names))
        if short := [name for name, timing in timings.items() if timing.share != 1]:
            # No mark is taken off until the card has proved itself again, before and after a rerun.
            self._require_healthy(sandbox, short)
            again = self._timings(self._measure(sandbox, files, short))
            if still_short := [name for name in short if again[name].share != 1]:
                self._require_healthy(sandbox, still_short)
            timings |= {n: max(again[n], timings[n], key=lambda t: t.share or 0) for n in short}
        return timings

    def _calibrate(self, sandbox: CardSandbox) -> None:
        """The seeds are new in every run, and no kernel can pass anything on to the next."""
        self._baselines = {
            speed_test.name: Baseline(
                speed_test, [secrets.randbits(63) for _ in range(1 + TIMED_RUNS)]
            )
            for speed_test in self._plan.speed_tests.values()
        }
        for name, measurement in self._library(sandbox, self._baselines).items():
            unit = max(measurement.seconds, MIN_UNIT_SECONDS)
            # The model answer is not held to the tiers, so it gets a generous limit.
            self._baselines[name] = replace(
                self._baselines[name], right=measurement.samples, unit=unit + 1
            )
            self._library_seconds[name] = unit
        model = self._measure(sandbox, self._plan.solution, self._baselines, trusted=True)
        for name, measurement in _without_problems("the model answer", model).items():
            baseline = self._baselines[name]
            least = MODEL_MARGIN * measurement.seconds / min(baseline.speed_test.tiers)
            self._baselines[name] = replace(baseline, unit=max(self._library_seconds[name], least))

    def _require_healthy(self, sandbox: CardSandbox, names: list[str]) -> None:
        for name, measurement in self._library(sandbox, names).items():
            if measurement.seconds > BUSY_FACTOR * self._library_seconds[name]:
                raise GraderFault(f"the library's {name} has slowed, so the card or host is busy")

    def _library(self, sandbox: CardSandbox, names: Iterable[str]) -> dict[str, Measurement]:
        """Time the library just as an answer is timed, so that the two times compare."""
        code = read_files(package_folder("linlab"), ["__pycache__"])
        files = {f"course_library/{name}": content for name, content in code.items()}
        steps = [Step(f"from course_library import {', '.join(names)}")]
        baselines = [replace(self._baselines[name], right=[]) for name in names]
        outline = Outline({name: FunctionKind() for name in names})
        with Execution(sandbox, files, steps, outline, _LIBRARY_START_SECONDS) as execution:
            measurements = {
                baseline.speed_test.name: time_answer(execution, baseline, None)
                for baseline in baselines
            }
            sandbox.keep_compiled(execution.kernel())
        return _without_problems("the library", measurements)

    def _measure(
        self, sandbox: CardSandbox, files: Files, names: Iterable[str], trusted: bool = False
    ) -> dict[str, Measurement]:
        measurements: dict[str, Measurement] = {}
        # An answer that is wrong after the last cell may have earned its marks at its check.
        done = {sheet.name for sheet in self._plan.sheets} - set(names)
        for sheets, execution in executions(self._plan, sandbox, files, done):
            with execution:
                for sheet in (sheet for sheet in sheets if sheet.name not in done):
                    measured = time_answer(execution, self._baselines[sheet.name], sheet)
                    if not measured.problem:
                        done.add(sheet.name)
                    if not measured.problem or sheet.name not in measurements:
                        measurements[sheet.name] = measured
                if trusted:
                    sandbox.keep_compiled(execution.kernel())
        return measurements

    def _timings(self, measurements: dict[str, Measurement]) -> dict[str, Timing]:
        return {
            name: self._timing(self._baselines[name], measurement)
            for name, measurement in measurements.items()
        }

    def _timing(self, baseline: Baseline, measurement: Measurement) -> Timing:
        where, problem = f"On {self.card.name}", measurement.problem
        if problem:
            message = f"{where}: {problem.what} {problem.hint}".strip()
            return Timing(None if measurement.doubtful else 0, message, problem.mistake)
        limits = {
            ratio * baseline.unit: share for ratio, share in baseline.speed_test.tiers.items()
        }
        share = max((s for limit, s in limits.items() if measurement.seconds <= limit), default=0)
        took = f"{where} it took {measurement.seconds:.3g} s."
        return Timing(share, f"{took} Full marks need {min(limits):.3g} s or less.")


def _without_problems(whose: str, measurements: dict[str, Measurement]) -> dict[str, Measurement]:
    for name, measurement in measurements.items():
        if measurement.problem:
            raise GraderFault(f"{whose} fails calibration on {name}. {measurement.problem.what}")
    return measurements
