"""A kernel imports this in place of CuPy, where the tests have PyTorch and no GPU."""

import importlib

from linlab_kernel.card import fill_gaps, let_print
from linlab_kit.marking.devices import Device, itself


def device():
    """PyTorch's tensors in main memory."""
    xp = importlib.import_module("array_api_compat.torch")
    tensor = type(xp.zeros(1))
    fill_gaps(xp, tensor)
    let_print(tensor, fetch := tensor.numpy)
    host_copies = tuple((tensor, name, itself) for name in ("numpy", "tolist"))
    return Device(
        xp, xp.zeros(1).device, (tensor,), lambda values: fetch(values).copy(), host_copies
    )
