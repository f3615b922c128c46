"""Recognise linlab's own feedback in a download. It has the names of the work that it is for."""

import re

from linlab_grader.collect.download.sorting import SentFile

NOTEBOOK_LEAD = "This is your feedback. Nothing in it needs to be run."
PAGE_IN_ZIP = "feedback.html"
_SIGNS = {
    "html": b'<meta name="generator" content="linlab">',
    "ipynb": NOTEBOOK_LEAD.encode(),
    "zip": PAGE_IN_ZIP.encode(),
}
_MOST_BYTES = 50 * 2**20


def is_feedback(sent: SentFile) -> bool:
    named = re.fullmatch(r"(?:.*_)?feedback\.(html|ipynb|zip)", sent.entry.parts[-1], re.DOTALL)
    if not named or sent.entry.refusal or sent.entry.size > _MOST_BYTES:
        return False
    return _SIGNS[named[1]] in sent.entry.read()[:500]
