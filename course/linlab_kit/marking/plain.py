"""Plain data as JSON, so that values can leave a student's process without pickle."""

import base64
import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

NUMERIC_KINDS = "biufc"

T = TypeVar("T")
_RECORDS: dict[str, type] = {}
VALUE_RECORDS: set[type] = set()


def record(cls: type[T]) -> type[T]:
    """Let a dataclass pass through `dumps` and `loads`. Building one must have no effect."""
    _RECORDS[cls.__name__] = cls
    return cls


def value_record(cls: type[T]) -> type[T]:
    """A record that holds only data, and so may be part of an argument or of a result."""
    VALUE_RECORDS.add(cls)
    return record(cls)


def fields_of(value: Any) -> list[Any]:
    return [getattr(value, field.name) for field in fields(value)]


def is_list_of(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and all(isinstance(item, kind) for item in items)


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
    if isinstance(value, frozenset):
        return {"set": [_encode(item) for item in sorted(value, key=repr)]}
    if isinstance(value, dict):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if is_dataclass(value) and type(value).__name__ in _RECORDS:
        return {type(value).__name__: [_encode(item) for item in fields_of(value)]}
    raise TypeError(f"a {type(value).__name__} is not plain data")


def _array(dtype: str, shape: list[int], data: str) -> np.ndarray:
    if not (isinstance(dtype, str) and len(dtype) < 5 and np.dtype(dtype).kind in NUMERIC_KINDS):
        raise ValueError("not an array of numbers")
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "array": lambda content: _array(*content),
    "tuple": tuple,
    "set": frozenset,
    "dict": dict,
}


def _decode(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    return _BUILDERS[tag](content) if tag in _BUILDERS else _RECORDS[tag](*content)
