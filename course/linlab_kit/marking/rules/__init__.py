"""Named rules that say whether a value is a right answer to a case.

Most cases have one right value. Where many are right, a rule tests the property that they share.
A rule returns None or a `Problem`, or raises `WrongForm`. It must not contain a solution.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

from linlab_kit.marking.compare import Problem
from linlab_kit.marking.sheet import Case

Rule = Callable[[Any, Case], Problem | None]
RULES: dict[str, Rule] = {}


def rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    importlib.import_module(_module.name)
