"""Large inputs for timing, described in a few bytes and made on the device from a seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab_kit.marking.devices import Device
from linlab_kit.marking.placement import Placed
from linlab_kit.marking.plain import record

DTYPE = np.dtype("float32")


@record
@dataclass(frozen=True)
class Table:
    """Entries from -1 to 1, in nearly uncorrelated columns."""

    rows: int
    columns: int


@record
@dataclass(frozen=True)
class Targets:
    """For the first argument: a random linear function of it, and noise."""


@record
@dataclass(frozen=True)
class Folds:
    """A random partition of the first argument's rows, as NumPy arrays."""

    count: int


def make_inputs(described: tuple[Any, ...], device: Device, seed: int) -> list[Any]:
    """Only vectors cross to the device, so this takes little of the time that is measured."""
    rng, made = np.random.default_rng(seed), list[Any]()

    def put(values: np.ndarray) -> Any:
        return device.put(values.astype(DTYPE))

    for argument in described:
        match argument:
            case Table(rows, columns):
                pitches = 1 + rng.permutation(columns) + rng.random(columns) / 2
                made.append(device.xp.sin(put(100 * rng.random((rows, 1))) * put(pitches)))
            case Targets():
                rows, columns = made[0].shape
                weights = rng.standard_normal(columns) / columns**0.5
                made.append(made[0] @ put(weights) + put(2 * rng.random(rows)))
            case Folds(count):
                made.append(np.array_split(rng.permutation(made[0].shape[0]), count))
            case Placed(values):
                made.append(put(values))
            case _:
                made.append(argument)
    return made
