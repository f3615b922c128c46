"""The few things that the array API leaves to us: whose array this is, and how to make its like."""

import importlib
import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import array_api_compat
import numpy as np

Array: TypeAlias = Any
"""An array of NumPy, CuPy, PyTorch or any other library that follows the array API."""

Scalar: TypeAlias = Any
"""A Python number, or an array with no axes."""

_NUMPY_TYPES = np.ndarray | np.generic


def namespace(array: Array) -> Any:
    """The module of functions, by custom called `xp`, that work on this array."""
    if isinstance(array, _NUMPY_TYPES):
        return np  # follows the standard by itself, without the cost of a wrapper
    return array_api_compat.array_namespace(array)


def is_array(value: object) -> bool:
    """Whether this is an array with a library and a device: not a list, a number or a table."""
    if isinstance(value, np.ndarray):
        return True
    if isinstance(value, np.generic | float | int | list | tuple):
        return False
    return array_api_compat.is_array_api_obj(value)


def device(array: Array) -> Any:
    return "cpu" if isinstance(array, np.ndarray) else array_api_compat.device(array)


def zeros(shape: int | tuple[int, ...], like: Array) -> Array:
    return namespace(like).zeros(shape, dtype=like.dtype, device=device(like))


def ones(shape: int | tuple[int, ...], like: Array) -> Array:
    return namespace(like).ones(shape, dtype=like.dtype, device=device(like))


def empty_table(rows: int, columns: int, like: Array) -> Array:
    if isinstance(like, np.ndarray):  # NumPy pays for each run, so short rows go by column
        return np.empty((rows, columns), like.dtype, order="F" if columns <= 24 else "C")
    return namespace(like).empty((rows, columns), dtype=like.dtype, device=device(like))


def eye(n: int, like: Array) -> Array:
    return namespace(like).eye(n, dtype=like.dtype, device=device(like))


def floats(values: Any, like: Array) -> Array:
    """The values with the library, device and dtype of `like`."""
    if isinstance(like, np.ndarray):
        return np.asarray(values, like.dtype)
    return namespace(like).asarray(values, dtype=like.dtype, device=device(like))


def scalar(value: Any, like: Array) -> Scalar:
    """The number as `like`'s library would return it from a sum."""
    return floats(value, like)[()]


def indices(values: Any, like: Array) -> Array:
    """The whole numbers as an index array, with the library and device of `like`."""
    xp = namespace(like)
    return xp.asarray(values, dtype=xp.int64, device=device(like))


def to_numpy(array: Array) -> np.ndarray:
    """The array in main memory, for work that is one small step after another."""
    if isinstance(array, np.ndarray) or not is_array(array):
        return np.asarray(array)
    if array_api_compat.is_torch_array(array):
        return array.detach().cpu().numpy()
    if array_api_compat.is_cupy_array(array):
        return array.get()
    # The standard has no name for main memory, but the default device of the rest is there.
    xp = namespace(array)
    return np.from_dlpack(xp.asarray(array, device=device(xp.zeros(1)), copy=True))


def in_float64(array: Array) -> Array:
    """The array in double precision: where it is, or in main memory if its device has none."""
    xp = namespace(array)
    if array.dtype == xp.float64:
        return array
    try:
        return xp.astype(array, xp.float64)
    except (TypeError, ValueError):
        return to_numpy(array).astype(np.float64)


def raising_linalg_errors(array: Array) -> AbstractContextManager[Any]:
    """CuPy returns rubbish from a factorisation that fails, unless it is asked to raise."""
    if isinstance(array, np.ndarray) or not array_api_compat.is_cupy_array(array):
        return nullcontext()
    return importlib.import_module("cupyx").errstate(linalg="raise")


def take_rows(array: Array, rows: Any) -> Array:
    """array[rows], where the row numbers may be a slice, a list or a NumPy array."""
    if isinstance(array, np.ndarray) or isinstance(rows, slice):
        return array[rows, ...]
    return namespace(array).take(array, indices(rows, like=array), axis=0)


def take_columns(array: Array, columns: Any) -> Array:
    if isinstance(array, np.ndarray) and not array.flags.c_contiguous:
        return array[:, columns]  # `take` would first copy all of it
    return namespace(array).take(array, indices(columns, like=array), axis=1)


def slices(n: int, size: int) -> Iterator[slice]:
    """range(n) in consecutive pieces of `size`. The last may be shorter."""
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


def rows_at_once(width: int, like: Array, least: int = 1024) -> int:
    """How many rows make a block. On a CPU it should stay in the cache. A GPU wants few calls."""
    return max(least, (2**18 if str(device(like)) == "cpu" else 2**25) // width)


def stack(arrays: Iterable[Array], axis: int = 0) -> Array:
    arrays = list(arrays)
    return namespace(arrays[0]).stack(arrays, axis=axis)


def power(array: Array, exponent: int) -> Array:
    """array ** exponent by squaring. For negative entries NumPy's own is ten times slower."""
    if exponent <= 2:
        return array**exponent
    square = power(array, exponent // 2) ** 2
    return square * array if exponent % 2 else square


def largest(array: Array) -> float:
    """The largest of entries that are not negative: 0 if there are none, and NaN if any is."""
    if array.ndim == 0:
        return float(array)
    return float(np.maximum.reduce(to_numpy(array), axis=None, initial=0.0))


def length(vector: Array) -> float:
    """‖vector‖, even where the squares of its entries would overflow."""
    return math.hypot(*to_numpy(vector).tolist())


def column_squares(matrix: Array) -> Array:
    """Each column's sum of squares, for a matrix or a stack of them."""
    if isinstance(matrix, np.ndarray):
        return np.einsum("...ij,...ij->...j", matrix, matrix)  # it needs no array of the squares
    return namespace(matrix).sum(matrix**2, axis=-2)


def epsilon(array: Array) -> float:
    """The gap between 1 and the next number of the array's float32 or float64."""
    return 2.0**-52 if array.dtype == namespace(array).float64 else 2.0**-23


def all_finite(array: Array) -> bool:
    if isinstance(array, np.ndarray):
        return bool(np.isfinite(array).all())
    xp = namespace(array)
    return bool(xp.all(xp.isfinite(array)))
