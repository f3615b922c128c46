"""The processes of a kernel's group, found at a cost that does not grow with the machine's."""

import os
from collections.abc import Iterable
from contextlib import suppress

import psutil


class ProcessGroup:
    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._tasks = {leader}
        # A number is given out just before its process can be seen, so each is tried twice.
        self._since = self._newest = leader

    def members(self) -> dict[psutil.Process, list[int]]:
        """Each process, with the numbers of its threads."""
        members, found = {}, set[int]()
        for task in sorted({*self._tasks, *self._newcomers()}):
            with suppress(OSError, psutil.Error):
                if task not in found and os.getpgid(task) == self._leader:
                    members[psutil.Process(task)] = threads = _threads_of(task)
                    found.update(threads)
        self._tasks = found
        return members

    def _newcomers(self) -> Iterable[int]:
        """Linux gives out numbers in order, so only those since the last look can be new."""
        since, self._since, self._newest = self._since, self._newest, _newest_number()
        if 0 < since <= self._since <= self._newest:
            return range(since, self._newest + 1)
        return psutil.pids()  # the numbers have wrapped round, or this system does not tell


def _newest_number() -> int:
    with suppress(OSError), open("/proc/loadavg") as facts:
        return int(facts.read().split()[-1])
    return 0


def _threads_of(process: int) -> list[int]:
    try:
        return [int(task) for task in os.listdir(f"/proc/{process}/task")]
    except OSError:  # it has just ended, or this is not Linux
        return [process]
