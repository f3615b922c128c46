"""Hand a function its arrays on a device, and see whether the data and the results stay there."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from linlab_kit.marking.devices import HOST, Device, simulated
from linlab_kit.marking.plain import record

THROUGH_THE_HOST = "through-the-host"
# By mistake id: what is wrong, and what to try.
FAULTS = {
    THROUGH_THE_HOST: (
        "The function brings its data back to the host.",
        "Do the arithmetic with `xp` on the arrays where they are. Moving one to the CPU, "
        "`from_dlpack`, and `float` of each entry all copy it across.",
    ),
    "wrong-library": (
        "Part of the result is not an array of the inputs' library.",
        "Get `xp` from an argument, and make every result with it. A single number, too, stays "
        "an array with no axes: do not turn it into a `float`.",
    ),
    "wrong-device": (
        "Part of the result is not on the inputs' device.",
        "A new array goes to the library's default device, unless you pass `device=`.",
    ),
    "wrong-dtype": (
        "Part of the result does not have the inputs' dtype.",
        "A new array has the library's default dtype unless you pass `dtype=`, and one float64 "
        "array turns all that it touches into float64.",
    ),
}


@record
@dataclass(frozen=True)
class Placed:
    """An array of floats whose library, device and dtype the results must keep."""

    values: np.ndarray
    on_device: bool = True  # or else it stays a NumPy array


def unplaced(args: tuple[Any, ...], dtype: Any = None) -> tuple[Any, ...]:
    return tuple(np.asarray(a.values, dtype) if isinstance(a, Placed) else a for a in args)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


@dataclass
class DeviceCall:
    """One call of a function whose arrays are on a device."""

    card: ClassVar[Device | None] = None  # a GPU runner's, in place of the simulated one
    current: ClassVar["DeviceCall | None"] = None

    device: Device
    dtype: np.dtype
    reads: int = 0  # how many numbers have gone back to the host

    @classmethod
    def of(cls, args: tuple[Any, ...]) -> "DeviceCall | None":
        for arg in args:
            if isinstance(arg, Placed):
                return cls((cls.card or simulated()) if arg.on_device else HOST, arg.values.dtype)
        return None

    def put_arguments(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(self.device.put(a.values) if isinstance(a, Placed) else a for a in args)

    @contextmanager
    def watching(self) -> Iterator[None]:
        def add(count: int) -> None:
            self.reads += count

        with self.device.counting(add):
            DeviceCall.current = self
            try:
                yield
            finally:
                DeviceCall.current = None

    def put(self, value: Any) -> Any:
        """A result of the judge's, as the student's own function should have returned it."""
        if isinstance(value, tuple):
            return tuple(map(self.put, value))
        return self.device.put(np.asarray(value, self.dtype))

    def fetch(self, value: Any) -> Any:
        """The marker's own copy on the host, which does not count against the function."""
        if isinstance(value, list | tuple):
            return (tuple if isinstance(value, tuple) else list)(map(self.fetch, value))
        if not isinstance(value, self.device.array_types):
            return value
        reads, fetched = self.reads, self.device.fetch(value)
        self.reads = reads
        return fetched

    def placement_fault(self, result: Any) -> str:
        """The key in FAULTS for what the result has lost, if anything."""
        dtype = getattr(self.device.xp, self.dtype.name)
        for part in leaves(result):
            if type(part) in (int, float) and part == 0:  # a bias that no step has moved yet
                continue
            if not isinstance(part, self.device.array_types):
                return "wrong-library"
            if self.device is not HOST and not self.device.holds(part):
                return "wrong-device"
            if part.dtype != dtype:
                return "wrong-dtype"
        return ""
