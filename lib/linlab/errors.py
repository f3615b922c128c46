"""What the library says when it cannot vouch for an answer."""

import sys
import warnings
from pathlib import Path


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance. Its answer is the best that it found."""


class NotFitted(ValueError, AttributeError):
    """It is an AttributeError too, so that `hasattr(model, "coef_")` is False before a fit."""


def warn_not_converged(message: str) -> None:
    """Warn at the line that called the library, so that each such line gets its own warning."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(__file__).parent in Path(frame.f_code.co_filename).parents:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ConvergenceWarning, stacklevel=level)
