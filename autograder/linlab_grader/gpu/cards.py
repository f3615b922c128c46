"""Find the GPUs that this process may use."""

import importlib.util
import json
import os
import subprocess
import sys
from dataclasses import dataclass

# In a process of its own: a card that hangs must not hang the grader, which keeps no CUDA context.
_LIST = """
import cupy, json
runtime = cupy.cuda.runtime
numbers = range(runtime.getDeviceCount())
names = [runtime.getDeviceProperties(number)["name"].decode() for number in numbers]
print(json.dumps([[names[number], cupy.cuda.Device(number).pci_bus_id] for number in numbers]))
"""
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Card:
    name: str
    slot: str  # where it sits, which is the same for every process on this machine
    visible_as: str  # the value of CUDA_VISIBLE_DEVICES that shows this card alone
    opener: str = "linlab_kernel.card:cupy_device"


class NoCard(Exception):
    """The message says why."""


def find_cards() -> list[Card]:
    """At least one. CUDA itself counts them, so Slurm's share and CUDA_VISIBLE_DEVICES hold."""
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed == "":
        raise NoCard("CUDA_VISIBLE_DEVICES is empty")
    if sys.platform != "linux" or not importlib.util.find_spec("cupy"):
        raise NoCard("it needs Linux and CuPy, such as `pip install cupy-cuda13x`")
    try:
        listing = subprocess.run(
            [sys.executable, "-P", "-c", _LIST],
            capture_output=True,
            text=True,
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        raise NoCard(error.stderr.strip().rpartition("\n")[2] or "CuPy crashed") from error
    except subprocess.TimeoutExpired as error:
        raise NoCard("the driver does not answer") from error
    if not (found := json.loads(listing.stdout.splitlines()[-1])):
        raise NoCard("CuPy finds none")
    ids = allowed.split(",") if allowed else map(str, range(len(found)))
    return [Card(name, slot, id.strip()) for (name, slot), id in zip(found, ids, strict=False)]
