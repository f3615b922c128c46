"""Rules that say whether a value is a right answer to a case.

Most cases have one right value. Where many are right, a rule tests the property that they share.
A rule returns None or a `Problem`, or raises `WrongForm`. It must not contain a solution.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np

from linlab_kit import rules as course_rules
from linlab_kit.marking.arguments import build, split_keywords
from linlab_kit.marking.compare import Problem, as_shape
from linlab_kit.marking.differences import compare, is_numbers
from linlab_kit.marking.sheet import Case
from linlab_kit.marking.shipped import Shipped
from linlab_kit.marking.snapshots import revived

Rule = Callable[[Any, Case], Problem | None]
RULES: dict[str, Rule] = {}


def rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def apply_rule(value: Any, case: Case) -> Problem | None:
    if isinstance(case.rule, Shipped):
        return _by_the_authors_rule(case.rule, value, case)
    return RULES[case.rule](value, case)


def _by_the_authors_rule(own: Shipped, value: Any, case: Case) -> Problem | None:
    """`verify` has seen it pass the solution, so an error here comes from the value's form."""
    by_position, by_name = split_keywords(build(case.args))
    try:
        said = own(revived(value), revived(case.expected), *by_position, *by_name.values())
        if isinstance(said, str):
            return Problem(said)
        return None if said is None or said else Problem("The result is not right.")
    except AssertionError as error:
        return Problem(str(error) or "The result is not right.")
    except ImportError:
        raise
    except Exception as error:
        hint = "Compare its type and shape with what the exercise asks for."
        return Problem("The result is not of the form asked for.", hint, detail=repr(error))


@rule
def same_values(value: Any, case: Case) -> Problem | None:
    return compare(value, case.expected, case)


@rule
def any_order(value: Any, case: Case) -> Problem | None:
    """For the entries of a list or a vector, and the rows of a table."""
    if is_numbers(case.expected) and np.ndim(case.expected) == 1:
        return compare(
            np.sort(as_shape(value, np.shape(case.expected))), np.sort(case.expected), case
        )
    problem = compare(value, case.expected, case)
    return None if problem and str(problem.mistake).endswith("-out-of-order") else problem


@rule
def never_negative(value: Any, case: Case) -> Problem | None:
    array = as_shape(value, np.shape(case.expected))
    if np.isfinite(array).all() and (array >= 0).all():
        return None
    hint = (
        "Rounding can push a difference of large numbers below zero. What is the least it can be?"
    )
    return Problem("Some entries are below zero, or are not finite.", hint, "below-zero")


for _module in pkgutil.iter_modules(course_rules.__path__, f"{course_rules.__name__}."):
    importlib.import_module(_module.name)
