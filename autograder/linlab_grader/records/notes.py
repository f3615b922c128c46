"""Which notes on a submission ask for a decision, and which only record what was done."""

import re

# Stored results hold their notes as text. One that is not listed here is shown to a person.
_SETTLED = re.compile(
    r"file was renamed: .*"
    r"|cells had lost their nbgrader metadata.*"
    r"|(locked )?cell .* (and was (put back|changed back|restored)|the last attempt counts).*"
    r"|attempt \d+ of \d+ counts, as was chosen.*",
    re.DOTALL,
)


def needs_a_decision(note: str) -> bool:
    return not _SETTLED.fullmatch(note)
