"""Let `check` see a notebook as the grader does: with only the packages that the lesson offers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from linlab_kit.marking.imports import (
    Placeholder,
    is_foreign,
    is_students,
    placeholders_for_foreign_imports,
)
from linlab_kit.statements import statements_of


@contextmanager
def without_foreign_packages(notebook: dict[str, Any], cells: list[str]) -> Iterator[None]:
    """Put placeholders for all that came from another package, here and in the student's files."""
    own = [m for name, m in list(sys.modules.items()) if "." not in name and is_students(name)]
    hidden = [
        (namespace, name, value, package)
        for namespace in [notebook, *(vars(m) for m in own if m and vars(m) is not notebook)]
        for name, value in namespace.items()
        if (package := _package_of(value, namespace))
    ]
    hidden += [(notebook, n, notebook[n], p) for n, p in _computed(cells).items() if n in notebook]
    for namespace, name, _, package in hidden:
        namespace[name] = Placeholder(package)
    try:
        with placeholders_for_foreign_imports():
            yield
    finally:
        for namespace, name, value, _ in hidden:
            namespace[name] = value


def _package_of(value: Any, namespace: dict[str, Any]) -> str:
    """The package that made `value`, if the lesson does not offer it."""
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    if not (isinstance(module, str) and module) or module == namespace.get("__name__"):
        return ""
    return module.partition(".")[0] if is_foreign(module) else ""


def _computed(cells: list[str]) -> dict[str, str]:
    """Names that the grader cannot give a value, such as a number that SciPy worked out."""
    packages: dict[str, str] = {}
    read_when_called: dict[str, set[str]] = {}
    imported: set[str] = set()
    for statement in (statement for cell in cells for statement in statements_of(cell)):
        now = statement.now
        used = _first_among(now.reads, read_when_called, packages)
        imported |= now.imports.keys()
        for name in now.binds:
            packages.pop(name, None)
            read_when_called[name] = statement.when_called.reads
        if used:
            packages |= dict.fromkeys(now.changes - imported, used)
        packages |= {n: p for n, p in now.imports.items() if p in sys.modules and is_foreign(p)}
    return packages


def _first_among(names: set[str], leads_to: dict[str, set[str]], packages: dict[str, str]) -> str:
    seen, waiting = set(), sorted(names)
    while waiting:
        if (name := waiting.pop()) in packages:
            return packages[name]
        seen.add(name)
        waiting += sorted(leads_to.get(name, set()) - seen)
    return ""
