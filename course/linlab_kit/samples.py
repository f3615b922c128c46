"""A sample of one's own: data that is drawn by the id that a student types."""

import ast
import hashlib
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from linlab_kit.marking.shipped import Shipped
from linlab_kit.statements import Statement

ID_VARIABLE = "student_id"
EXAMPLE_ID = "example"
_MAX_LENGTH = 100


def plain_id(typed: Any) -> str:
    """Capitals and stray spaces make no difference."""
    words = unicodedata.normalize("NFKC", str(typed)[:_MAX_LENGTH]).casefold().split()
    return " ".join(words) or EXAMPLE_ID


def sample_for(typed: Any, draw: Shipped) -> Any:
    # Unlike a `Generator`, this gives the same numbers in every version of NumPy.
    seed = hashlib.sha256(plain_id(typed).encode(errors="replace")).digest()
    return draw(np.random.RandomState(np.frombuffer(seed, "<u4")))


def typed_id(statements: Iterable[Statement]) -> str:
    """From the last line such as `student_id = "ab123"`, which the grader reads without running."""
    typed = EXAMPLE_ID
    for statement in statements:
        match statement.node:
            case ast.Assign([ast.Name(name)], ast.Constant(str(id) | int(id))):
                typed = plain_id(id) if name == ID_VARIABLE else typed
    return typed
