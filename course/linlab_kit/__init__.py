"""What students get with each lesson: data, figures and `check`. It holds no answers."""

import sys

# First, since an older Python cannot even read the rest.
if sys.version_info[:2] < (3, 10):  # noqa: UP036
    raise ImportError(f"This lesson needs Python 3.10 or later, not {sys.version.split()[0]}.")

from linlab_kit import data
from linlab_kit.checking import check, check_all, failing_input, start
from linlab_kit.waiting import once_written

__all__ = ["check", "check_all", "data", "failing_input", "once_written", "start"]
