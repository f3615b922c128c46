"""A GPU kernel's part in a speed test: open the card, and run an answer on it."""

import importlib
import math
import os
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from linlab_kernel.requests import KERNEL_CACHE, CardAccess
from linlab_kit.marking.calling import Outcome, call
from linlab_kit.marking.devices import Device
from linlab_kit.marking.placement import DeviceCall, leaves
from linlab_kit.marking.workloads import DTYPE, make_inputs

SAMPLE = 1000  # entries of a result that go to the judge


def open_card(access: CardAccess) -> None:
    """Call after the fork, which CUDA would not survive, and before any of a student's code."""
    os.environ.update(access.environment, CUPY_CACHE_DIR=os.path.abspath(KERNEL_CACHE))
    DeviceCall.card = device = pkgutil.resolve_name(access.opener)()
    ones = device.put(np.ones((2, 2), DTYPE))
    if float(device.xp.sum(ones @ ones)) != 8:
        raise RuntimeError("the card gets a matrix product wrong")


def cupy_device() -> Device:
    xp = importlib.import_module("array_api_compat.cupy")
    array = type(xp.zeros(1))
    fill_gaps(xp, array)
    let_print(array, fetch := array.get)
    # Every copy to the host is a `get`. CuPy reads single numbers for its own use, so those pass.
    host_copies = (
        (array, "get", lambda values, *args, **kwargs: values if values.size > 1 else None),
    )
    return Device(xp, xp.zeros(1).device, (array,), fetch, host_copies)


def fill_gaps(xp: Any, array: Any) -> None:
    """Add what the standard promises and `check` therefore allows, but CuPy 14 lacks."""
    compat, solve = importlib.import_module("array_api_compat"), xp.linalg.solve

    def broadcasting_solve(a: Any, b: Any) -> Any:
        columns = b[:, None] if b.ndim == 1 else b
        stack = np.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
        x = solve(*(xp.broadcast_to(m, (*stack, *m.shape[-2:])) * 1 for m in (a, columns)))
        return x[..., 0] if b.ndim == 1 else x

    xp.linalg.solve = broadcasting_solve
    missing = {
        "__array_namespace__": lambda self, api_version=None: xp,
        "to_device": lambda self, device, stream=None: compat.to_device(self, device),
    }
    for name, method in missing.items():
        if not hasattr(array, name):
            setattr(array, name, method)


def let_print(array: Any, fetch: Callable[[Any], np.ndarray]) -> None:
    """Printing copies to the host, but it never costs marks, so it avoids the watched methods."""
    array.__str__ = array.__repr__ = lambda self: str(fetch(self))
    array.__format__ = lambda self, style: format(fetch(self), style)


def timed_call(function: Callable[..., Any], described: tuple[Any, ...], seed: int) -> Outcome:
    """The outcome's value is a sample of the result, so it is ready only when the card is done."""
    assert DeviceCall.card
    device_call, placement_fault = DeviceCall(DeviceCall.card, DTYPE), []

    @wraps(function)
    def run_on_the_card() -> Any:
        inputs = make_inputs(described, device_call.device, seed)
        with device_call.watching():
            result = function(*inputs)
        placement_fault.append(device_call.placement_fault(result))
        return None if any(placement_fault) else _sample(result, device_call.device, seed)

    outcome = call(run_on_the_card, ())
    return replace(
        outcome,
        reads=device_call.reads,
        placement_fault="".join(placement_fault),
        error_text="",
        printed="",
    )


def _sample(result: Any, device: Device, seed: int) -> np.ndarray:
    xp = device.xp
    parts = [xp.reshape(xp.asarray(part, device=device.where), (-1,)) for part in leaves(result)]
    flat = parts[0] if len(parts) == 1 else xp.concat(parts)
    count = math.prod(flat.shape)
    chosen = np.random.default_rng(seed).choice(count, min(count, SAMPLE), replace=False)
    return device.fetch(xp.take(flat, device.put(chosen)))
