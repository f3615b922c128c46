"""A sandbox whose kernels may use one card. No other kernel gets any of these openings."""

import os
import sys
from glob import glob
from pathlib import Path

from msgspec.structs import replace

from linlab_grader.base.files import Files, overlay, read_files
from linlab_grader.course.settings import Settings
from linlab_grader.gpu.cards import Card
from linlab_grader.sandbox.kernel import Kernel
from linlab_grader.sandbox.sandbox import Sandbox
from linlab_kernel.requests import KERNEL_CACHE, CardAccess
from linlab_kit.outline import NO_LESSON, Outline

_DEVICES = (
    "/dev/nvidiactl /dev/nvidia-uvm /dev/nvidia-uvm-tools /dev/nvidia[0-9]* /dev/nvidia-caps/*"
)
_PROC = "/proc/driver/nvidia* /proc/devices /proc/modules /proc/sys/vm/mmap_min_addr"
_SYS = """
    /sys/devices/system/memory /sys/devices/system/node /sys/devices/pci* /sys/bus/pci/devices
    /sys/module/nvidia*
"""
_TOOLKIT = ("CUDA_PATH", "CUDA_HOME")
_SETTINGS = (*_TOOLKIT, "CONDA_PREFIX", "CUDA_DEVICE_ORDER")
_CUDA_LIBRARIES_MB = 4096
_HUNG_SECONDS = 300  # a process that the driver will not let die holds up the next fork


def _existing(patterns: str) -> list[str]:
    return sorted(path for pattern in patterns.split() for path in glob(pattern))


class CardSandbox(Sandbox):
    def __init__(self, settings: Settings, card: Card) -> None:
        # CuPy compiles against CUDA's headers, which conda keeps beside the libraries.
        toolkit = [os.environ[name] for name in _TOOLKIT if os.path.isabs(os.environ.get(name, ""))]
        toolkit += [os.path.join(sys.prefix, part) for part in ("include", "targets")]
        readable = [*settings.sandbox.readable, *map(Path, [*toolkit, *_existing(_SYS)])]
        wider = replace(settings.sandbox, readable=readable)
        limits = replace(settings.limits, memory_mb=settings.limits.memory_mb + _CUDA_LIBRARIES_MB)
        super().__init__(replace(settings, sandbox=wider, limits=limits), _HUNG_SECONDS)
        environment = {name: os.environ[name] for name in _SETTINGS if name in os.environ}
        environment["CUDA_VISIBLE_DEVICES"] = card.visible_as
        self.card = CardAccess(card.opener, environment, _existing(_DEVICES), _existing(_PROC))
        self._compiled = Files()

    def start(self, files: Files, outline: Outline = NO_LESSON) -> Kernel:
        """Each kernel gets its own copy of the compiled code, so none can spoil the next one's."""
        return super().start(overlay(files, self._compiled), outline)

    def keep_compiled(self, trusted: Kernel) -> None:
        """Only from the instructor's own code. It saves each submission many seconds."""
        if (folder := trusted.scratch / "work" / KERNEL_CACHE).is_dir():
            self._compiled |= {f"{KERNEL_CACHE}/{n}": c for n, c in read_files(folder).items()}
