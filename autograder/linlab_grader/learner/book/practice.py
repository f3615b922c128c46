"""The answers to a lesson's practice questions, which its handout holds too."""

import fnmatch
import io
import zipfile

from linlab_grader.base.files import Files
from linlab_kit.kinds.question import QuestionKind, option_id
from linlab_kit.marking.plain import loads
from linlab_kit.marking.sheet import Sheet
from linlab_kit.visible import ARCHIVE, entry_name


def practice_answers(files: Files) -> dict[str, str]:
    """By name, as Markdown: the right answer, and the reason for each option."""
    if ARCHIVE not in files:
        return {}
    archive = zipfile.ZipFile(io.BytesIO(files[ARCHIVE]))
    entries = fnmatch.filter(archive.namelist(), entry_name("*"))
    records = [record for entry in entries for record in loads(archive.read(entry))]
    return {
        sheet.name: _explained(sheet, sheet.kind.options)
        for sheet in records
        if isinstance(sheet, Sheet)
        and isinstance(sheet.kind, QuestionKind)
        and not sheet.kind.is_marked
    }


def _explained(sheet: Sheet, options: list[str]) -> str:
    right = sheet.groups[0].cases[0].expected
    answer = ", ".join(sorted(right)) if options else f"{right:g}"
    reasons = {option: sheet.hints.get(option_id(option)) for option in options}
    lines = [f"- **{option}.** {reason}" for option, reason in reasons.items() if reason]
    return "\n".join([f"The answer is **{answer}**.", "", *lines])
