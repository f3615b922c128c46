"""Which workers may be used, and how busy each is. Workers may come and go throughout a run."""

import importlib.util
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import cloudpickle
from distributed import Client

from linlab_grader.assignment.plan import Plan, code_digest
from linlab_grader.base.errors import CourseError, GraderFault
from linlab_grader.base.terminal import console, printable
from linlab_grader.course.course import Course
from linlab_grader.grade.cluster import on_worker
from linlab_grader.grade.cluster.connection import is_exposed
from linlab_grader.grade.cluster.on_worker import Capacity, WorkerSetup

PATIENCE_SECONDS = 60.0  # with no usable worker
POLL_SECONDS = 0.5
_QUEUED = 2  # for each thread or card, so that none idles while a result travels


class WorkerPool:
    def __init__(self, client: Client, course: Course, plan: Plan) -> None:
        self.run: str = client.id
        self.capacities: dict[str, Capacity] = {}  # by address
        self._client = client
        packages = {module.partition(".")[0] for module in plan.imports()}
        present = sorted(name for name in packages if name and importlib.util.find_spec(name))
        setup = WorkerSetup(plan, course.settings, course.private_paths(), present)
        self._setup = cloudpickle.dumps(setup)
        self._refused: set[str] = set()
        self._load = Counter[tuple[str, bool]]()
        self._last_had = dict.fromkeys((False, True), time.monotonic())  # by need of a card
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._monitor = threading.Thread(target=self._keep_refreshing, daemon=True)

    def __enter__(self) -> Self:
        self._refresh()
        if self._refused and not self.capacities:
            raise CourseError("Every worker was refused, so nothing was graded.")
        if not self.capacities:
            console.print("Waiting for a worker to join the cluster.")
        self._monitor.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._monitor.join()
        self._publish({})  # so that no thread goes on waiting

    @contextmanager
    def reserve(self, with_card: bool) -> Iterator[str]:
        """The address of the least busy worker that can do the job, once one has room."""
        with self._changed:
            while not (address := self._least_busy(with_card)):
                self._changed.wait(POLL_SECONDS)
            self._load[address, with_card] += 1
        try:
            yield address
        finally:
            with self._changed:
                self._load[address, with_card] -= 1
                self._changed.notify_all()

    def forget(self, address: str) -> None:
        """If a worker is still there, it will be admitted afresh."""
        with self._changed:
            self._publish({a: capacity for a, capacity in self.capacities.items() if a != address})

    def _least_busy(self, with_card: bool) -> str | None:
        sizes = {
            a: capacity.cards if with_card else capacity.threads
            for a, capacity in self.capacities.items()
        }
        loads = {a: self._load[a, with_card] / size for a, size in sizes.items() if size}
        waited = time.monotonic() - self._last_had[with_card]
        if self._closed.is_set() or (not loads and waited > PATIENCE_SECONDS):
            if with_card:
                raise GraderFault("no worker with a GPU is left")
            raise CourseError(
                f"The cluster has had no usable worker for {PATIENCE_SECONDS:g} s. "
                "Start some, and grade again: what was stored is kept."
            )
        address = min(loads, key=loads.__getitem__, default=None)
        return address if address and loads[address] < _QUEUED else None

    def _keep_refreshing(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self._refresh()
            except Exception:  # the scheduler has gone, and its workers are out of reach
                self._publish({})

    def _refresh(self) -> None:
        present = set(self._client.nthreads())
        self._refused &= present
        for address in set(self.capacities) - present:
            self.forget(address)
        if new := sorted(present - set(self.capacities) - self._refused):
            admitted = self._admit(new)
            with self._changed:
                self._publish(self.capacities | admitted)

    def _publish(self, capacities: dict[str, Capacity]) -> None:
        with self._changed:
            for (
                capacity
            ) in self.capacities.values():  # in effect, the time at which the last one left
                self._last_had |= dict.fromkeys({False, bool(capacity.cards)}, time.monotonic())
            self.capacities = capacities
            self._changed.notify_all()

    def _admit(self, addresses: list[str]) -> dict[str, Capacity]:
        """The plan holds the hidden cases, and goes only to workers that would mark as we do."""
        for address in filter(is_exposed, addresses):
            self._refuse(address, "it is on another machine, and the cluster does not use TLS")
        addresses = [address for address in addresses if address not in self._refused]
        for address, version in self._ask(on_worker.version, addresses).items():
            if version != code_digest():
                trouble = f" ({version!r})" if isinstance(version, BaseException) else ""
                self._refuse(address, f"it does not have this version of linlab{trouble}")
        live = self._client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.clients))
        alike = [address for address in addresses if address not in self._refused]
        capacities = self._ask(on_worker.open_run, alike, self.run, live, self._setup)
        for address, capacity in capacities.items():
            if not isinstance(capacity, Capacity):
                self._refuse(address, str(capacity) or repr(capacity))
            elif capacity.lacks_its_card:
                _warn(f"Worker {address} claims a GPU and has none. Run `linlab doctor` there.")
        return {
            address: capacity
            for address, capacity in capacities.items()
            if isinstance(capacity, Capacity)
        }

    def _ask(self, function: Any, addresses: list[str], *args: Any) -> dict[str, Any]:
        if not addresses:
            return {}
        return dict(self._client.run(function, *args, workers=addresses, on_error="return"))

    def _refuse(self, address: str, why: str) -> None:
        self._refused.add(address)
        _warn(f"Worker {address} is refused: {why}.")


def _warn(text: str) -> None:
    console.print(printable(text), style="yellow")
