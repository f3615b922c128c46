"""A digest of a wrong answer's numbers, by which the report finds the same one in others' work."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linlab_grader.notebooks.answers import digest_of
from linlab_kit.marking.verdict import Verdict

_MOST_NUMBERS = 50


def wrong_result(verdict: Verdict) -> str:
    """Empty for what anyone might return: a named mistake, a guess or a placeholder."""
    trial, problem = verdict.trial, verdict.problem
    if not (trial and trial.problem and problem) or problem.mistake:
        return ""
    if verdict.sheet.kind.is_guessable:
        return ""
    numbers = np.concatenate([[], *_numbers(trial.outcome.value)])
    right = np.concatenate([[], *_numbers(trial.case.expected)])
    is_placeholder = np.isin(numbers, (-1, 0, 1)).all() or not np.isfinite(numbers).all()
    if is_placeholder or numbers.size != right.size or np.allclose(abs(numbers), abs(right)):
        return ""
    return digest_of([trial.group, *(f"{number:.5e}" for number in numbers + 0.0)])


def _numbers(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, dict):
        yield from _numbers([value[key] for key in sorted(value, key=str)])
    elif isinstance(value, tuple | list):
        for part in value[:_MOST_NUMBERS]:
            yield from _numbers(part)
    elif (array := np.asarray(value)).dtype.kind in "fiu":
        yield array.ravel()[:_MOST_NUMBERS].astype(float)
