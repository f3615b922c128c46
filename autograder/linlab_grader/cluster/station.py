"""A worker's side: it is given the plan once, and keeps one warm sandbox for the whole run."""

import asyncio
import importlib.util
import pickle
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distributed import get_worker

from linlab_grader.errors import CourseError
from linlab_grader.files import Files
from linlab_grader.gpu.marks import Timing
from linlab_grader.gpu.pool import card_pool
from linlab_grader.grading import LocalRunner
from linlab_grader.plan import Plan, code_digest
from linlab_grader.results import Result
from linlab_grader.runner.sandbox import CannotConfine, Sandbox
from linlab_grader.settings import Settings

GPU = "GPU"  # the name of Dask's resource


@dataclass(frozen=True)
class Orders:
    plan: Plan
    settings: Settings
    hidden: list[Path]  # the course's own folders, in case the worker does share a disk
    packages: list[str]  # that the notebooks import, and the instructor's machine has


@dataclass(frozen=True)
class Offer:
    threads: int
    cards: int
    lacks_its_card: bool  # it claims a GPU, and none was found


class Restarted(Exception):
    """A new worker has the address of one that was given the plan."""


@dataclass(frozen=True)
class _Station:
    runner: LocalRunner
    offer: Offer
    close: Callable[[], None]


# By worker and run. Workers may share a process, and runs may share a worker.
_stations: dict[tuple[str, str], _Station] = {}


async def version() -> str:
    """The first thing that is asked, so it keeps its name and its place in every version."""
    return await asyncio.to_thread(code_digest)


async def open_station(run: str, live_runs: list[str], orders: bytes, dask_worker: Any) -> Offer:
    """In a thread, so that the worker's heart goes on beating."""
    for address, other in list(_stations):
        if address == dask_worker.address and other not in live_runs:  # its grader was killed
            await close_station(other, dask_worker)
    if (key := (dask_worker.address, run)) not in _stations:
        _stations[key] = await asyncio.to_thread(_open, orders, dask_worker)
    return _stations[key].offer


def _open(pickled: bytes, worker: Any) -> _Station:
    orders: Orders = pickle.loads(pickled)
    if missing := [name for name in orders.packages if not importlib.util.find_spec(name)]:
        raise CourseError(f"it lacks {', '.join(missing)}, which the assignment imports")
    # Dask keeps its folder on the import path, and spills other students' work into it.
    hidden = [*orders.hidden, Path(worker.local_directory)]
    claimed = int(worker.state.total_resources.get(GPU, 0))
    with ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(orders.settings))
        try:
            sandbox.open(hidden, orders.settings.mechanisms)
        except CannotConfine as error:
            raise CourseError(f"nothing confines there ({'; '.join(error.reasons)})") from None
        cards = stack.enter_context(
            card_pool(orders.plan, orders.settings, hidden, orders.settings.mechanisms, claimed)
        )
        runner = LocalRunner(orders.plan, sandbox, worker.state.nthreads, cards)
        lacks_its_card = bool(claimed and orders.plan.races and not cards)
        offer = Offer(runner.jobs, cards.size if cards else 0, lacks_its_card)
        return _Station(runner, offer, stack.pop_all().close)


async def close_station(run: str, dask_worker: Any) -> None:
    if station := _stations.pop((dask_worker.address, run), None):
        await asyncio.to_thread(station.close)


def grade(run: str, files: Files) -> tuple[Result, Files]:
    return _runner(run).grade(files)


def time(run: str, files: Files, names: list[str]) -> dict[str, Timing]:
    timer = _runner(run).timer
    assert timer, "only a worker that offered a card is asked"
    return timer.time(files, names)


def _runner(run: str) -> LocalRunner:
    if station := _stations.get((get_worker().address, run)):
        return station.runner
    raise Restarted
