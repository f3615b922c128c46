"""Time one answer in a GPU kernel, on the judge's own clock, and check what it returns."""

import time
from dataclasses import dataclass, field

import numpy as np

from linlab_grader.checks.exercise import SpeedTest
from linlab_grader.engine.judge.calls import call_answer, checked_outcome
from linlab_grader.sandbox.execution import Execution, OutOfTime
from linlab_grader.sandbox.kernel import Kernel
from linlab_grader.sandbox.watch import Stopped
from linlab_kernel.requests import TimedCall
from linlab_kit.marking.calling import Outcome
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.placement import FAULTS, THROUGH_THE_HOST
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import mark

WARM_UP_SECONDS = 60.0  # CuPy compiles each operation when it first meets it, some in 10 s
_MAX_READS = 4000  # above all that the lesson allows at the timed sizes, and far below the data
_RTOL = 5e-3


@dataclass(frozen=True)
class Baseline:
    """A speed test's seeds, the first for warming up, with the library's results and time."""

    speed_test: SpeedTest
    seeds: list[int]
    right: list[np.ndarray] = field(default_factory=list)  # none while the library itself runs
    unit: float = 0.0  # the seconds that the tiers multiply


@dataclass(frozen=True)
class Measurement:
    seconds: float = np.inf  # of the fastest run
    samples: list[np.ndarray] = field(default_factory=list)
    problem: Problem | None = None
    # It passed on the simulated device, so the cause may lie in CuPy and not in the answer.
    doubtful: bool = False


class _Failed(Exception):
    def __init__(self, problem: Problem, doubtful: bool = False) -> None:
        self.measurement = Measurement(problem=problem, doubtful=doubtful)


def time_answer(execution: Execution, baseline: Baseline, sheet: Sheet | None) -> Measurement:
    """After a failure the kernel is ended, so that the next answer finds the card empty."""
    try:
        kernel = execution.kernel()
        if sheet:
            _try_cases(execution, sheet)
        runs = [_timed_run(kernel, baseline, number) for number in range(len(baseline.seeds))]
        return Measurement(min(seconds for seconds, _ in runs[1:]), [sample for _, sample in runs])
    except _Failed as failure:
        measurement = failure.measurement
    except Stopped as stop:
        measurement = Measurement(problem=Problem(f"The function {stop}."))
    except OutOfTime:
        measurement = Measurement(problem=Problem("The notebook as a whole ran past its limits."))
    execution.drop_kernel()
    return measurement


def _try_cases(execution: Execution, sheet: Sheet) -> None:
    outcomes, _ = call_answer(execution, sheet, {}, WARM_UP_SECONDS)
    if problem := mark(sheet, outcomes, Facts()).problem:
        is_copy = problem.mistake == THROUGH_THE_HOST
        raise _Failed(problem if is_copy else Problem(problem.what), doubtful=not is_copy)


def _timed_run(kernel: Kernel, baseline: Baseline, number: int) -> tuple[float, np.ndarray]:
    """The kernel learns the seed only once the clock is running, so nothing can be done ahead."""
    slowest = 2 * baseline.unit * max(baseline.speed_test.tiers) + 1
    kernel.watch.allow(slowest + (0 if number and baseline.right else WARM_UP_SECONDS))
    started = time.perf_counter()
    kernel.send(
        TimedCall(baseline.speed_test.name, baseline.speed_test.args, baseline.seeds[number])
    )
    reply = kernel.receive()
    seconds = time.perf_counter() - started
    match reply:
        case ("timed", outcome):
            right = baseline.right[number] if baseline.right else None
            return seconds, _sample_in(checked_outcome(outcome), right)
    raise Stopped("crash")


def _sample_in(outcome: Outcome, right: np.ndarray | None) -> np.ndarray:
    if outcome.error == "MemoryError":
        hint = "Look for an array that is far larger than the inputs and the result."
        raise _Failed(Problem("The function ran out of memory.", hint))
    if outcome.error:
        raise _Failed(Problem(f"The function raises {outcome.error}."), doubtful=True)
    copied = right is not None and outcome.reads > _MAX_READS
    if fault := THROUGH_THE_HOST if copied else outcome.placement_fault:
        raise _Failed(Problem(*FAULTS[fault], fault))
    sample = outcome.value
    if not isinstance(sample, np.ndarray) or not agrees(sample, sample if right is None else right):
        raise _Failed(Problem("On large inputs the result has the wrong values."))
    return sample


def agrees(sample: np.ndarray, right: np.ndarray) -> bool:
    """As closely as two orders of summing many float32 numbers do."""
    typical = float(np.median(abs(right)))
    return sample.shape == right.shape and np.allclose(sample, right, _RTOL, _RTOL * typical)
