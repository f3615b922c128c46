"""What can be learned about a student's function without calling it."""

import dis
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from linlab_kit.marking.plain import record


@record
@dataclass(frozen=True)
class Facts:
    unused: list[int] = field(default_factory=list)  # positions of parameters it never reads
    global_data: list[str] = field(default_factory=list)  # the notebook's data that it reads
    reaches: list[str] = field(default_factory=list)  # every name that it may use, at any depth


def facts_about(function: Callable[..., Any]) -> Facts:
    inner = _innermost(function)
    if not isinstance(inner, FunctionType):
        return Facts()
    code, namespace = inner.__code__, inner.__globals__
    read = {*_loaded(code, "LOAD_FAST"), *code.co_cellvars}
    return Facts(
        unused=[i for i, p in enumerate(code.co_varnames[: code.co_argcount]) if p not in read],
        global_data=sorted({n for n in _loaded(code, "LOAD_GLOBAL") if _is_data(n, namespace)}),
        reaches=sorted(mentioned(_names(code), namespace)),
    )


def namespace_of(function: Callable[..., Any]) -> dict[str, Any]:
    return getattr(_innermost(function), "__globals__", {})


def is_part_of(code: CodeType, function: Callable[..., Any]) -> bool:
    own = getattr(_innermost(function), "__code__", None)
    return own is not None and code in _nested(own)


def is_stub(function: Any) -> bool:
    """Whether all that `function` does is raise NotImplementedError, as it was handed out."""
    code = getattr(function, "__code__", None)
    return isinstance(code, CodeType) and code.co_names == ("NotImplementedError",)


def reachable(names: set[str], namespace: dict[str, Any]) -> set[str]:
    return mentioned(names, namespace) & namespace.keys()


def mentioned(names: Iterable[str], namespace: dict[str, Any]) -> set[str]:
    """`names`, and every name in the code of the namespace's functions among them, at any depth."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            value = _innermost(namespace.get(name))
            if isinstance(value, FunctionType) and value.__globals__ is namespace:
                waiting += _names(value.__code__)
    return found


def _innermost(function: Any) -> Any:
    if isinstance(function, partial):
        return _innermost(function.func)
    return inspect.unwrap(function) if isinstance(function, FunctionType) else function


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(code: CodeType) -> Iterator[str]:
    for part in _nested(code):
        yield from part.co_names


def _loaded(code: CodeType, operation: str) -> Iterator[str]:
    for part in _nested(code):
        for step in dis.get_instructions(part):
            if operation in step.opname:  # newer Pythons fuse two loads into one instruction
                yield from step.argval if isinstance(step.argval, tuple) else [step.argval]


def _is_data(name: str, namespace: dict[str, Any]) -> bool:
    """An array, or a size of one. Other numbers are likely to be honest constants."""
    value = namespace.get(name)
    if type(value) is int:
        arrays = [v for v in namespace.values() if isinstance(v, np.ndarray)]
        return value > 3 and any(value in array.shape for array in arrays)
    return isinstance(value, np.ndarray)
