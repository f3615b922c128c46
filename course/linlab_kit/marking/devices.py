"""Array libraries with a device, and the ways in which numbers can leave it for the host."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

# Given a call's arguments, the array that the call brings to the host, or None.
CopiedArray = Callable[..., Any]


@dataclass(frozen=True)
class Device:
    xp: Any
    where: Any
    array_types: tuple[Any, ...]
    fetch: Callable[[Any], np.ndarray]
    host_copies: tuple[
        tuple[Any, str, CopiedArray], ...
    ] = ()  # a class or a module, and a name in it

    def put(self, values: np.ndarray) -> Any:
        return self.xp.asarray(values.copy(), device=self.where)

    def holds(self, array: Any) -> bool:
        return bool(array.device == self.where)

    @contextmanager
    def counting(self, add: Callable[[int], None]) -> Iterator[None]:
        """Report how many numbers are copied to the host. Integers are indices, and are free."""

        def notice(array: Any) -> None:
            if isinstance(array, self.array_types) and self.holds(array):
                add(0 if self.xp.isdtype(array.dtype, "integral") else math.prod(array.shape))

        before = [(owner, name, vars(owner).get(name)) for owner, name, _ in self.host_copies]
        for owner, name, copied_array in self.host_copies:
            setattr(owner, name, _watched(getattr(owner, name), copied_array, notice))
        try:
            yield
        finally:
            for owner, name, original in before:
                if original is None:  # it was inherited
                    delattr(owner, name)
                else:
                    setattr(owner, name, original)


def _watched(original: Any, copied_array: CopiedArray, notice: Callable[[Any], None]) -> Any:
    def method(*args: Any, **kwargs: Any) -> Any:
        notice(copied_array(*args, **kwargs))
        return original(*args, **kwargs)

    def read(array: Any) -> Any:
        notice(copied_array(array))
        return original.__get__(array)

    return method if callable(original) else property(read, original.__set__)


def itself(array: Any, *args: Any, **kwargs: Any) -> Any:
    return array


HOST = Device(np, "cpu", (np.ndarray, np.generic), np.asarray)


@cache
def simulated() -> Device:
    """array-api-strict's second device. It is main memory, but keeps the rules of a GPU."""
    import array_api_strict as xp

    where = xp.Device("device1")
    array = type(xp.zeros(()))

    def moved(array: Any, *args: Any, device: Any = None, **kwargs: Any) -> Any:
        return None if device in (None, where) else array

    def opened(array: Any) -> Any:
        reader = str(sys._getframe(2).f_globals.get("__name__"))
        return None if reader.startswith(xp.__name__) else array

    readers = ("__float__", "__int__", "__complex__", "__bool__", "__dlpack__")
    host_copies: tuple[tuple[Any, str, CopiedArray], ...] = (
        *((array, name, itself) for name in readers),
        (array, "to_device", lambda array, device, **_: moved(array, device=device)),
        (array, "_array", opened),
        (xp, "asarray", moved),
        (xp, "astype", moved),
    )
    return Device(xp, where, (array,), lambda values: np.array(values._array), host_copies)
