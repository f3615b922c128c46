"""Reach a scheduler, and have its workers start their sandboxes."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

from linlab_grader.base.errors import CourseError

try:
    from distributed import Client
    from distributed.comm import parse_address

    from linlab_grader.grade.cluster import on_worker
except ImportError as error:
    raise CourseError("--scheduler needs Dask. Install linlab with its `cluster` extra.") from error

CONNECT_SECONDS = 15.0


def is_exposed(address: str) -> bool:
    """Whether what is sent there would leave this machine unencrypted."""
    scheme, place = parse_address(address)
    if scheme in ("tls", "wss", "inproc"):
        return False
    own = {each.address for card in psutil.net_if_addrs().values() for each in card}
    try:
        found = socket.getaddrinfo(urlsplit(f"//{place}").hostname or "localhost", None)
    except socket.gaierror:
        return True
    hosts = (ip_address(entry[4][0]) for entry in found)
    return not all(host.is_loopback or host.is_unspecified or str(host) in own for host in hosts)


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """For a tls:// address, Dask takes the certificates from its own configuration."""
    try:
        if is_exposed(address):
            raise CourseError(
                f"{address} is on another machine, so students' work and the hidden cases would "
                "cross the network in clear. Run the cluster with TLS, and give a tls:// address."
            )
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CourseError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.run(on_worker.warm_up, client.id, on_error="ignore")
            yield client
        finally:
            with suppress(Exception):  # if the scheduler has gone, the next run clears up
                client.run(on_worker.close_run, client.id, on_error="ignore")
