"""The watcher finds all of a kernel's processes, and does not list the machine's to do so."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from linlab_grader.sandbox import process_group

FAMILY = """
import os, threading, time
print(flush=True); input()
threading.Thread(target=time.sleep, args=[60]).start()
if (child := os.fork()) == 0:
    if os.fork() == 0:  # an orphan, once its parent has gone
        os.write(1, b'%d\\n' % os.getpid()); time.sleep(60)
    os._exit(0)
os.waitpid(child, 0); os.write(1, b'0\\n')
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("tells_numbers", [True, False])
def test_threads_and_orphans_are_found(monkeypatch, tells_numbers):
    listings, list_all = [], psutil.pids
    monkeypatch.setattr(psutil, "pids", lambda: listings.append(1) or list_all())
    if not tells_numbers:  # as under gVisor
        monkeypatch.setattr(process_group, "_newest_number", lambda: 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", FAMILY], start_new_session=True, **pipes) as first:
        try:
            watched = process_group.ProcessGroup(first.pid)
            first.stdout.readline()
            assert list(watched.members().values()) == [[first.pid]]
            first.stdin.write(b"\n")
            orphan = int(first.stdout.readline()) + int(first.stdout.readline())
            for _ in range(4):  # they stay known, once they are no longer new
                threads = {process.pid: len(tasks) for process, tasks in watched.members().items()}
                assert threads == {first.pid: 2, orphan: 1}
            in_order = process_group._newest_number() >= orphan > first.pid
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert not (in_order and listings)
