"""What students get with each lesson. It holds no answers.

`data`, `datasets`, `figures` and `rules` are the regression course's. The rest knows no subject.
"""

import sys

# First, since an older Python cannot even read the rest.
if sys.version_info[:2] < (3, 10):  # noqa: UP036
    raise ImportError(f"This lesson needs Python 3.10 or later, not {sys.version.split()[0]}.")

from linlab_kit.checking import check, check_all, failing_input, failing_keywords, hint
from linlab_kit.session import own_sample, start
from linlab_kit.waiting import once_written

__all__ = [
    "check",
    "check_all",
    "failing_input",
    "failing_keywords",
    "hint",
    "once_written",
    "own_sample",
    "start",
]
