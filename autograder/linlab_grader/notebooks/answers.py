"""Digests of the work behind each mark, to tell when a manual mark has gone out of date."""

import hashlib

from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.rebuild import RebuiltCell


def answer_digests(master: Master, cells: list[RebuiltCell]) -> dict[str, str]:
    """By grade id. A test's work is the answer cell before it, with any cells added since."""
    digests, recent = {}, list[str]()
    everything = [p.cell.source for p in cells if not (p.tracked and p.tracked.locked)]
    for placed in cells:
        tracked, source = placed.tracked, placed.cell.source
        if tracked is None:
            recent += [source] if placed.cell.kind == "code" and source not in master.code else []
        elif tracked.solution:
            recent = [source] if tracked.kind == "code" else recent
            pictures = [str(bundle) for bundle in placed.cell.attachments.values()]
            digests[tracked.grade_id] = _digest([source, *pictures])
        else:
            digests[tracked.grade_id] = _digest(everything if tracked.task else recent)
    return digests


def _digest(texts: list[str]) -> str:
    kept = "\0".join(filter(None, map(str.strip, texts)))
    return hashlib.sha256(kept.encode()).hexdigest()[:16]
