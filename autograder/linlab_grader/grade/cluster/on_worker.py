"""A worker's side: it is given the plan once, and keeps one warm sandbox for the whole run."""

import asyncio
import importlib.util
import pickle
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distributed import get_worker

from linlab_grader.assignment.plan import Plan, code_digest
from linlab_grader.assignment.results import Result
from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import Files
from linlab_grader.course.settings import Settings
from linlab_grader.engine.speed_marks import Timing
from linlab_grader.engine.submission import grade_submission
from linlab_grader.gpu.pool import CardPool, card_pool
from linlab_grader.sandbox.sandbox import CannotConfine, Sandbox

GPU = "GPU"  # the name of Dask's resource


@dataclass(frozen=True)
class WorkerSetup:
    plan: Plan
    settings: Settings
    hidden: list[Path]  # the course's own folders, in case the worker does share a disk
    packages: list[str]  # that the notebooks import, and the instructor's machine has


@dataclass(frozen=True)
class Capacity:
    threads: int
    cards: int
    lacks_its_card: bool  # it claims a GPU, and none was found


class Restarted(Exception):
    """A new worker has the address of one that was given the plan."""


class _WorkerRun:
    def __init__(self) -> None:
        self.stack = ExitStack()
        self.sandbox = self.stack.enter_context(Sandbox(Settings()))
        self.plan: Plan | None = None  # until it is opened
        self.cards: CardPool | None = None

    def open(self, pickled: bytes, worker: Any) -> None:
        setup: WorkerSetup = pickle.loads(pickled)
        if missing := [name for name in setup.packages if not importlib.util.find_spec(name)]:
            raise CourseError(f"it lacks {', '.join(missing)}, which the assignment imports")
        # Dask keeps its folder on the import path, and spills other students' work into it.
        hidden = [*setup.hidden, Path(worker.local_directory)]
        self.sandbox.settings = settings = setup.settings
        try:
            self.sandbox.open(hidden, settings.mechanisms)
        except CannotConfine as error:
            raise CourseError(f"nothing confines there ({'; '.join(error.reasons)})") from None
        self.sandbox.preload(setup.plan.imports(), setup.plan.outline.packages)
        self.cards = self.stack.enter_context(
            card_pool(setup.plan, settings, hidden, settings.mechanisms, _cards_claimed(worker))
        )
        self.plan = setup.plan

    def capacity(self, worker: Any) -> Capacity:
        needs_card = bool(self.plan and self.plan.speed_tests and _cards_claimed(worker))
        cards = self.cards.size if self.cards else 0
        return Capacity(worker.state.nthreads, cards, lacks_its_card=needs_card and not cards)


def _cards_claimed(worker: Any) -> int:
    return int(worker.state.total_resources.get(GPU, 0))


# By worker and run. Workers may share a process, and runs may share a worker.
_runs: dict[tuple[str, str], _WorkerRun] = {}


async def version() -> str:
    """The first thing that is asked, so it keeps its name and its place in every version."""
    return await asyncio.to_thread(code_digest)


def warm_up(run: str, dask_worker: Any) -> None:
    """The sandbox loads in the background, before there is a plan."""
    if (key := (dask_worker.address, run)) not in _runs:
        _runs[key] = _WorkerRun()


async def open_run(run: str, live_runs: list[str], setup: bytes, dask_worker: Any) -> Capacity:
    for address, other in list(_runs):
        if address == dask_worker.address and other not in live_runs:  # its grader was killed
            await close_run(other, dask_worker)
    warm_up(run, dask_worker)
    worker_run = _runs[dask_worker.address, run]
    if not worker_run.plan:  # in a thread, so that the worker still sends heartbeats
        await asyncio.to_thread(worker_run.open, setup, dask_worker)
    return worker_run.capacity(dask_worker)


async def close_run(run: str, dask_worker: Any) -> None:
    if worker_run := _runs.pop((dask_worker.address, run), None):
        await asyncio.to_thread(worker_run.stack.close)


def grade(run: str, files: Files) -> tuple[Result, Files]:
    worker_run, plan = _opened(run)
    return grade_submission(plan, worker_run.sandbox, files)


def time(run: str, files: Files, names: list[str]) -> dict[str, Timing]:
    worker_run, _ = _opened(run)
    assert worker_run.cards, "only a worker that offered a card is asked"
    return worker_run.cards.time(files, names)


def _opened(run: str) -> tuple[_WorkerRun, Plan]:
    worker_run = _runs.get((get_worker().address, run))
    if worker_run and worker_run.plan:
        return worker_run, worker_run.plan
    raise Restarted
