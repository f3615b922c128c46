"""Send each submission to one worker, and to another if that one is lost."""

import asyncio
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from distributed import Client, KilledWorker

from linlab_grader.assignment.results import Result
from linlab_grader.base.errors import GraderFault
from linlab_grader.base.files import Files
from linlab_grader.engine.speed_marks import Timing
from linlab_grader.engine.submission import fault
from linlab_grader.gpu.pending import Timer
from linlab_grader.grade.cluster import on_worker
from linlab_grader.grade.cluster.workers import POLL_SECONDS, WorkerPool
from linlab_kit.visible import ARCHIVE

ATTEMPTS = 3
_MIN_JOBS = 32  # so that workers which join later are used too


class _WorkerLost(Exception):
    pass


class ClusterRunner:
    """Each task is pinned to a worker. Left to Dask, one could go to a worker that was refused."""

    def __init__(self, client: Client, workers: WorkerPool, jobs: int | None) -> None:
        """`jobs` caps the submissions that are out at once. None keeps every worker busy."""
        with workers.reserve(with_card=False):
            pass  # until there is a worker, nobody can say whether there is a GPU
        threads = sum(capacity.threads for capacity in workers.capacities.values())
        self.jobs = jobs or max(2 * threads, _MIN_JOBS)
        self._client, self._workers = client, workers
        self._one_retry = threading.Lock()

    @property
    def timer(self) -> Timer | None:
        return (
            self if any(capacity.cards for capacity in self._workers.capacities.values()) else None
        )

    def grade(self, files: Files) -> tuple[Result, Files]:
        # A kit that was handed back is never read, and is most of what would be sent.
        files = {name: b"" if name.endswith(ARCHIVE) else data for name, data in files.items()}
        try:
            return self._run(partial(on_worker.grade, self._workers.run, files), with_card=False)
        except GraderFault as error:
            return fault(error), {}

    def time(self, files: Files, names: list[str]) -> dict[str, Timing]:
        return self._run(partial(on_worker.time, self._workers.run, files, names), with_card=True)

    def _run(self, job: Callable[[], Any], with_card: bool) -> Any:
        for attempt in range(ATTEMPTS):
            # Retries take turns, so one that kills workers cannot take its neighbours down again.
            with (
                suppress(_WorkerLost),
                self._one_retry if attempt else nullcontext(),
                self._workers.reserve(with_card) as address,
            ):
                return self._run_on(address, job, with_card)
        raise GraderFault(f"{ATTEMPTS} workers in turn died while they had it, so it was given up")

    def _run_on(self, address: str, job: Callable[[], Any], with_card: bool) -> Any:
        async def submit_and_gather() -> Any:
            key, needs = f"linlab-{uuid.uuid4().hex}", {on_worker.GPU: 1} if with_card else None
            task = self._client.submit(job, key=key, workers=[address], resources=needs)
            try:
                return await self._client.gather(task, asynchronous=True)
            finally:
                task.release()

        loop: Any = self._client.loop
        # Dask would wait for ever for a lost worker, also for a result that it had ready.
        pending = asyncio.run_coroutine_threadsafe(submit_and_gather(), loop.asyncio_loop)
        while not wait([pending], POLL_SECONDS).done:
            if address not in self._workers.capacities and pending.cancel():
                raise _WorkerLost
        try:
            return pending.result()
        except (KilledWorker, CancelledError, on_worker.Restarted) as error:
            self._workers.forget(address)
            raise _WorkerLost from error
        except GraderFault:
            raise
        except Exception as error:
            raise GraderFault(f"worker {address} failed: {error!r}") from error
