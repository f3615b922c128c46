"""Reach a scheduler, and have its workers start their sandboxes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from linlab_grader.base.errors import CourseError
from linlab_grader.base.terminal import console

try:
    from distributed import Client

    from linlab_grader.grade.cluster import on_worker
except ImportError as error:
    raise CourseError("--scheduler needs Dask. Install linlab with its `cluster` extra.") from error

CONNECT_SECONDS = 15.0


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """For a tls:// address, Dask takes the certificates from its own configuration."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
    if parts.scheme == "tcp" and parts.hostname not in ("127.0.0.1", "::1", "localhost"):
        warning = "Without tls://, anyone on this network can read the work and the hidden cases."
        console.print(warning, style="yellow")
    with client:
        try:
            client.run(on_worker.warm_up, client.id, on_error="ignore")
            yield client
        finally:
            with suppress(Exception):  # if the scheduler has gone, the next run clears up
                client.run(on_worker.close_run, client.id, on_error="ignore")
