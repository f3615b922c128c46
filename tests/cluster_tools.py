"""A real Dask cluster that listens on loopback alone, with workers as processes or as threads."""

import logging
import os
import subprocess
import sys
from contextlib import contextmanager

from distributed import Client, Scheduler, SpecCluster, Worker

LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


@contextmanager
def cluster(folder, processes=(), threads=(), **shared):
    """Each of `processes` is Python that its worker runs first. Each of `threads` is options."""
    options = LOOPBACK | {"protocol": "tcp"} | shared
    own = options | {"nthreads": 1, "local_directory": str(folder), "memory_limit": 0}
    workers = {
        number: {"cls": Worker, "options": own | more} for number, more in enumerate(threads)
    }
    scheduler = {"cls": Scheduler, "options": options | {"port": 0}}
    security = shared.get("security")
    with SpecCluster(workers, scheduler, security=security, silence_logs=logging.ERROR) as running:
        address = running.scheduler_address
        running.processes = [_worker(address, folder, first) for first in processes]
        try:
            with Client(address, set_as_default=False, security=security) as client:
                if processes or threads:
                    client.wait_for_workers(len(processes) + len(threads), timeout=120)
            yield running
        finally:
            for process in running.processes:
                process.kill()
                process.wait()


def _worker(address, folder, first):
    options = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --no-nanny"
    options += " --nthreads 1 --memory-limit 0"
    script = f"{first}\nfrom distributed.cli.dask_worker import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", script, address, *options.split(), "--local-directory", folder],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},  # a killed worker leaves its scratch
        stderr=subprocess.DEVNULL,
    )
