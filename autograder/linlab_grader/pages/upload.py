"""Feedback pages in one zip, for Canvas's or Moodle's bulk upload."""

import io
import json
import time
import zipfile
from pathlib import Path

from linlab_grader.assignment.kit_archive import zipped
from linlab_grader.base.files import write_atomically
from linlab_grader.collect.download.returned import NOTEBOOK_LEAD, PAGE_IN_ZIP
from linlab_grader.pages.publishing import FeedbackFolders, by_entry
from linlab_grader.records.standings import Standing

_OURS = b"linlab feedback"  # each entry's comment
_LEAD = f"{NOTEBOOK_LEAD} If its formulas look wrong in Jupyter, choose *Trust Notebook*."


def pack(folders: FeedbackFolders, standings: list[Standing], path: Path) -> dict[str, str]:
    """Write the zip, and say why each student who is not in it was left out."""
    left_out, content = dict[str, str](), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, sharers in by_entry(standings).items():
            first, students = sharers[0], [standing.student for standing in sharers]
            if not name:
                left_out |= dict.fromkeys(students, "has no Canvas or Moodle file of their own")
            elif any((s.items, s.late_note) != (first.items, first.late_note) for s in sharers):
                left_out |= dict.fromkeys(students, "the team gets one page, but its marks differ")
            else:
                entry = zipfile.ZipInfo(name, time.localtime()[:6])
                entry.comment = _OURS
                page = _as_named(folders.page(first.student).read_bytes(), name)
                archive.writestr(entry, page, zipfile.ZIP_DEFLATED, compresslevel=1)
    write_atomically(path, content.getvalue())
    return left_out


def holds_only_pages(path: Path) -> bool:
    """Whether `pack` made this zip. A slip of the hand must not overwrite a platform's download."""
    try:
        with zipfile.ZipFile(path) as archive:
            return all(entry.comment == _OURS for entry in archive.infolist())
    except (zipfile.BadZipFile, IsADirectoryError):
        return False


def _as_named(page: bytes, name: str) -> bytes:
    """Canvas gives feedback the name of the student's own file, so it must open as that kind."""
    if name.endswith(".zip"):
        return zipped({PAGE_IN_ZIP: page})
    return _as_notebook(page.decode()) if name.endswith(".ipynb") else page


def _as_notebook(page: str) -> bytes:
    """As plain data: nbformat's makers validate each part, which is slow for a large class."""
    body = page[page.index("<header>") : page.rindex("</body>")]  # styles would restyle Jupyter
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": _LEAD},
        {
            "cell_type": "code",
            "metadata": {},
            "source": "",
            "execution_count": None,
            "outputs": [output],
        },
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return json.dumps(notebook).encode()
