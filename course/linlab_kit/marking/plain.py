"""Values as plain data, so that they can leave a student's process without pickle."""

import base64
import json
import numbers
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np

MAX_NUMBERS = 1_000_000
MAX_DEPTH = 6
NUMERIC_KINDS = "biufc"

T = TypeVar("T")
_RECORDS: dict[str, type] = {}


def record(cls: type[T]) -> type[T]:
    """Let a dataclass pass through `dumps` and `loads`. Building one must run no code."""
    _RECORDS[cls.__name__] = cls
    return cls


@record
@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not made of numbers. `kind` is a phrase from `_KINDS`."""

    kind: str


_KINDS = {
    "str": "text",
    "dict": "a dictionary",
    "set": "a set",
    "function": "a function",
    "builtin_function_or_method": "a method that was never called",
    "generator": "a generator",
    "map": "a generator",
}
TOO_LARGE = "far too many numbers"
OTHER = "an object that is not made of numbers"
OPAQUE_KINDS = {*_KINDS.values(), TOO_LARGE, OTHER}


def snapshot(value: Any, depth: int = 0) -> Any:
    """A copy of `value` made only of None, numbers, arrays, lists, tuples and `Opaque`."""
    if value is None or type(value) in (bool, float, Opaque):
        return value
    if isinstance(value, np.generic) and value.dtype.kind in "biu":
        return value.item()
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, list | tuple | range):
        if len(value) > MAX_NUMBERS or depth > MAX_DEPTH:
            return Opaque(TOO_LARGE)
        items = [snapshot(item, depth + 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, complex) or hasattr(value, "__array__"):
        return _snapshot_array(np.asarray(value), depth)
    return Opaque(_KINDS.get(type(value).__name__, OTHER))


def _snapshot_array(array: np.ndarray, depth: int) -> Any:
    if array.size > MAX_NUMBERS:
        return Opaque(TOO_LARGE)
    if array.dtype.kind == "O":
        return snapshot(array.tolist(), depth + 1)
    return array.copy() if array.dtype.kind in NUMERIC_KINDS else Opaque(OTHER)


def identical(a: Any, b: Any) -> bool:
    """Whether two snapshots hold the same numbers in the same arrangement."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return (a.shape, a.dtype) == (b.shape, b.dtype) and a.tobytes() == b.tobytes()
    if type(a) is not type(b):
        return False
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(identical, a, b))
    return bool(a == b or (a != a and b != b))


def dumps(value: Any) -> bytes:
    return json.dumps(_encode(value), separators=(",", ":")).encode()


def loads(data: bytes) -> Any:
    """The inverse of `dumps`. Safe on any bytes, but records' fields may hold any plain value."""
    try:
        return json.loads(data, object_hook=_decode)
    except (TypeError, LookupError, RecursionError, OverflowError) as error:
        raise ValueError("not plain data") from error


def _encode(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return {"array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list):
        return [_encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [_encode(item) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[key, _encode(item)] for key, item in value.items()]}
    if is_dataclass(value) and type(value).__name__ in _RECORDS:
        return {type(value).__name__: [_encode(getattr(value, f.name)) for f in fields(value)]}
    raise TypeError(f"a {type(value).__name__} is not plain data")


def _array(dtype: str, shape: list[int], data: str) -> np.ndarray:
    if not (isinstance(dtype, str) and len(dtype) < 5 and np.dtype(dtype).kind in NUMERIC_KINDS):
        raise ValueError("not an array of numbers")
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "array": lambda content: _array(*content),
    "tuple": tuple,
    "dict": dict,
}


def _decode(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    return _BUILDERS[tag](content) if tag in _BUILDERS else _RECORDS[tag](*content)
