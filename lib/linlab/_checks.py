"""`@checked`: convert and check arguments at the door, so that a function is only its formula."""

import functools
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._arrays import Array, all_finite, device, is_array, namespace, to_numpy
from ._rules import LAZY_X, RULES, Floats, Rule, some_rows

P = ParamSpec("P")
R = TypeVar("R")

_inside = ContextVar("inside a checked function", default=False)
_FLOAT64 = np.dtype(np.float64)
_LAZY_RULES = RULES | {"X": LAZY_X}


def checked(**exceptions: Rule) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Apply `RULES`, or the exceptions given here, to a function's arguments by their names.

    Only the outermost call pays: what one library function hands another is not checked again.
    So a function that calls the user's code uses `check` instead.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        names = tuple(inspect.signature(function).parameters)
        rules = RULES | exceptions
        call: Callable[..., R] = function

        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            if _inside.get():
                return function(*args, **kwargs)
            arguments = dict(zip(names, args, strict=False), **kwargs)
            if len(arguments) != len(args) + len(kwargs):
                return function(*args, **kwargs)  # too many or repeated: Python will say which
            _apply(rules, arguments)
            token = _inside.set(True)
            try:
                return call(**arguments)
            finally:
                _inside.reset(token)

        return wrapper

    return decorate


def check(**arguments: Any) -> tuple[Any, ...]:
    """The arguments, converted and checked by their names, in the order given."""
    _apply(RULES, arguments)
    return tuple(arguments.values())


def check_lazily(**arguments: Any) -> tuple[Any, ...]:
    """`check`, without the pass over X that looks for NaN."""
    _apply(_LAZY_RULES, arguments)
    return tuple(arguments.values())


def is_table(value: Any) -> bool:
    """Whether this is a DataFrame: columns with labels, each of its own type."""
    return hasattr(value, "columns") and hasattr(value, "dtypes")


def require_finite(name: str, array: Array) -> None:
    if all_finite(array):
        return
    wrong, place = ~np.isfinite(to_numpy(array)), ""
    if wrong.ndim == 2:
        column = int(wrong.any(axis=0).argmax())
        wrong, place = wrong[:, column], f" in column {column},"
    if wrong.ndim == 1:
        place = f"{place or ' in'} {some_rows(np.flatnonzero(wrong))}"
    raise ValueError(f"{name} contains NaN or infinity{place}: drop or fill in those values first")


def _apply(rules: dict[str, Rule], arguments: dict[str, Any]) -> None:
    arrays: dict[str, Floats] = {}
    for name, value in arguments.items():
        rule = rules.get(name)
        if isinstance(rule, Floats):
            if value is not None or not rule.may_be_none:
                arrays[name] = rule
        elif rule is not None:
            arguments[name] = rule(name, value)
    _convert(arrays, arguments)
    lengths: dict[str, tuple[int, str]] = {}
    for name, rule in arrays.items():
        _check_shape(name, arguments[name].shape, rule, lengths)
        _check_values(name, arguments[name], rule)


def _convert(arrays: dict[str, Floats], arguments: dict[str, Any]) -> None:
    """Bring the arrays to one library, device and float dtype: those of the data among them."""
    usual = True
    for name in arrays:
        value = arguments[name]
        if type(value) is np.ndarray and value.dtype is _FLOAT64:
            continue
        if isinstance(value, float):
            arguments[name] = np.asarray(value)
            continue
        usual = False
    if usual:
        return
    _match_columns(
        [name for name, rule in arrays.items() if (rule.axes or ())[1:] == ("D",)], arguments
    )
    data = [arguments[name] for name, rule in arrays.items() if rule.sets_dtype]
    xp, where, dtype = _common_kind(data)
    for name in arrays:
        arguments[name] = _as_floats(name, arguments[name], xp, where, dtype)


def _match_columns(names: list[str], arguments: dict[str, Any]) -> None:
    """Tables with the same labels get the first one's order of columns."""
    tables = [name for name in names if is_table(arguments[name])]
    for name in tables[1:]:
        labels, others = list(arguments[tables[0]].columns), list(arguments[name].columns)
        if set(labels) == set(others) and len(set(labels)) == len(others) == len(labels):
            arguments[name] = arguments[name][labels]


def _common_kind(data: list[Any]) -> tuple[Any, Any, Any]:
    """(library, device, dtype). Lists, integers and NumPy arrays follow the other arguments."""
    data = [np.asarray(value) if hasattr(value, "to_numpy") else value for value in data]
    arrays = [value for value in data if is_array(value)]
    foreign = [array for array in arrays if not isinstance(array, np.ndarray)]
    xp, where = (namespace(foreign[0]), device(foreign[0])) if foreign else (np, "cpu")
    dtypes = [a.dtype for a in foreign or arrays if namespace(a) is xp]
    widths = [xp.finfo(dtype).bits for dtype in dtypes if _is_float(xp, dtype)]
    return xp, where, xp.float32 if widths and max(widths) <= 32 else xp.float64


def _is_float(xp: Any, dtype: Any) -> bool:
    return dtype.kind == "f" if xp is np else xp.isdtype(dtype, "real floating")


def _as_floats(name: str, value: Any, xp: Any, where: Any, dtype: Any) -> Array:
    if isinstance(value, np.ndarray) or not is_array(value):
        value = _as_numpy(name, value)
        if xp is np:
            return value.astype(dtype, copy=False)
        return xp.asarray(value.copy(), dtype=dtype, device=where)
    if namespace(value) is not xp or device(value) != where:
        raise TypeError(f"{name} must be in the same library and on the same device as the data")
    if xp.isdtype(value.dtype, "complex floating"):
        raise TypeError(f"{name} must hold real numbers")
    return xp.astype(value, dtype, copy=False)


def _as_numpy(name: str, value: Any) -> np.ndarray:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries: drop or fill in those values first")
    try:
        array = np.asarray(value)
        if value is None or array.dtype.kind not in "biufO":
            raise TypeError
        if array.dtype.kind != "O":
            return array
        if hasattr(value, "isna"):  # pandas's NA is no float, and as NaN its rows are named
            array = np.where(value.isna(), np.nan, array)
        return array.astype(np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a dense array of real numbers, none missing") from None


def _check_shape(
    name: str, shape: tuple[int, ...], rule: Floats, lengths: dict[str, tuple[int, str]]
) -> None:
    if rule.axes is None:
        return
    if len(shape) != len(rule.axes):
        raise ValueError(_wrong_axes(name, tuple(shape), rule.axes))
    for axis, length in zip(rule.axes, shape, strict=True):
        expected, source = lengths.setdefault(axis, (length, name))
        if length != expected:
            raise ValueError(
                f"{name} has shape {tuple(shape)}, so {axis} = {length}, "
                f"but {source} has {axis} = {expected}"
            )
    if not rule.may_be_empty and 0 in (shape if name == "costs" else shape[:1]):
        raise ValueError(f"{name} is empty")


def _wrong_axes(name: str, shape: tuple[int, ...], axes: tuple[str, ...]) -> str:
    message = f"{name} must have shape {str(axes).replace(chr(39), '')}, not {shape}"
    if len(axes) == 1 and shape[1:] == (1,):
        return f"{message}: pass {name}[:, 0]"
    if len(axes) == 2 and len(shape) == 1 and name.startswith("X"):
        return f"{message}: for one feature, pass {name}[:, None]"
    return message


def _check_values(name: str, array: Array, rule: Floats) -> None:
    if rule.values == "any":
        return
    xp = namespace(array)
    if rule.values == "not NaN":
        if xp.any(xp.isnan(array)):
            raise ValueError(f"{name} contains NaN")
        return
    require_finite(name, array)
    if rule.values != "finite" and xp.any(array < 0):
        raise ValueError(f"{name} must be zero or more, not {float(xp.min(array))}")
    if rule.values == "weights" and not xp.any(array > 0):
        raise ValueError(f"{name} is zero for every row")
