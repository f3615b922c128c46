"""Find out whether a sandbox confines, by trying it on a file and a listener made for the test."""

import os
import socket
import tempfile
from pathlib import Path

from linlab_grader.base.locations import package_folder
from linlab_grader.sandbox.execution import Execution, Step
from linlab_grader.sandbox.sandbox import Sandbox
from linlab_grader.sandbox.watch import MB
from linlab_kit.outline import NO_LESSON


def probe(sandbox: Sandbox) -> dict[str, bool]:
    """Each promise, and whether it held."""
    too_much = int((sandbox.settings.limits.memory_mb + 1024) * MB)
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        secret = Path(folder, "secret")
        secret.touch()
        address = server.getsockname()
        allowed = {"runs NumPy and Matplotlib": "import matplotlib.pyplot as p; p.plot([0, 1])"}
        denied = {
            "hides your files": f"open({str(secret)!r})",
            "hides the library": f"open({str(package_folder('linlab') / '__init__.py')!r})",
            "blocks writing outside": f"open({str(secret)!r}, 'w')",
            "blocks the network": f"import socket; socket.create_connection({address})",
            "blocks signals": f"import os; os.kill({os.getpid()}, 0)",
            "caps memory": f"import numpy; numpy.empty({too_much}, 'u1')",
        }
        steps = {promise: Step(code) for promise, code in (allowed | denied).items()}
        with Execution(sandbox, {}, list(steps.values()), NO_LESSON, seconds=30) as execution:
            execution.kernel()
    return {p: bool(step.run and step.run.error) == (p in denied) for p, step in steps.items()}
