"""One command at a time changes a course. The lock is a plain file, so that it holds on NFS too."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path

from filelock import SoftFileLease, Timeout

from linlab_grader.course.course import Course

# A killed holder's lock is taken over at once on its own machine, and after this on another.
_LEASE_SECONDS = 60


@contextmanager
def locked(course: Course) -> Iterator[None]:
    """Hold the course's lock for the block. A block inside another one shares its lock."""
    with _shared_with_the_group() if course.directory.groupshared else nullcontext():
        lease = _lease(course.make_state() / "lock")
        try:
            lease.acquire(timeout=1)
        except Timeout:
            print("linlab: waiting for another command in this course to finish", file=sys.stderr)
            lease.acquire()
        try:
            yield
        finally:
            lease.release()


@contextmanager
def _shared_with_the_group() -> Iterator[None]:
    """The other instructors must be able to replace what this one writes."""
    usual = os.umask(0o077)
    os.umask(usual & ~0o070)
    try:
        yield
    finally:
        os.umask(usual)


@cache
def _lease(path: Path) -> SoftFileLease:
    return SoftFileLease(path, lease_duration=_LEASE_SECONDS)
