"""The packages that a lesson offers: the same in the handout and on every grader.

Any other package may be imported and named, as in a type hint, but not used. That holds whether
or not it is installed, so no mark depends on what a machine has.
"""

import ast
import builtins
import importlib
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from types import FrameType
from typing import Any, NoReturn

offered = {"numpy", "matplotlib", "mpl_toolkits", "pylab", "IPython", "linlab_kit"}
offered |= {"array_api_compat", "array_api_strict"}

_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")
_USES = "call array bool float int index iter len neg abs lt le gt ge setitem enter exit"


class NotOffered(ImportError):
    def __init__(self, package: str) -> None:
        super().__init__(f"this lesson does not offer {package}", name=package)


class Placeholder:
    """Stands for a package that is not offered, and for all that is taken from it."""

    def __init__(self, package: str) -> None:
        self._package = package

    def __repr__(self) -> str:
        return f"<{self._package}, which this lesson does not offer>"

    def __getattr__(self, name: str) -> "Placeholder":
        if name == "__all__":
            self._refuse()
        if name.startswith("_"):  # Python and its libraries probe objects for such names
            raise AttributeError(name)
        return self

    def _in_a_type_hint(self, other: Any) -> "Placeholder":
        return self

    __getitem__ = __or__ = __ror__ = _in_a_type_hint

    def __instancecheck__(self, value: Any) -> bool:
        return False

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotOffered(self._package)


for _use in (*_USES.split(), *_OPERATORS, *(f"r{name}" for name in _OPERATORS)):
    setattr(Placeholder, f"__{_use}__", Placeholder._refuse)


def is_offered(module: str) -> bool:
    package = module.partition(".")[0]
    return package in offered or package in sys.stdlib_module_names


def is_students(module: str) -> bool:
    """Whether it is the notebook, or a file in the notebook's folder or beneath it."""
    if module == "__main__":
        return True
    if is_offered(module):
        return False
    here = os.path.join(os.getcwd(), "")
    beneath = [entry for entry in sys.path if f"{os.path.abspath(entry)}{os.sep}".startswith(here)]
    # A virtual environment may lie beside the notebook.
    folders = [entry for entry in beneath if not entry.endswith(("site-packages", "dist-packages"))]
    return PathFinder.find_spec(module.partition(".")[0], folders) is not None


def is_foreign(module: str) -> bool:
    return not (is_offered(module) or is_students(module))


@contextmanager
def placeholders_for_foreign_imports() -> Iterator[None]:
    originals: tuple[Any, Any] = builtins.__import__, importlib.import_module
    vars(builtins)["__import__"], vars(importlib)["import_module"] = map(_guarded, originals)
    try:
        yield
    finally:
        vars(builtins)["__import__"], vars(importlib)["import_module"] = originals


def _guarded(load: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(name: str, *args: Any, **kwargs: Any) -> Any:
        is_relative = name.startswith(".") or any(args[3:4])
        if is_relative or is_offered(name):
            return load(name, *args, **kwargs)
        importer, package = sys._getframe(1), name.partition(".")[0]
        # A library may import what it likes.
        if not is_students(importer.f_globals.get("__name__", "__main__")) or is_students(name):
            return load(name, *args, **kwargs)
        if _has_a_fallback(importer):
            raise NotOffered(package)
        return Placeholder(package)

    return guarded


def _has_a_fallback(importer: FrameType) -> bool:
    """Whether the import stands in a `try`, which shows that the code can do without it."""
    with suppress(SyntaxError):
        tree = ast.parse("".join(linecache.getlines(importer.f_code.co_filename)))
        tried = [node.body for node in ast.walk(tree) if isinstance(node, ast.Try)]
        return any(b[0].lineno <= importer.f_lineno <= (b[-1].end_lineno or 0) for b in tried)
    return False
