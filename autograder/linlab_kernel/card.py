"""A GPU kernel's side of a race: open the card, and run an answer on it."""

import importlib
import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from linlab_kernel.requests import KERNEL_CACHE, CardAccess
from linlab_kit.marking.calling import Outcome, call
from linlab_kit.marking.devices import Device, itself, simulated
from linlab_kit.marking.placement import Visit, leaves
from linlab_kit.marking.workloads import DTYPE, make_inputs

SAMPLE = 1000  # entries of a result that go to the judge


def open_card(access: CardAccess) -> None:
    """Call after the fork, which CUDA would not survive, and before any of a student's code."""
    os.environ.update(access.environment, CUPY_CACHE_DIR=os.path.abspath(KERNEL_CACHE))
    Visit.card = device = _LIBRARIES[access.library]()
    ones = device.put(np.ones((2, 2), DTYPE))
    if float(device.xp.sum(ones @ ones)) != 8:
        raise RuntimeError("the card gets a matrix product wrong")


def _cupy() -> Device:
    xp = importlib.import_module("array_api_compat.cupy")
    array = type(xp.zeros(1))
    fill_gaps(xp, array)
    _let_print(array, fetch := array.get)
    # Every copy to the host is a `get`. CuPy reads single numbers for its own use, so those pass.
    exits = ((array, "get", lambda values, *args, **kwargs: values if values.size > 1 else None),)
    return Device(xp, xp.zeros(1).device, (array,), fetch, exits)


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


def _let_print(array: Any, fetch: Callable[[Any], np.ndarray]) -> None:
    """Printing copies to the host, but it never costs marks, so it goes round the watched exits."""
    array.__str__ = array.__repr__ = lambda self: str(fetch(self))
    array.__format__ = lambda self, style: format(fetch(self), style)


def _torch() -> Device:
    """PyTorch's tensors in main memory, which stand in for a card in the tests."""
    xp = importlib.import_module("array_api_compat.torch")
    tensor = type(xp.zeros(1))
    fill_gaps(xp, tensor)
    _let_print(tensor, fetch := tensor.numpy)
    exits = tuple((tensor, name, itself) for name in ("numpy", "tolist"))
    return Device(xp, xp.zeros(1).device, (tensor,), lambda values: fetch(values).copy(), exits)


_LIBRARIES: dict[str, Callable[[], Device]] = {
    "cupy": _cupy,
    "torch": _torch,
    "array_api_strict": simulated,
}


def run_lap(function: Callable[..., Any], described: tuple[Any, ...], seed: int) -> Outcome:
    """The outcome's value is a sample of the result, so it is ready only when the card is done."""
    assert Visit.card
    visit, strayed = Visit(Visit.card, DTYPE), []

    @wraps(function)
    def lap() -> Any:
        inputs = make_inputs(described, visit.device, seed)
        with visit.watching():
            result = function(*inputs)
        strayed.append(visit.strayed(result))
        return None if any(strayed) else _sample(result, visit.device, seed)

    outcome = call(lap, ())
    return replace(outcome, reads=visit.reads, strayed="".join(strayed), error_text="", printed="")


def _sample(result: Any, device: Device, seed: int) -> np.ndarray:
    xp = device.xp
    parts = [xp.reshape(xp.asarray(part, device=device.where), (-1,)) for part in leaves(result)]
    flat = parts[0] if len(parts) == 1 else xp.concat(parts)
    count = math.prod(flat.shape)
    chosen = np.random.default_rng(seed).choice(count, min(count, SAMPLE), replace=False)
    return device.fetch(xp.take(flat, device.put(chosen)))
